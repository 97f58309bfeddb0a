"""What a picture says of the public actions and the pots."""

from dataclasses import replace

import pytest

import sevens_env
from sevens_env import Action
from sevens_env.rendering.picture import draw_table
from sevens_env.views.pots import winners
from sevens_env.words.phrases import last_bets, pot_lines

FOLD, CALL, RAISE = Action.FOLD, Action.CALL, Action.RAISE
# Seat 2 brings in, and seat 0 has the best board after that.
KINGS, QUEENS, WHEEL = "Ks Kh Kd Kc 9s Ts Js", "Qs Qh Qd 9h Td Jh 8c", "As 3h 2c 4d 5s 9d Th"


def play(actions, game="stud8", cards=(KINGS, QUEENS, WHEEL), **setup):
    env = sevens_env.env(game, num_players=len(cards), ante=1, bring_in=2, small_bet=4, big_bet=8)
    env.reset(seed=0, options={"cards": cards, "dealer": 0, **setup})
    for action in actions:
        env.step(action)
    return env.view("player_1")


@pytest.mark.parametrize(
    ("actions", "words"),
    [
        ([], {}),
        ([CALL, CALL], {2: "opened", 0: "called"}),
        ([RAISE, RAISE, FOLD], {2: "opened", 0: "raised", 1: "folded"}),
        ([CALL] * 3, {}),
        ([CALL] * 4 + [RAISE, CALL], {0: "checked", 1: "opened", 2: "called"}),
    ],
)
def test_each_seat_has_its_last_action_of_this_round(actions, words):
    assert last_bets(play(actions)) == words


def test_each_pot_names_its_winners():
    view = play([CALL, RAISE, CALL], stacks=[5, 5, 3])
    assert pot_lines(view) == [
        "main pot: high 5 to player_0; low 4 to player_2",
        "side pot 1: 4 to player_0",
    ]
    assert winners(view.pots) == {0, 2}


def test_tied_winners_are_listed_together():
    view = play(
        [CALL, CALL], "stud", ["As Ah Kd Qc 9s 4h 3c", "Ad Ac Ks Qh 9d 4c 3h"], stacks=[3, 3]
    )
    assert pot_lines(view) == ["6 to players 0, 1"]


def test_taking_back_an_uncalled_bet_is_no_win():
    view = play([CALL, CALL, RAISE, FOLD, CALL], stacks=[4, 50, 50])
    assert view.seats[1].won_high == 1
    assert pot_lines(view) == ["11 to player_0"]
    assert winners(view.pots) == {0}


def test_a_picture_draws_the_actions_and_the_pots():
    betting, over = play([CALL] * 4), play([RAISE, FOLD, FOLD])
    assert draw_table(betting) != draw_table(replace(betting, actions=()))
    assert draw_table(over) != draw_table(replace(over, pots=()))
