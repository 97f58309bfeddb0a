"""The single-seat environments in Stable-Baselines3."""

import pickle

import numpy as np
import pytest
from sb3_contrib.common.maskable.utils import get_action_masks, is_masking_supported
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.vec_env import DummyVecEnv, VecMonitor

from sevens_agents.single_seat import SingleSeatEnv
from sevens_agents.single_seat.sb3 import SingleSeatVecEnv
from sevens_env import GAMES, SevensError
from tests.agents.single_seat.test_env import Folder
from tests.agents.single_seat.test_vector import WINDOW_SHOW, play, random_actions
from tests.agents.single_seat.test_views import (
    OPTIONS,
    SEEDS,
    Replay,
    first_episode_returns,
    random_episode,
)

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
    episodes, seat = [random_episode(game, seed, options) for seed in SEEDS], 2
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
        envs.set_options({"dealer": 3})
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
