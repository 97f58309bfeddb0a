"""`sevens evaluate` on several cores, as a user runs it and stops it."""

import signal
import sys
import time

import psutil
import pytest

from tests.integration.processes import TIME_LIMIT, run, start

EVALUATE = [sys.executable, "-m", "sevens_cli", "evaluate", "--game", "stud", "--json"]
MINE = """
import multiprocessing, pathlib

from sevens_training.workers import local

local.WORTH_STARTING_SECONDS = 0


class Counts:
    calls = 0

    def act(self, observation, mask, rng):
        if multiprocessing.parent_process():
            pathlib.Path("another_process_played").touch()
        self.calls += 1
        return 58 - mask[:, ::-1].argmax(1) if self.calls % 3 else mask.argmax(1)
"""


def test_a_users_policy_with_memory_scores_the_same_in_new_processes(tmp_path):
    (tmp_path / "mine.py").write_text(MINE)
    command = [*EVALUATE, "--policy", "mine:Counts", "--duplicate", "--hands", "15000"]
    alone, _ = run([*command, "--processes", "1"], cwd=tmp_path)
    assert not (tmp_path / "another_process_played").exists()
    shared, notes = run([*command, "--processes", "2"], cwd=tmp_path)
    assert (tmp_path / "another_process_played").exists()
    assert (shared, "one process" in notes) == (alone, False)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_process_outlives_the_command(tmp_path, ending):
    (tmp_path / "mine.py").write_text(MINE)
    flags = ["--policy", "mine:Counts", "--duplicate", "--hands", "1000000000", "--processes", "2"]
    command = start([*EVALUATE, *flags], cwd=tmp_path)
    try:
        deadline = time.monotonic() + TIME_LIMIT
        while not (tmp_path / "another_process_played").exists():
            assert command.poll() is None
            assert time.monotonic() < deadline
            time.sleep(0.05)
        others = psutil.Process(command.pid).children()
        for process in others if ending == signal.SIGINT else []:  # A terminal tells them all.
            process.send_signal(ending)
        command.send_signal(ending)
        out, err = command.communicate(timeout=60)  # The pipes stay open while any process lives.
    finally:
        command.kill()
    assert (command.returncode, out) == (130 if ending == signal.SIGINT else -ending, "")
    assert "Traceback" not in err
