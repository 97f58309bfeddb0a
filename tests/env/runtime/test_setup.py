"""Setting up a hand for study."""

import sevens_env
from tests.env.play import NEVER_FOLDS, frozen, is_over, moments

CARDS = ["As", "2h", "3d", "7c", "8h", "Qs", "Kc"]


def test_a_seat_is_dealt_the_given_cards_in_order(game):
    env, players = sevens_env.env(game), sevens_env.GAMES[game].num_players
    stacks = [400 + seat for seat in range(players)]
    setup = {"cards": [[], CARDS], "dealer": 2, "stacks": stacks, "shared": "Kd"}
    for _ in moments(env, 1, NEVER_FOLDS, setup):
        view = env.view()
        if game == "passing":
            break
    assert list(view.seats[1].cards) == (
        sorted(CARDS, key=sevens_env.parse_card) if game == "passing" else CARDS
    )
    assert view.dealer == 2
    assert view.shared == ("Kd" if game == "spit" else None)
    assert [s.stack + s.staked - s.won_high - s.won_low for s in view.seats] == stacks
    dealt = [card for seat in view.seats for card in seat.cards]
    assert len({*dealt, "Kd"}) == 7 * players + 1


def test_cards_are_read_as_people_type_them_and_the_seed_fills_the_gaps():
    env, second_cards = sevens_env.env("stud"), set()
    for seed in range(5):
        env.reset(seed=seed, options={"cards": ["AS, 10h  k♦", ["2c", None, "3c"]]})
        first, second, *_ = (seat.cards for seat in env.view().seats)
        assert (first, second[::2]) == (("As", "Th", "Kd"), ("2c", "3c"))
        second_cards.add(second[1])
    assert len(second_cards) > 1


def test_unknown_keys_are_ignored(game):
    env, plain = sevens_env.env(game), sevens_env.env(game)
    env.reset(seed=2, options={"options": 1})
    plain.reset(seed=2)
    assert frozen(env.state()) == frozen(plain.state())


def test_a_hand_that_needs_no_decision_still_pays():
    setup = {"stacks": [1, 1], "cards": ["As Ah Ad Ac Ks Kh Kd", "2c 3d 4h 9s Tc Jd Qh"]}
    env = sevens_env.env("stud", num_players=2)
    env.reset(options=setup)
    assert is_over(env)
    assert env.last()[1] == 1

    env = sevens_env.parallel_env("stud", num_players=2)
    env.reset(options=setup)
    assert env.step({})[1] == {"player_0": 1, "player_1": -1}
    assert not env.agents
