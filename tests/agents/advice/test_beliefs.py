import numpy as np
import pytest

from sevens_agents.advice import Advisor, beliefs, read_hand_text
from sevens_agents.advice.hand_kinds import _KEPT
from sevens_env import game_rules, parse_cards
from sevens_env.hands.card_sets import CARD_BITS
from sevens_env.hands.values import CATEGORY_SHIFT, FIVE_OF_A_KIND
from sevens_env.views.table_view import table_view
from sevens_env.worlds import draw_worlds
from tests.agents.advice.test_advice import worlds_for
from tests.agents.advice.test_hand_text import typed_hands

ORDERED = """dealer: 0; Qc Qd 3d 4c 5h Ts Jc
    pass: Ts Jc 5h; received: Th 6s 2d; pass: Th 6s; received: 3s 4s; pass: 3s; received: 5c
    pass: 4s; received: 2c; order: Qc Qd 3d 4c 2d 2c; up: Kh Ad 7c Jd 6h 8s; bets: """
LATER_BOARDS = ["2h 3h 4h 6c 6d 5d", "Ks Kc Kd Qh Qs Jh", "7d 7h 7s 8c 8d 8h", "9c 9d 9h 9s Ac Ah"]
LATE = ORDERED + "".join(f"{'check ' * 7}; up: {cards}; bets: " for cards in LATER_BOARDS)


def passed_cards_held(worlds):
    """By world, seat and card of the first three passes."""
    passed = CARD_BITS[parse_cards("Ts Jc 5h Th 6s 3s")]
    return worlds["seats"]["hand"]["cards"][:, :7, None] & passed != 0


@pytest.mark.parametrize("text", [ORDERED + "check " * 6, LATE + "check " * 2], ids=["1st", "5th"])
@pytest.mark.slow
def test_passed_cards_are_placed_as_the_weights_say(text, monkeypatch):
    """Against even worlds, reweighted: each passed card in seat 1's hand scales a world's odds."""
    monkeypatch.setattr(beliefs, "_SWAPS_SAMPLED", 1200)
    advisor, view = Advisor("caller"), read_hand_text(text)
    weights, by_seat = advisor._beliefs.weights, 7  # The piece of evidence that is the seat.
    weights[:] = 0
    weights[by_seat, 3, _KEPT:] = -2 * np.arange(4)  # Seat 1, still in.
    worlds = worlds_for(advisor, view, 400)
    even = passed_cards_held(draw_worlds(view.rules, view, 0, 2000, np.random.default_rng(1)))
    expected = np.average(even, axis=0, weights=np.exp(-2 * even[:, 1].sum(axis=1)))
    assert passed_cards_held(worlds).mean(axis=0) == pytest.approx(expected, abs=0.07)


@pytest.mark.parametrize("players", [2, 4, 7])
def test_likely_worlds_fit_views_with_folds_all_ins_and_cards_that_came_back(players):
    rules = game_rules(num_players=players)
    advisor = Advisor("random", game=rules)
    for seed in range(2):
        for _, view in list(typed_hands(rules, seed))[1::4]:
            assert all(table_view(each, rules, 0) == view for each in worlds_for(advisor, view, 3))


def test_rivals_are_believed_to_have_built_their_hands_and_a_raiser_most():
    def fives(worlds):
        return (worlds["seats"]["hand"]["high"][:, 1] >> CATEGORY_SHIFT == FIVE_OF_A_KIND).mean()

    advisor = Advisor("reader")
    checked, bet = (read_hand_text(ORDERED + word) for word in ("check " * 6, "bet" + " call" * 5))
    even = draw_worlds(bet.rules, bet, 0, 300, np.random.default_rng(0))
    assert fives(worlds_for(advisor, bet, 300)) > fives(worlds_for(advisor, checked, 300)) + 0.05
    assert fives(worlds_for(advisor, bet, 300)) > fives(even) + 0.1


def test_the_amount_of_sampling_is_not_frozen_into_compiled_code(monkeypatch):
    view = read_hand_text("players: 2; As 2h 3d; up: Kc", "stud")
    advisor = Advisor("caller", game=view.rules)
    some = worlds_for(advisor, view, 8)["seats"]["cards"]
    monkeypatch.setattr(beliefs, "_SWAPS_SAMPLED", 0)
    assert (worlds_for(advisor, view, 8)["seats"]["cards"] != some).any()
    monkeypatch.setattr(beliefs, "_UPDATES", 0)
    assert advisor._beliefs.weights.any()
    assert not Advisor("caller", game=view.rules)._beliefs.weights.any()
