"""PettingZoo's own wrappers and conversions, over our environments."""

import numpy as np
import pytest
from pettingzoo.utils import conversions, wrappers

import sevens_env
from sevens_env import Action, SevensError
from tests.env.play import frozen, play_on, play_on_parallel

pytestmark = pytest.mark.filterwarnings("ignore:.*A passive action is played")


def wrapper(name):
    if not hasattr(wrappers, name):
        pytest.skip(f"this PettingZoo has no {name}")
    return getattr(wrappers, name)


def returns_from_calling(env):
    """Each agent's total reward, where all play `CALL` and the environment substitutes."""
    env.reset(seed=1)
    totals = dict.fromkeys(env.possible_agents, 0)
    if hasattr(env, "agent_iter"):
        for agent in env.agent_iter():
            observation, reward, terminated, truncated, _ = env.last()
            assert observation in env.observation_space(agent)
            totals[agent] += reward
            env.step(None if terminated or truncated else Action.CALL)
    while env.agents:
        observations, rewards, *_ = env.step(dict.fromkeys(env.agents, Action.CALL))
        for agent, reward in rewards.items():
            assert observations[agent] in env.observation_space(agent)
            totals[agent] += reward
    return totals


@pytest.mark.parametrize(
    ("name", "args"),
    [
        ("BaseWrapper", ()),
        ("OrderEnforcingWrapper", ()),
        ("AssertOutOfBoundsWrapper", ()),
        ("TerminateIllegalWrapper", (-1,)),
        ("MultiEpisodeEnv", (1,)),
    ],
)
def test_legal_play_is_the_same_under_a_wrapper(game, name, args):
    plain, wrapped = sevens_env.env(game), wrapper(name)(sevens_env.env(game), *args)
    plain.reset(seed=1)
    wrapped.reset(seed=1)
    assert play_on(wrapped, 1) == play_on(plain, 1)


@pytest.mark.parametrize("kind", ["", "Parallel"], ids=["aec", "parallel"])
@pytest.mark.parametrize(
    ("name", "args", "is_flat"),
    [
        ("FlattenObservation{}V1", (), False),
        ("ClipReward{}V1", (-1e6, 1e6), False),
        ("FrameSkip{}V1", (2,), False),
        ("StickyAction{}V1", (0.5,), False),
        ("NanRandom{}V1", (), False),
        ("NanNoop{}V1", (Action.CALL,), False),
        ("PadActionSpace{}V1", (), False),
        ("DelayObservation{}V1", (1,), False),
        ("AgentIndicator{}V1", (), True),
        ("DtypeObservation{}V1", (np.float64,), True),
        ("MaxObservation{}V1", (2,), True),
        ("PadObservations{}V1", (), True),
        ("RescaleObservation{}V1", (), True),
        ("FrameStackV3", (2,), True),
    ],
)
def test_the_newer_wrappers_leave_the_payoffs_alone(kind, name, args, is_flat):
    make = sevens_env.parallel_env if kind else sevens_env.env
    env = make("spit", num_players=3, hands=2, on_illegal="substitute")
    expected = returns_from_calling(env)
    assert any(expected.values())
    env = wrapper(f"FlattenObservation{kind}V1")(env) if is_flat else env
    assert returns_from_calling(wrapper(name.format(kind))(env, *args)) == expected


@pytest.mark.parametrize(
    ("convert", "make"),
    [
        (conversions.parallel_to_aec, sevens_env.parallel_env),
        (conversions.turn_based_aec_to_parallel, sevens_env.env),
        (wrappers.BaseParallelWrapper, sevens_env.parallel_env),
    ],
)
def test_a_conversion_leaves_the_payoffs_alone(game, convert, make):
    env = make(game, hands=2, on_illegal="substitute")
    assert returns_from_calling(convert(env)) == returns_from_calling(env)


def test_a_wrapper_of_many_episodes_plays_each_from_its_seed():
    env, seen = sevens_env.parallel_env("stud"), []
    for each, seed in ((wrappers.MultiEpisodeParallelEnv(env, 2), 1), (env, 2)):
        play_on_parallel(each, each.reset(seed=seed)[0], 0)
        seen.append([seat.cards[:3] for seat in env.view().seats])
    assert seen[0] == seen[1]


def test_an_illegal_action_ends_the_episode_under_the_wrapper_for_that():
    env = wrappers.TerminateIllegalWrapper(sevens_env.env("stud", num_players=3), -7)
    env.reset(seed=1)
    offender = env.agent_selection
    env.step(Action.LOW)
    assert env.unwrapped.last()[2:4] == (True, True)
    rewards = {agent: seen[1] for agent, seen in play_on(env, 1)}
    assert rewards == dict.fromkeys(env.possible_agents, 0) | {offender: -7}


@pytest.mark.parametrize("for_all", [True, False])
def test_a_truncation_that_a_wrapper_sets_ends_the_episode(for_all):
    env, left = sevens_env.env("stud", num_players=3), []
    env.reset(seed=2)
    env.truncations |= dict.fromkeys(env.agents if for_all else [env.agent_selection], True)
    for agent in env.agent_iter():
        assert env.last()[2:4] == (False, True)
        left.append(agent)
        env.step(None)
    assert sorted(left) == env.possible_agents


def test_a_wrapper_that_draws_from_np_random_is_seeded_by_reset():
    env = wrapper("FrameSkipParallelV1")(sevens_env.parallel_env("stud"), (1, 4))

    def pots():
        env.reset(seed=3)
        while env.agents:
            env.step(dict.fromkeys(env.agents, Action.RAISE))
            yield env.view().pot

    assert list(pots()) == list(pots())


def test_a_turn_without_a_step_is_an_error():
    env, turns = sevens_env.env("stud"), []
    env.reset(seed=4)
    before = frozen(env.last())
    with pytest.raises(SevensError, match=r"call step\(\) in every turn"):
        turns.extend(env.agent_iter(5))
    assert turns == list(env.agent_iter(1)) == [env.agent_selection]
    assert frozen(env.last()) == before
    assert len([env.reset() for _ in env.agent_iter(3)]) == 3


@pytest.mark.parametrize("make", [sevens_env.env, sevens_env.parallel_env])
def test_the_render_mode_may_be_set_later(make):
    env = make("stud")
    env.reset()
    env.render_mode = "ansi"
    with pytest.raises(SevensError, match="not 'video'"):
        env.render_mode = "video"
    assert "Seven-Card Stud" in env.render()
    env.metadata["render_modes"].append("mine")
    assert "mine" not in make("stud").metadata["render_modes"]
