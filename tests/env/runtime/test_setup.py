"""Setting up a hand for study."""

import contextlib
import itertools
import tracemalloc

import numpy as np
import pytest

import sevens_env
from sevens_agents.single_seat import SingleSeatEnv, SingleSeatVectorEnv
from tests.env.play import NEVER_FOLDS, frozen, is_over, moments

CARDS = ["As", "2h", "3d", "7c", "8h", "Qs", "Kc"]
FULL_DECK_GAMES = [name for name, rules in sevens_env.GAMES.items() if rules.deck == "full"]


@pytest.mark.parametrize("game", FULL_DECK_GAMES)
def test_a_seat_is_dealt_the_given_cards_in_order(game):
    env, players = sevens_env.env(game), sevens_env.GAMES[game].num_players
    stacks = [400 + seat for seat in range(players)]
    setup = {"cards": [[], CARDS], "dealer": 2, "stacks": stacks}
    setup["shared"] = "Kd" if game == "spit" else None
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
    assert len({*dealt, view.shared}) == 7 * players + 1


def test_cards_are_read_as_people_type_them_and_the_seed_fills_the_gaps():
    env, second_cards = sevens_env.env("stud"), set()
    for seed in range(5):
        env.reset(seed=seed, options={"cards": ["AS, 10h  k♦", ["2c", None, "3c"]]})
        first, second, *_ = (seat.cards for seat in env.view().seats)
        assert (first, second[::2]) == (("As", "Th", "Kd"), ("2c", "3c"))
        second_cards.add(second[1])
    assert len(second_cards) > 1


@pytest.mark.filterwarnings("error")
def test_the_keys_that_libraries_add_are_ignored(game):
    env, plain = sevens_env.env(game), sevens_env.env(game)
    env.reset(seed=2, options={"options": 1, "reset_mask": 3})
    plain.reset(seed=2)
    assert frozen(env.state()) == frozen(plain.state())


@pytest.mark.parametrize("key", ["card", "Cards", "stack", "ante", "opponents", "seat", "seed", 5])
def test_a_key_that_would_not_act_is_refused(key):
    rivals = {"opponents": "random"}  # As plain Python, the archetypes take minutes to set up.
    seats = SingleSeatEnv("stud", **rivals), SingleSeatVectorEnv("stud", 2, **rivals)
    tables = sevens_env.env("stud"), sevens_env.parallel_env("stud"), sevens_env.BatchEnv("stud", 2)
    for env in (*tables, *seats):
        with pytest.raises(sevens_env.SevensError, match=f"reset has no option {key!r}"):
            env.reset(options={key: 1})


@pytest.mark.parametrize("game", FULL_DECK_GAMES)
def test_a_shared_card_is_refused_just_where_none_can_be_dealt(game):
    for players in {6, 7, sevens_env.GAMES[game].max_players}:
        refusal = pytest.raises(sevens_env.SevensError, match="has no shared card")
        with refusal if game != "spit" and players < 8 else contextlib.nullcontext():
            sevens_env.env(game, num_players=players).reset(options={"shared": "As"})


def test_huge_input_is_refused_without_being_read():
    env, batch = sevens_env.env("passing"), sevens_env.BatchEnv("stud", 2)
    env.reset()
    batch.reset()
    calls = [
        lambda huge: env.reset(options={"cards": huge}),
        lambda huge: env.reset(options={"cards": [huge]}),
        lambda huge: env.reset(options={"cards": [[huge]]}),
        lambda huge: env.reset(options={"stacks": huge}),
        lambda huge: env.reset(seed=huge),
        env.step,
        batch.step,
        lambda huge: batch.step([huge, huge]),
        lambda huge: batch.reset(deal_seeds=huge),
        lambda huge: sevens_env.game_rules(passes=huge),
        lambda huge: sevens_env.game_rules(wild_ranks=huge),
    ]
    values = [[(1, 1)] * 10**6, ["As"] * 10**6, range(10**15), np.broadcast_to(7, 10**12)]
    values += [itertools.repeat("As"), itertools.repeat((1, 1)), 10**5000]
    tracemalloc.start()
    try:
        for call, huge in itertools.product(calls, values):
            with pytest.raises(sevens_env.SevensError) as refusal:
                call(huge)
            assert len(str(refusal.value)) < 400
        assert tracemalloc.get_traced_memory()[1] < 10**6
    finally:
        tracemalloc.stop()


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


def test_the_seed_fills_a_small_hand_from_the_rest_of_a_short_deck():
    env, third_cards = sevens_env.env("mini"), set()
    for seed in range(30):
        env.reset(seed=seed, options={"cards": ["As 7c", "Kc Kd 2c"]})
        first, second = (set(seat.cards) for seat in env.view().seats)
        assert (len(first), second) == (3, {"Kc", "Kd", "2c"})
        third_cards |= first - {"As", "7c"}
    assert third_cards == {"Ah", "3d", "8h"}


@pytest.mark.parametrize(
    ("setup", "message"),
    [
        ({"cards": ["As Qd"]}, "Qd is not in the deck, which is 2c 3d 7c 8h Kc Kd Ah As"),
        ({"cards": [[], [None, "9c"]]}, "9c is not in the deck"),
        ({"shared": "Qd"}, "Qd is not in the deck"),
        ({"cards": ["As Ah 2c 3d"]}, "a seat is dealt 3 cards, not 4"),
    ],
)
def test_a_set_up_that_does_not_fit_a_small_game_is_refused(setup, message):
    env, batch = sevens_env.env("mini"), sevens_env.BatchEnv("mini", 2)
    env.reset(seed=1)
    before = env.view()
    for table in (env, batch):
        with pytest.raises(sevens_env.SevensError, match=message):
            table.reset(options=setup)
    assert env.view() == before
