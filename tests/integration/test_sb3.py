"""The single-seat environments in Stable-Baselines3."""

import pickle
from functools import partial

import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.utils import get_action_masks, is_masking_supported
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.vec_env import (
    DummyVecEnv,
    VecCheckNan,
    VecFrameStack,
    VecMonitor,
    VecNormalize,
)

from sevens_agents import Field
from sevens_agents.single_seat import SingleSeatEnv
from sevens_agents.single_seat.sb3 import SingleSeatVecEnv
from sevens_env import GAMES, SevensError
from sevens_env.rendering.modes import RENDER_METADATA
from tests.agents.single_seat.test_env import Folder
from tests.agents.single_seat.test_vector import WINDOW_SHOW, play, random_actions
from tests.agents.single_seat.test_views import (
    OPTIONS,
    SEEDS,
    Replay,
    first_episode_returns,
    random_episode,
)
from tests.env.envs.test_threads import assert_waits_for
from tests.env.runtime.test_memory import assert_counts_its_memory

every_game = pytest.mark.parametrize("game", GAMES)


@pytest.mark.filterwarnings("error:::stable_baselines3", "ignore:.*A passive action is played")
@every_game
def test_sb3_checker_passes(game):
    env = SingleSeatEnv(game, opponents="random")
    check_env(env)
    assert is_masking_supported(env)


@every_game
@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_payoffs_are_those_of_the_aec_environment(game, options):
    episodes, seat = [random_episode(game, seed, options) for seed in SEEDS], 1
    envs = SingleSeatVecEnv(
        game, len(SEEDS), opponents=Replay(episodes), seat=seat, on_illegal="raise", **options
    )
    envs.seed(SEEDS[0])
    envs.reset()
    returns = first_episode_returns(
        episodes, seat, lambda actions: envs.step(actions)[1:3], envs.action_masks
    )
    assert returns == [episode.payoffs[seat] for episode in episodes]


@every_game
def test_it_gives_just_what_sb3s_own_vector_environment_gives(game):
    arguments = {"opponents": Folder(), "seat": 1, "on_illegal": "raise", "reward_scale": 0.25}
    native = SingleSeatVecEnv(game, 4, **arguments)
    dummy = DummyVecEnv([lambda: SingleSeatEnv(game, **arguments)] * 4)
    for envs in (native, dummy):
        envs.seed(7)
        envs.set_options({"dealer": 1})
    np.testing.assert_equal(native.reset(), dummy.reset())
    rng, ends = np.random.default_rng(0), 0
    for _ in range(45):
        np.testing.assert_equal(get_action_masks(native), get_action_masks(dummy))
        actions = random_actions(native.action_masks(), rng)
        step = native.step(actions)
        np.testing.assert_equal(step, dummy.step(actions))
        np.testing.assert_equal(native.reset_infos, dummy.reset_infos)
        ends += step[2].sum()
    assert ends >= 4


def test_masks_and_views_pass_through_a_wrapper():
    envs = VecMonitor(SingleSeatVecEnv("stud", 3, opponents="random", seat=2))
    assert is_masking_supported(envs)
    envs.reset()
    assert get_action_masks(envs).shape == (3, 59)
    assert [view.viewer for view in envs.env_method("view", indices=[0, 2])] == [2, 2]
    with pytest.raises(SevensError, match="action_masks"):
        envs.env_method("peek")


def test_a_pickle_plays_on_alike():
    envs = SingleSeatVecEnv("stud8", 8, opponents="random")
    envs.reset()
    twin = pickle.loads(pickle.dumps(envs))
    np.testing.assert_equal(play(envs), play(twin))


def test_the_window_shows_only_the_first_table(monkeypatch):
    shown = []
    monkeypatch.setattr(WINDOW_SHOW, lambda _, view, fps: shown.append(view))
    envs = SingleSeatVecEnv("stud", 4, opponents="random", render_mode="human")
    envs.reset()
    assert shown == envs.env_method("view", indices=0)


def test_attributes_read_and_set_as_in_sb3s_own_vector_environment():
    arguments = {"opponents": Folder(), "seat": 1, "render_mode": "rgb_array"}
    native = SingleSeatVecEnv("stud", 3, **arguments)
    dummy = DummyVecEnv([lambda: SingleSeatEnv("stud", **arguments)] * 3)
    for envs in (native, dummy):
        envs.set_attr("level", 1)
        envs.set_attr("level", 2, indices=-1)
        envs.env_method("set_wrapper_attr", "level", 3, indices=[0])
        assert envs.get_attr("level") == envs.env_method("get_wrapper_attr", "level") == [3, 1, 2]
        assert not envs.has_attr("missing")
        assert envs.metadata["render_fps"] == RENDER_METADATA["render_fps"]
    for name in ("observation_space", "render_mode", "rules", "spec"):
        assert native.get_attr(name) == dummy.get_attr(name)
    with pytest.raises(SevensError, match="make a new one"):
        native.set_attr("reward_scale", 2)
    with pytest.raises(SevensError, match=r"indices .* not 3"):
        native.env_method("view", indices=3)


@pytest.mark.parametrize("wrap", [VecCheckNan, VecNormalize, partial(VecFrameStack, n_stack=2)])
def test_a_wrapper_gives_what_it_does_over_sb3s_own(wrap):
    arguments = {"opponents": Folder(), "seat": 1}
    dummy = DummyVecEnv([lambda: SingleSeatEnv("stud", **arguments)] * 3)
    pair = wrap(SingleSeatVecEnv("stud", 3, **arguments)), wrap(dummy)
    for envs in pair:
        envs.seed(7)
    np.testing.assert_equal(*(envs.reset() for envs in pair))
    for _ in range(8):
        actions = get_action_masks(pair[0]).argmax(axis=1)
        np.testing.assert_equal(*(envs.step(actions) for envs in pair))


def test_threads_take_turns():
    envs = SingleSeatVecEnv("stud", opponents="random", on_illegal="substitute")
    envs.reset()
    assert_waits_for(lambda: envs.step([0]), envs.reset)


@pytest.mark.parametrize("observation", ["raw", "features"])
def test_the_memory_check_counts_copies_and_infos(observation, monkeypatch):
    def use(num_envs):
        envs = SingleSeatVecEnv("stud8", num_envs, opponents=Folder(), observation=observation)
        held = [envs.reset()]
        for _ in range(3):
            held[0] = envs.step(envs.action_masks().argmax(axis=1))

    assert_counts_its_memory(use, monkeypatch, 2000)


class Snapshot:
    def __init__(self, model):
        spaces = model.observation_space, model.action_space
        self.policy = model.policy_class(*spaces, model.lr_schedule, **model.policy_kwargs)
        self.policy.load_state_dict(model.policy.state_dict())
        self.rows = 0

    def act(self, observation, action_mask, rng):
        self.rows += len(observation)
        return self.policy.predict(observation, action_masks=action_mask)[0]


def test_maskable_ppo_trains_against_a_growing_pool_of_its_snapshots_in_one_environment():
    def note(variables, _):
        met[-1] |= {int(info["opponents"].max()) for info in variables["infos"]}
        return True

    envs = SingleSeatVecEnv("spit", 32, num_players=3, opponents="caller", reward_scale=0.1)
    model = MaskablePPO("MlpPolicy", VecMonitor(envs), n_steps=16, n_epochs=1, device="cpu", seed=0)
    pool, met = ["caller"], []
    for _ in range(4):
        met.append(set())
        model.learn(512, note, reset_num_timesteps=False)
        pool.append(Snapshot(model))
        model.env.env_method("set_opponents", Field(pool, range(1, len(pool) + 1), draw="table"))
    assert met == [set(range(size)) for size in (1, 2, 3, 4)]
    assert [snapshot.rows > 0 for snapshot in pool[1:]] == [True, True, True, False]
    assert len({snapshot.policy.action_net.weight.sum().item() for snapshot in pool[1:]}) == 4
    with pytest.raises(SevensError, match="share one field"):
        envs.env_method("set_opponents", "caller", indices=[0])
