"""The libraries' video recorders."""

import gymnasium
import imageio_ffmpeg
import pytest
from pettingzoo.utils import wrappers
from stable_baselines3.common.vec_env import VecVideoRecorder

import sevens_env
from sevens_agents.single_seat.sb3 import SingleSeatVecEnv
from sevens_env import Action
from sevens_env.rendering.modes import RENDER_METADATA


@pytest.fixture(autouse=True)
def _two_frames_a_second(monkeypatch):
    monkeypatch.setitem(RENDER_METADATA, "render_fps", 2)


def test_record_video_films_an_episode(tmp_path):
    env = gymnasium.make(
        "sevens_agents:sevens/Stud8-v0", opponents="caller", render_mode="rgb_array"
    )
    env = gymnasium.wrappers.RecordVideo(env, str(tmp_path / "videos"))
    env.reset(seed=1)
    steps = 1
    while not env.step(Action.CALL)[2]:
        steps += 1
    env.close()
    (video,) = (tmp_path / "videos").glob("*.mp4")
    about, *frames = imageio_ffmpeg.read_frames(video)
    assert about["size"] == (1088, 640)
    assert len(set(frames)) >= len(frames) - 1 >= steps


def film_in(folder):
    """The frame rate and the number of frames of the first video."""
    about, *frames = imageio_ffmpeg.read_frames(min(folder.glob("*.mp4")))
    return about["fps"], len(frames)


def test_the_vector_recorder_films_at_the_environments_rate(tmp_path):
    envs = gymnasium.make_vec(
        "sevens_agents:sevens/Stud8-v0", 2, opponents="caller", render_mode="rgb_array"
    )
    envs = gymnasium.wrappers.vector.RecordVideo(envs, str(tmp_path / "videos"))
    envs.reset(seed=1)
    envs.step([Action.CALL] * 2)
    envs.close()
    assert film_in(tmp_path / "videos") == (2, 2)


def test_sb3s_recorder_films_at_the_environments_rate(tmp_path):
    envs = SingleSeatVecEnv("stud8", 2, opponents="caller", render_mode="rgb_array")
    envs = VecVideoRecorder(envs, str(tmp_path), lambda step: step == 0)
    envs.reset()
    envs.step([Action.CALL] * 2)
    envs.close()
    assert film_in(tmp_path) == (2, 2)


@pytest.mark.skipif(not hasattr(wrappers, "RecordVideo"), reason="this PettingZoo has no recorder")
def test_pettingzoos_recorder_films_at_the_environments_rate(tmp_path):
    env = sevens_env.env("stud8", render_mode="rgb_array")
    env = wrappers.RecordVideo(env, str(tmp_path / "videos"))
    env.reset(seed=1)
    env.step(Action.CALL)
    env.close()
    assert film_in(tmp_path / "videos") == (2, 2)
