"""Gymnasium's video recording."""

import gymnasium
import imageio_ffmpeg

from sevens_env import Action


def test_record_video_films_an_episode(tmp_path):
    env = gymnasium.make(
        "sevens_agents:sevens/Stud8-v0", opponents="caller", render_mode="rgb_array"
    )
    env.unwrapped.metadata["render_fps"] = 2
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
