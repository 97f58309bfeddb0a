"""Gymnasium's protocols and its own wrappers, over the single-seat environments."""

import copy
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium import wrappers
from gymnasium.vector import AutoresetMode

from sevens_agents.single_seat import SingleSeatEnv, SingleSeatVectorEnv
from sevens_env import Action, ObservationLayout, SevensError
from tests.agents.single_seat.test_env import Folder
from tests.agents.single_seat.test_vector import play, random_actions
from tests.env.envs.test_threads import assert_waits_for
from tests.env.runtime.test_memory import assert_counts_its_memory

pytestmark = pytest.mark.filterwarnings("ignore:.*A passive action is played")
STUD8 = "sevens/Stud8-v0"


def native_and_synced(mode=AutoresetMode.NEXT_STEP, **arguments):
    arguments |= {"opponents": Folder(), "seat": 1}
    return (
        gymnasium.make_vec(STUD8, 4, autoreset_mode=mode, **arguments),
        gymnasium.make_vec(STUD8, 4, "sync", {"autoreset_mode": mode}, **arguments),
    )


@pytest.mark.parametrize("mode", AutoresetMode)
def test_partial_resets_give_what_gymnasiums_own_vector_environment_gives(mode):
    pair = [wrappers.vector.DictInfoToList(envs) for envs in native_and_synced(mode)]
    np.testing.assert_equal(*(envs.reset(seed=7) for envs in pair))
    rng, ends = np.random.default_rng(0), 0
    for turn in range(40):
        actions = random_actions(pair[0].unwrapped.action_masks(), rng)
        ours, theirs = (envs.step(actions) for envs in pair)
        np.testing.assert_equal(ours, theirs)
        ends += ours[2].sum()
        mask = (rng.random(4) < 0.2) | (ours[2] & (mode == AutoresetMode.DISABLED))
        if mask.any():
            seed, setup = [None, turn, [None, 5, 6, None]][turn % 3], {"dealer": turn % 7}
            np.testing.assert_equal(
                *(envs.reset(seed=seed, options=setup | {"reset_mask": mask}) for envs in pair)
            )
    assert ends >= 4


def test_without_autoreset_an_ended_table_must_be_reset():
    envs = SingleSeatVectorEnv("stud", 3, opponents=Folder(), autoreset_mode="Disabled")
    with pytest.raises(SevensError, match=r"call reset\(\) first"):
        envs.reset(options={"reset_mask": np.array([True, False, False])})
    envs.reset(seed=1)
    while not (ended := play(envs, 1)[0][2]).any():
        pass
    twin = copy.deepcopy(envs)
    with pytest.raises(SevensError, match=f"table {ended.argmax()} is over"):
        play(envs, 1)
    for mask in (np.zeros(3, bool), np.ones(2, bool), np.ones(3), None):
        with pytest.raises(SevensError, match="reset_mask must be"):
            envs.reset(options={"reset_mask": mask})
    np.testing.assert_equal(*(each.reset(options={"reset_mask": ended}) for each in (envs, twin)))


def logged_and_paid(mode):
    """The returns that RecordEpisodeStatistics logs, and those that the environment paid."""
    envs = SingleSeatVectorEnv("stud8", 8, opponents="random", autoreset_mode=mode)
    envs, logged, paid, totals = wrappers.vector.RecordEpisodeStatistics(envs), [], [], np.zeros(8)
    envs.reset(seed=1)
    rng = np.random.default_rng(1)
    for _ in range(30):
        actions = random_actions(envs.unwrapped.action_masks(), rng)
        _, rewards, ended, _, infos = envs.step(actions)
        totals += rewards
        if ended.any():
            logged += infos["episode"]["r"][ended].tolist()
            paid += totals[ended].tolist()
            totals[ended] = 0
            if mode == AutoresetMode.DISABLED:
                envs.reset(options={"reset_mask": ended.copy()})
    assert len(paid) > 30
    return logged, paid


@pytest.mark.parametrize("mode", AutoresetMode)
def test_there_is_a_warning_just_where_gymnasium_logs_wrong_returns(mode):
    with warnings.catch_warnings(record=True, action="always") as given:
        logged, paid = logged_and_paid(mode)
    warned = [each.filename for each in given if "wrong returns" in str(each.message)]
    assert warned == ([] if logged == paid else [__file__])
    assert logged == paid or mode == AutoresetMode.SAME_STEP


@pytest.mark.parametrize(
    ("name", "args"),
    [
        ("ClipReward", (-1, 1)),
        ("DtypeObservation", (np.float64,)),
        ("FlattenObservation", ()),
        ("NormalizeObservation", ()),
        ("NormalizeReward", ()),
        ("RescaleObservation", (-1, 1)),
        ("ReshapeObservation", ((2, 176),)),
        ("TransformAction", (np.copy,)),
        ("TransformObservation", (np.sqrt,)),
        ("TransformReward", (np.negative,)),
    ],
)
def test_a_vector_wrapper_gives_what_it_does_over_gymnasiums_own(name, args):
    both = native_and_synced(on_illegal="substitute")
    pair = [getattr(wrappers.vector, name)(envs, *args) for envs in both]
    np.testing.assert_equal(*(envs.reset(seed=7)[0] for envs in pair))
    for _ in range(6):
        np.testing.assert_equal(*(envs.step(np.full(4, Action.RAISE))[:4] for envs in pair))


@pytest.mark.parametrize(
    ("name", "args"),
    [
        ("Autoreset", ()),
        ("DelayObservation", (1,)),
        ("FrameStackObservation", (2,)),
        ("MaxAndSkipObservation", (2,)),
        ("NormalizeObservation", ()),
        ("OrderEnforcing", ()),
        ("PassiveEnvChecker", ()),
        ("RecordEpisodeStatistics", ()),
        ("RenderCollection", ()),
        ("StickyAction", (0.5,)),
        ("TimeLimit", (99,)),
    ],
)
def test_a_wrapper_leaves_the_payoff_alone(name, args):
    def payoff(env):
        env.reset(seed=2)
        while not (step := env.step(Action.CALL))[2]:
            assert step[0] in env.observation_space
        return step[1]

    env = gymnasium.make(STUD8, opponents="caller", render_mode="ansi")
    assert payoff(getattr(wrappers, name)(env, *args)) == payoff(env) != 0


def test_rescaled_features_tell_a_small_pot_from_a_large_one():
    def rescaled_pots(observation):
        for pot in (9, 217):
            env = gymnasium.make(
                STUD8, opponents="caller", num_players=2, ante=pot // 2, observation=observation
            )
            env = wrappers.RescaleObservation(env, np.float32(-1), np.float32(1))
            seen, _ = env.reset(seed=1)
            yield ObservationLayout("stud8", observation).split(seen)["pot"].item()

    assert list(rescaled_pots("raw")) == [-1, -1]
    small, large = rescaled_pots("features")
    assert large - small > 0.1


def test_attributes_read_and_set_as_in_gymnasiums_own_vector_environment():
    pair = native_and_synced(render_mode="ansi")
    for envs in pair:
        envs.reset(seed=3)
        envs.set_attr("level", [1, 2, 3, 4])
        envs.set_attr("scale", lambda number: 2 * number)
    shared = ("rules", "render_mode", "observation_space", "action_space")
    for name in (*shared, "level", "action_masks", "view", "render"):
        np.testing.assert_equal(*(envs.get_attr(name) for envs in pair))
    native = pair[0]
    assert native.call("scale", 4) == pair[1].call("scale", 4) == (8,) * 4
    assert [spec.id for spec in native.get_attr("spec")] == [STUD8] * 4
    native.set_attr("render_mode", "rgb_array")
    assert native.render()[0].ndim == 3
    with pytest.raises(AttributeError, match="missing"):
        native.get_attr("missing")
    for call, message in [
        (lambda: native.call("reset"), "no method 'reset'"),
        (lambda: native.set_attr("level", [1]), "as many values"),
        (lambda: native.set_attr("ante", 5), "make a new one"),
        (lambda: native.set_attr("render_mode", ["ansi", None, None, None]), "share one"),
    ]:
        with pytest.raises(SevensError, match=message):
            call()


@pytest.mark.parametrize("name", ["opponents", "ante", "reward_scale", "rules"])
def test_a_setting_that_is_assigned_later_is_refused(name):
    message = "call set_opponents" if name == "opponents" else f"{name} is fixed"
    wrapped = gymnasium.make_vec(STUD8, 2, "sync", wrappers=[wrappers.RecordEpisodeStatistics])
    for envs in (*native_and_synced(), wrapped):
        with pytest.raises(SevensError, match=message):
            envs.set_attr(name, "random")
    for env in (SingleSeatEnv("stud8"), SingleSeatVectorEnv("stud8")):
        with pytest.raises(SevensError, match=message):
            setattr(env, name, 5)


def test_a_vector_environment_refuses_an_unmasked_action_by_default():
    envs = gymnasium.make_vec(STUD8, 2)
    envs.reset(seed=1)
    with pytest.raises(SevensError, match="may not play 0"):
        envs.step([0, 0])


def test_a_spec_makes_the_same_environment_again():
    envs = gymnasium.make_vec(STUD8, 3, opponents="random", ante=2, autoreset_mode="Disabled")
    again = gymnasium.make_vec(envs.spec)
    assert again.metadata == envs.metadata
    np.testing.assert_equal(again.reset(seed=1), envs.reset(seed=1))


@pytest.mark.parametrize("make", [SingleSeatEnv, SingleSeatVectorEnv])
def test_a_generator_that_is_set_decides_the_deals_too(make):
    def deals(seed):
        env = make("stud8", opponents="random")
        env.np_random = np.random.default_rng(seed)
        return [env.reset()[0].tobytes() for _ in range(2)]

    assert deals(1) == deals(1)
    assert len({*deals(1), *deals(2)}) == 4


@pytest.mark.parametrize("name", ["reset", "action_masks"])
@pytest.mark.parametrize(("make", "action"), [(SingleSeatEnv, 0), (SingleSeatVectorEnv, [0])])
def test_threads_take_turns(make, action, name):
    env = make("stud8", opponents="random", on_illegal="substitute")
    env.reset(seed=1)
    assert_waits_for(lambda: env.step(action), getattr(env, name))


@pytest.mark.parametrize("observation", ["raw", "features"])
def test_the_memory_check_counts_spaces_copies_and_infos(observation, monkeypatch):
    def use(num_envs):
        envs = gymnasium.make_vec(
            STUD8, num_envs, opponents=Folder(), observation=observation, autoreset_mode="SameStep"
        )
        step = envs.reset(seed=1)
        for _ in range(3):
            step = envs.step(step[-1]["action_mask"].argmax(axis=1))

    assert_counts_its_memory(use, monkeypatch, 2000)


def test_a_huge_field_is_refused_before_any_policy_is_loaded():
    with pytest.raises(SevensError, match="10,000 policies, not 10,001"):
        SingleSeatVectorEnv(opponents=["no such policy"] * 10_001)
