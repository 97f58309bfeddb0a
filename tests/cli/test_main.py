"""Output that cannot be written, and errors that only look like it."""

import io
import os
import sys

import pytest

from sevens_cli.main import COMMANDS, main

EVALUATE = ["evaluate", "--game", "spit", "--hands", "6", "--policy"]


class Disconnected:
    def act(self, observation, action_mask, rng):
        raise BrokenPipeError


class CutShort:
    def act(self, observation, action_mask, rng):
        raise EOFError("the policy's own")


class Quits:
    def act(self, observation, action_mask, rng):
        sys.exit()


@pytest.fixture(autouse=True)
def _own_path(monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())


@pytest.fixture
def pipe():
    reader, writer = os.pipe()
    with os.fdopen(reader) as reading, os.fdopen(writer, "w") as writing:
        yield reading, writing


def test_a_broken_pipe_in_a_policy_is_an_error(pipe, monkeypatch):
    monkeypatch.setattr(sys, "stdout", pipe[1])
    with pytest.raises(SystemExit, match="sevens evaluate: BrokenPipeError"):
        main([*EVALUATE, f"{__name__}:Disconnected", "--json"])


def test_a_policy_that_exits_is_an_error():
    with pytest.raises(SystemExit, match=r"exit\(\) was called in .*test_main"):
        main([*EVALUATE, f"{__name__}:Quits", "--json"])


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_a_reader_that_has_gone_is_no_error(capsys, pipe, monkeypatch, flags):
    pipe[0].close()
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", pipe[1])
        main([*EVALUATE, "reader", *flags])
    assert capsys.readouterr().err == ""


def test_the_end_of_a_policys_file_is_not_the_end_of_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("fold\ncheck\n"))
    with pytest.raises(EOFError, match="the policy's own"):
        main(["play", "--game", "spit", "--against", f"{__name__}:CutShort"])


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
@pytest.mark.parametrize("command", COMMANDS)
def test_help_prints_in_any_encoding(monkeypatch, command, encoding):
    monkeypatch.setattr(sys, "stdout", output := io.TextIOWrapper(io.BytesIO(), encoding))
    with pytest.raises(SystemExit, match=r"^0$"):
        main([command, "--help"])
    output.flush()
    assert f"sevens {command}".encode() in output.buffer.getvalue()
