"""Bad input gets an error that names it, and changes nothing."""

import warnings
from functools import partial

import numpy as np
import pytest

import sevens_env
from sevens_env import Action, IllegalActionError, SevensError
from tests.env.play import NEVER_FOLDS, frozen, is_over, moments, next_action, play_on

NOT_ACTIONS = [-1, 59, 10**6, 1.5, 53.0, float("nan"), None, True, "53", [53], np.array([53, 53])]
MAKERS = [sevens_env.env, sevens_env.parallel_env, partial(sevens_env.BatchEnv, num_tables=1)]


def everything(env):
    """All of an environment that a later call could show."""
    names = ("agents", "agent_selection", "rewards", "infos", "_cumulative_rewards")
    return frozen([np.array(env._table.record), [getattr(env, name, None) for name in names]])


@pytest.mark.parametrize("on_illegal", ["raise", "substitute"])
def test_a_value_outside_the_action_space_always_raises(game, on_illegal):
    aec = sevens_env.env(game, on_illegal=on_illegal)
    parallel = sevens_env.parallel_env(game, on_illegal=on_illegal)
    aec.reset(seed=1)
    observations, _ = parallel.reset(seed=1)
    actions = {agent: each["action_mask"].argmax() for agent, each in observations.items()}
    before = everything(aec), everything(parallel)
    for value in NOT_ACTIONS:
        for env, action in ((aec, value), (parallel, actions | {parallel.agents[-1]: value})):
            with pytest.raises(IllegalActionError, match="from 0 to 58") as error:
                env.step(action)
            assert repr(value) in str(error.value)
    assert (everything(aec), everything(parallel)) == before


@pytest.mark.parametrize("kind", [np.int8, np.uint64, np.array, Action])
def test_numpy_integers_and_0d_arrays_are_actions(kind):
    env, plain = sevens_env.env("stud"), sevens_env.env("stud")
    for each, action in ((env, kind(54)), (plain, 54)):
        each.reset(seed=2)
        each.step(action)
    assert everything(env) == everything(plain)


def test_a_masked_action_is_refused_in_every_phase(game):
    env, rng = sevens_env.env(game), np.random.default_rng(3)
    for _ in moments(env, 3):
        before, mask = everything(env), env.last()[0]["action_mask"]
        if not is_over(env):
            action = rng.choice(np.flatnonzero(mask == 0))
            message = f"{env.agent_selection} may not play {action} .* legal: {mask.argmax()} "
            with pytest.raises(IllegalActionError, match=message):
                env.step(action)
            assert everything(env) == before


def test_substitution_plays_the_passive_action_flags_it_and_warns_once(game):
    env, twin = sevens_env.env(game, on_illegal="substitute"), sevens_env.env(game)
    env.reset(seed=4)
    twin.reset(seed=4)
    with warnings.catch_warnings(record=True, action="always") as given:
        while not is_over(env):
            agent, mask = env.agent_selection, env.last()[0]["action_mask"]
            env.step(Action.WAIT)
            twin.step(next(a for a in (Action.CALL, Action.HIGH, mask.argmax()) if mask[a]))
            assert env.infos[agent] == {"illegal": 1}
    assert env.view() == twin.view()
    assert [warning.filename for warning in given] == [__file__]


@pytest.mark.filterwarnings("ignore:.*A passive action is played")
def test_the_flag_falls_at_the_next_legal_action():
    env = sevens_env.env("passing", on_illegal="substitute")
    env.reset(seed=5)
    env.step(Action.FOLD)
    assert env.last()[4] == {"illegal": 1}
    env.step(next_action(env, np.random.default_rng(5), NEVER_FOLDS))
    assert env.last()[4] == {"illegal": 0}


def test_parallel_substitutes_by_default_and_flags_only_the_offender():
    env = sevens_env.parallel_env("stud")
    env.reset(seed=6)
    actor = env.view().actor
    idle = f"player_{(actor + 1) % 7}"
    with pytest.warns(UserWarning, match=f"{idle} may not play 52") as given:
        *_, infos = env.step({f"player_{actor}": Action.CALL, idle: Action.FOLD})
    assert [agent for agent, info in infos.items() if info["illegal"]] == [idle]
    assert not any(seat.folded for seat in env.view().seats)
    assert [warning.filename for warning in given] == [__file__]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda actions: actions | {"player_6": Action.FOLD}, "player_6 may not play 52"),
        (lambda actions: actions | {"player_7": Action.WAIT}, "not 'player_7'"),
        (lambda actions: dict(list(actions.items())[:-1]), "player_6 owes a decision"),
        (lambda actions: list(actions.values()), "must be a dict by agent"),
    ],
)
def test_one_bad_entry_stops_a_whole_parallel_step(spoil, message):
    env = sevens_env.parallel_env("passing", on_illegal="raise")
    observations, _ = env.reset(seed=7)
    before = everything(env)
    with pytest.raises(SevensError, match=message):
        env.step(spoil({a: each["action_mask"].argmax() for a, each in observations.items()}))
    assert everything(env) == before


@pytest.mark.parametrize("make", MAKERS, ids=["aec", "parallel", "batch"])
def test_a_player_count_that_the_game_cannot_serve_is_refused_at_construction(game, make):
    low, high = {"stud8": (2, 8), "stud": (2, 8)}.get(game, (2, 7))
    for count in (low - 1, high + 1):
        with pytest.raises(SevensError, match=f"from {low} to {high}, not {count}"):
            make(game, num_players=count)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"game": "holdem"}, "one of 'passing', .* not 'holdem'"),
        ({"game": None}, "not None"),
        ({"players": 6}, "no option 'players': it takes num_players"),
        ({"game": "stud", "passes": []}, "stud has no option 'passes'"),
        ({"on_illegal": "ignore"}, "'raise', 'substitute', not 'ignore'"),
        *[
            ({"reward_scale": scale}, "reward_scale must be a number")
            for scale in (0, -1, float("nan"), float("inf"), 10**400, "1", True)
        ],
        ({"num_players": 6.0}, "num_players .* not 6.0"),
        ({"hands": 0}, "hands .* not 0"),
        ({"hands": True}, "hands .* not True"),
        ({"ante": -1}, "ante .* not -1"),
        ({"ante": 500}, r"stack \(above the ante\) .* not 500"),
        ({"stack": 10**8 + 1}, "to 100,000,000, not 100000001"),
        ({"bet": 30}, "bet_cap .* from 30 to 480, not 25"),
        ({"composites": "no"}, "True, False, not 'no'"),
        ({"wild_ranks": "7X"}, "wild_ranks .* not '7X'"),
        ({"wild_ranks": None}, "wild_ranks .* not None"),
        ({"wild_ranks": [1, 0]}, r"wild_ranks .* not \[1, 0\]"),
        ({"passes": [3, 1]}, "a list of"),
        ({"passes": [(8, 1)]}, "1 to 7, not 8"),
        ({"passes": [(1, 0)]}, "another seat"),
        ({"passes": [(1, 6)], "num_players": 6}, "-5 to 5, not 6"),
        ({"passes": [(1, 1)] * 7}, "at most 6 rounds"),
        ({"passes": [(7, 1), (6, 2)]}, "12 cards"),
        ({"game": "stud", "bring_in": 5}, "bring_in .* 1 to 4, not 5"),
        ({"game": "stud", "big_bet": 4}, "big_bet .* not 4"),
        ({"game": "spit", "max_raises": 16}, "0 to 15, not 16"),
        ({"game": "stud8", "board_ties": "rank"}, "'seat', 'suit', not 'rank'"),
    ],
)
def test_bad_arguments_are_refused_at_construction(arguments, message):
    for make in MAKERS:
        with pytest.raises(SevensError, match=message):
            make(**arguments)


def test_options_may_come_from_numpy():
    given = sevens_env.game_rules(
        np.str_("passing"),
        ante=np.int64(3),
        composites=np.False_,
        passes=np.array([[3, 1]]),
        wild_ranks=np.array([2, 10]),
    )
    plain = sevens_env.game_rules(ante=3, composites=False, passes=[(3, 1)], wild_ranks="2T")
    assert repr(given) == repr(plain)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        *[({"seed": seed}, f"seed .* not {seed!r}") for seed in (-1, 2**64, 1.5, "1")],
        ({"options": ["As"]}, "options must be a dict"),
        ({"options": {"dealer": 7}}, "dealer .* 0 to 6, not 7"),
        ({"options": {"stacks": 500}}, "stacks must be a list"),
        ({"options": {"stacks": np.array(500)}}, "stacks must be a list"),
        ({"options": {"stacks": [500]}}, "must list 7 seats"),
        ({"options": {"stacks": [500] * 6 + [0]}}, "stacks .* not 0"),
        ({"options": {"cards": "As Kd"}}, "cards must be a list"),
        ({"options": {"cards": [["As"], ["AS"]]}}, "As is given twice"),
        ({"options": {"cards": [["As"]], "shared": "A♠"}}, "As is given twice"),
        ({"options": {"cards": [["1s"]]}}, "'1s' is not a card"),
        ({"options": {"cards": [[51]]}}, "51 is not a card"),
        ({"options": {"cards": [[]] * 8}}, "lists 8 seats"),
        ({"options": {"cards": ["2c 3c 4c 5c 6c 7c 8c 9c"]}}, "7 cards, not 8"),
    ],
)
def test_a_bad_reset_leaves_the_hand_in_progress(arguments, message):
    for env in (sevens_env.env("stud8"), sevens_env.parallel_env("stud8")):
        env.reset(seed=8)
        before = everything(env)
        with pytest.raises(SevensError, match=message):
            env.reset(**arguments)
        assert everything(env) == before


def test_an_unknown_agent_or_render_mode_is_refused():
    env = sevens_env.env()
    env.reset()
    for call in (env.observe, env.view):
        with pytest.raises(SevensError, match=r"'player_0', .* not 'player_7'"):
            call("player_7")
    with pytest.raises(SevensError, match=r"render_mode .* not 'video'"):
        sevens_env.env(render_mode="video")


def test_calls_out_of_order_are_refused():
    aec, parallel = sevens_env.env("stud"), sevens_env.parallel_env("stud")
    early = [aec.last, aec.state, aec.render, aec.view, parallel.state, parallel.render]
    early += [lambda: aec.observe("player_0"), lambda: next(aec.agent_iter())]
    steps = [lambda: aec.step(53), lambda: parallel.step({})]
    for call in early + steps:
        with pytest.raises(SevensError, match=r"call reset\(\) first"):
            call()

    for _ in moments(aec, 9):
        pass
    with pytest.raises(IllegalActionError, match="must step None, not 53"):
        aec.step(53)
    play_on(aec, 9)
    parallel.reset(options={"stacks": [1] * 7})
    parallel.step({})
    for call in steps:
        with pytest.raises(SevensError, match=r"call reset\(\) first"):
            call()
