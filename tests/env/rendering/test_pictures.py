"""The picture of the table: as an array, in a window and in a GIF."""

import copy
import pickle
import sys

import numpy as np
import pygame
import pytest
from PIL import Image

import sevens_env
from sevens_agents.single_seat.env import SingleSeatEnv
from sevens_cli.main import main
from sevens_env import GAMES, SevensError
from sevens_env.histories import replay, write_hands
from sevens_env.rendering import gif
from sevens_env.rendering.picture import draw_table
from sevens_env.rendering.text import render_text
from tests.env.histories.playing import random_hands
from tests.env.play import seats_for

MAKERS = [
    sevens_env.env,
    sevens_env.parallel_env,
    lambda **kw: SingleSeatEnv(opponents="caller", **kw),
]


def picture(game="stud", cards=(), **options):
    env = sevens_env.env(game, render_mode="rgb_array", **options)
    env.reset(seed=1, options={"cards": cards})
    return env.render()


@pytest.mark.parametrize("game", GAMES)
def test_every_table_has_a_picture_of_one_size(game):
    for seats in range(GAMES[game].min_players, GAMES[game].max_players + 1):
        frame = picture(game, **seats_for(game, seats))
        assert (frame.shape, frame.dtype) == ((640, 1088, 3), np.uint8)


def test_a_picture_shows_the_viewers_cards_and_not_the_others():
    seen = picture(cards=["As Ah 2c", "Ks Kh 9c"], num_players=2)
    assert (seen == picture(cards=["As Ah 2c", "Qs Qh 9c"], num_players=2)).all()
    assert (seen != picture(cards=["As Ad 2c", "Ks Kh 9c"], num_players=2)).any()


@pytest.mark.parametrize("make", MAKERS)
def test_the_window_shows_the_picture_until_it_is_shut(make):
    array, human = make(render_mode="rgb_array"), make(render_mode="human")
    array.reset(seed=1)
    human.reset(seed=1)
    shown = pygame.surfarray.array3d(pygame.display.get_surface()).swapaxes(0, 1)
    assert (shown == array.render()).all()
    assert copy.deepcopy(human).view() == pickle.loads(pickle.dumps(human)).view()
    pygame.event.post(pygame.event.Event(pygame.QUIT))
    human.render()
    human.reset(seed=2)
    assert not pygame.display.get_init()


def test_a_window_without_pygame_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pygame", None)
    with pytest.raises(SevensError, match="`display` extra"):
        sevens_env.env(render_mode="human")


def test_text_stays_aligned_with_large_stacks():
    env = sevens_env.env("stud", num_players=3)
    env.reset(options={"stacks": [5, 100_000_000, 123_456]})
    assert len({line.index("[") for line in render_text(env.view()).splitlines()[1:]}) == 1


def test_a_gif_shows_each_frame_and_replaces_no_file(empty_folder, monkeypatch):
    (hand,) = random_hands("stud8", 3)[2:]
    write_hands("h.jsonl", [hand, hand])
    command = ["replay", "h.jsonl", "--seat", "1", "--gif", "h.gif"]
    main([*command, "--hand", "1"])
    frames, before = replay(hand, 1), (empty_folder / "h.gif").read_bytes()
    with Image.open("h.gif") as film:
        assert film.n_frames == len(frames)
        film.seek(len(frames) - 1)
        drawn = np.array(draw_table(frames[-1].view, frames[-1].sentences[-1]), int)
        assert abs(np.array(film.convert("RGB")) - drawn).max() < 40  # A GIF has 256 colours.
    with pytest.raises(SystemExit, match=r"exists.*--overwrite"):
        main(command)
    monkeypatch.setattr(gif, "MAX_FRAMES", len(frames))
    with pytest.raises(SystemExit, match=f"at most {len(frames)} frames"):
        main([*command, "--overwrite"])
    assert (empty_folder / "h.gif").read_bytes() == before
