"""Fixtures for all the tests."""

import signal

import numba
import numpy as np
import pytest

from sevens_env.histories.hand_log import DATA_FOLDER
from sevens_env.rendering.modes import RENDER_METADATA


@pytest.fixture(autouse=True)
def _no_windows(monkeypatch):
    """`render_mode="human"` draws off the screen, and does not pause."""
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setitem(RENDER_METADATA, "render_fps", 1000)


@pytest.fixture(autouse=True, scope="session")
def _ctrl_c_is_heard():
    """A shell's background job ignores Ctrl-C, and so would the programs that tests start."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.fixture(autouse=True, scope="session")
def _own_data_folder(tmp_path_factory):
    """Neither a test nor a program that it starts saves hands among the user's own."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(DATA_FOLDER, str(tmp_path_factory.mktemp("data")))
        yield


@pytest.fixture(autouse=numba.config.DISABLE_JIT)
def _wrapping_arithmetic():
    """Uncompiled, NumPy would warn that the random number generator wraps round, as it should."""
    with np.errstate(over="ignore"):
        yield


@pytest.fixture
def empty_folder(tmp_path, monkeypatch):
    """Work in a new folder, from which modules can be imported, as a user's script would."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    return tmp_path
