"""`sevens evaluate` on several cores, as a user runs it and stops it."""

import signal
import sys
import time

import psutil
import pytest

from tests.integration.processes import TIME_LIMIT, run, start

EVALUATE = [sys.executable, "-m", "sevens_cli", "evaluate", "--game", "stud", "--json"]
# Its play depends on its memory, on what `--import` set up, and on what its maker set up.
MINE = """
import multiprocessing, os, pathlib, time

SETTINGS = {"imported": 0, "made": 0}


class Counts:
    calls = 0

    def act(self, observation, mask, rng):
        sign = pathlib.Path("another_process_played")
        if multiprocessing.parent_process():
            sign.touch()
        while os.environ.get("WAIT") and not sign.exists():
            time.sleep(0.01)
        self.calls += 1
        raises = self.calls % (1 + SETTINGS["imported"] + 2 * SETTINGS["made"]) == 0
        return 58 - mask[:, ::-1].argmax(1) if raises else mask.argmax(1)


def make():
    SETTINGS["made"] = 1
    return Counts()
"""


def test_a_users_policy_with_memory_scores_the_same_in_new_processes(tmp_path):
    (tmp_path / "mine.py").write_text(MINE)
    (tmp_path / "set_up.py").write_text("import mine\nmine.SETTINGS['imported'] = 1\n")
    command = [*EVALUATE, "--policy", "mine:make", "--import", "set_up", "--hands", "15000"]
    alone, _ = run([*command, "--workers", "0"], cwd=tmp_path)
    assert not (tmp_path / "another_process_played").exists()
    shared, notes = run([*command, "--processes", "2"], cwd=tmp_path, WAIT=1)
    assert (shared, "fewer cores" in notes) == (alone, False)


@pytest.mark.parametrize("policy", ["reader", "mine:make"], ids=["forked", "spawned"])
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_process_outlives_the_command(tmp_path, policy, ending):
    (tmp_path / "mine.py").write_text(MINE)
    flags = ["--policy", policy, "--hands", "1000000000", "--processes", "3"]
    command = start([*EVALUATE, *flags], cwd=tmp_path)
    try:
        deadline = time.monotonic() + TIME_LIMIT
        while len(psutil.Process(command.pid).children()) < 2:
            assert command.poll() is None
            assert time.monotonic() < deadline
            time.sleep(0.05)
        time.sleep(0.5)
        others = psutil.Process(command.pid).children()
        for process in others if ending == signal.SIGINT else []:  # A terminal tells them all.
            process.send_signal(ending)
        command.send_signal(ending)
        out, err = command.communicate(timeout=60)  # The pipes stay open while any process lives.
    finally:
        command.kill()
    assert (command.returncode, out) == (130 if ending == signal.SIGINT else -ending, "")
    assert "Traceback" not in err
