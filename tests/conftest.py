"""Fixtures for all the tests."""

import pytest

from sevens_env.rendering import RENDER_METADATA


@pytest.fixture(autouse=True)
def _no_windows(monkeypatch):
    """`render_mode="human"` draws off the screen, and does not pause."""
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setitem(RENDER_METADATA, "render_fps", 1000)


@pytest.fixture
def empty_folder(tmp_path, monkeypatch):
    """Work in a new folder, from which modules can be imported, as a user's script would."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    return tmp_path
