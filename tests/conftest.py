"""Fixtures for all the tests."""

import pytest


@pytest.fixture
def empty_folder(tmp_path, monkeypatch):
    """Work in a new folder, from which modules can be imported, as a user's script would."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    return tmp_path
