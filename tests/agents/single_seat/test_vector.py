"""The native Gymnasium vector environment."""

import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import RecordEpisodeStatistics

from sevens_agents.single_seat import SingleSeatVectorEnv
from sevens_env import Action, IllegalActionError, SevensError
from tests.agents.single_seat.test_env import IDS, Folder

WINDOW_SHOW = "sevens_env.rendering.window.Window.show"


def random_actions(masks, rng):
    return (rng.random(masks.shape) * masks).argmax(axis=1)


def play(envs, steps=10):
    rng = np.random.default_rng(0)
    return [envs.step(random_actions(envs.action_masks(), rng)) for _ in range(steps)]


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
@pytest.mark.parametrize("env_id", IDS)
@pytest.mark.slow
def test_it_gives_just_what_gymnasiums_own_vector_environment_gives(env_id, mode):
    arguments = {"opponents": Folder(), "seat": 1, "on_illegal": "raise", "reward_scale": 0.25}
    native = gymnasium.make_vec(env_id, 4, autoreset_mode=mode, **arguments)
    synced = gymnasium.make_vec(env_id, 4, "sync", {"autoreset_mode": mode}, **arguments)
    assert isinstance(native, SingleSeatVectorEnv)
    assert native.metadata["autoreset_mode"] is mode
    assert native.observation_space == synced.observation_space
    assert native.action_space == synced.action_space

    np.testing.assert_equal(native.reset(seed=7), synced.reset(seed=7))
    rng, ends = np.random.default_rng(0), 0
    for _ in range(45):
        actions = random_actions(native.action_masks(), rng)
        ours, theirs = native.step(actions), synced.step(actions)
        for *_, infos in (ours, theirs):
            infos["final_obs"] = list(infos.get("final_obs", []))
            if final := infos.get("final_info"):  # Values at other tables mean nothing.
                infos["final_info"] = {key: final[key][infos["_final_info"]] for key in final}
        np.testing.assert_equal(ours, theirs)
        assert ours[4]["action_mask"].any(axis=1).all()
        ends += ours[2].sum()
    assert ends >= 4


def test_episodes_without_a_turn_reach_gymnasiums_statistics():
    envs = RecordEpisodeStatistics(SingleSeatVectorEnv("spit", 32, opponents=Folder()))
    masks, walks = envs.reset(seed=0)[1]["action_mask"], 0
    for _ in range(12):
        waits = masks[:, Action.WAIT] == 1
        _, _, terminated, _, infos = envs.step(masks.argmax(axis=1))
        if terminated.any():
            assert (infos["episode"]["l"][terminated] == 1).all()
            expected = np.where(waits, 5, -1)  # It wins five antes, or folds and loses its own.
            np.testing.assert_equal(infos["episode"]["r"][terminated], expected[terminated])
        masks, walks = infos["action_mask"], walks + (waits & terminated).sum()
    assert walks > 10


def test_only_the_tables_with_an_illegal_action_are_flagged():
    envs = SingleSeatVectorEnv("passing", 3, opponents="random", on_illegal="substitute")
    envs.reset(seed=0)
    actions = envs.action_masks().argmax(axis=1)
    actions[1] = Action.FOLD
    with pytest.warns(UserWarning, match="table 1"):
        assert envs.step(actions)[4]["illegal"].tolist() == [0, 1, 0]
    assert not play(envs, 1)[0][4]["illegal"].any()


def test_refused_input_changes_nothing():
    envs = SingleSeatVectorEnv("passing", 2, opponents="random", on_illegal="raise")
    envs.reset(seed=0)
    twin, legal = copy.deepcopy(envs), envs.action_masks()[0].argmax()
    for actions in ([legal], [legal, Action.FOLD], [legal, 59], [legal, 1.0], None):
        with pytest.raises(IllegalActionError):
            envs.step(actions)
    for arguments in ({"seed": [1]}, {"seed": [1, -1]}, {"options": {"reset_mask": [1, 0]}}):
        with pytest.raises(SevensError):
            envs.reset(**arguments)
    assert data_equivalence(play(envs), play(twin), exact=True)


def test_a_pickle_plays_on_alike():
    envs = gymnasium.make_vec("sevens/Stud8-v0", 8, opponents="random")
    envs.reset(seed=0)
    play(envs, 3)
    twin = pickle.loads(pickle.dumps(envs))
    np.testing.assert_equal(play(envs), play(twin))


def test_each_table_is_rendered_from_its_open_seat():
    envs = SingleSeatVectorEnv("stud", 2, opponents=Folder(), seat=0, render_mode="ansi")
    envs.reset(seed=0, options={"cards": ["Ks Kd Qc", "As Ad 2c"]})
    assert [("[Ks]" in frame, "[As]" in frame) for frame in envs.render()] == [(True, False)] * 2


def test_the_window_shows_only_the_first_table_at_the_environments_own_rate(monkeypatch):
    shown = []
    monkeypatch.setattr(WINDOW_SHOW, lambda _, view, fps: shown.append((view.viewer, fps)))
    envs = SingleSeatVectorEnv("stud", 4, opponents="random", render_mode="human")
    envs.metadata["render_fps"] = 7
    _, infos = envs.reset(seed=0)
    assert shown == [(infos["seat"][0], 7)]
