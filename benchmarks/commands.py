"""Whole commands with their defaults, on all cores: what a user waits for."""

import itertools
import json
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from subprocess import DEVNULL
from typing import NamedTuple

import psutil

from benchmarks.measuring import SCORING_SEED, print_table, tokens
from benchmarks.trees import ROOT, peak_megabytes, start_python
from sevens_training import evaluate_policy

SEEDS = 1, 2, 3
TARGET = 5
HANDS = 42_000
CHAMPION_HANDS = 28_672


class Finished(NamedTuple):
    seconds: float
    megabytes: list[float]
    """Each process's peak."""

    def memory(self) -> str:
        return f"{max(self.megabytes):,.0f} / {sum(self.megabytes):,.0f}"


def sevens(*args: object, poll: Callable[[float], None] = lambda _: None) -> Finished:
    """Run a command, and call `poll` with its age five times a second."""
    started, peaks = time.perf_counter(), {}
    with start_python(ROOT, "-m", "sevens_cli", *args, stdout=DEVNULL, stderr=DEVNULL) as process:
        parent = psutil.Process(process.pid)
        for turn in itertools.count():
            if process.poll() is not None:
                break
            if turn % 5 == 0:  # Listing processes takes time from the command.
                family = parent, *parent.children(recursive=True)
            for each in family:
                peaks[each.pid] = max(peaks.get(each.pid, 0), peak_megabytes(each.pid))
            time.sleep(0.2)
            poll(time.perf_counter() - started)
    assert process.returncode == 0, args
    return Finished(time.perf_counter() - started, list(peaks.values()))


def train(seed: int, folder: Path, *flags: object) -> tuple[float, Finished, dict[float, bytes]]:
    """Decisions a second, the whole command, and each saved policy by the command's age."""
    saved, policy = {}, folder / "policy.safetensors"

    def keep_policy(age: float) -> None:
        if policy.exists():
            saved.setdefault(policy.stat().st_mtime_ns, (age, policy.read_bytes()))

    flags = "--seed", seed, "--run-dir", folder, "--eval-hands", 0, "--device", "cpu", *flags
    finished = sevens("train", "--keep-every", 250_000, *flags, poll=keep_policy)
    last = json.loads((folder / "metrics.jsonl").read_text().splitlines()[-1])
    return last["steps"] / last["time/seconds"], finished, dict(saved.values())


def score(policy: Path, hands: int, seed: int):
    return evaluate_policy(policy, hands=hands, seed=seed, processes=None)


def time_to_target(policies: dict[float, bytes], file: Path) -> str:
    """When the first policy was saved that reaches the target in a short match and a long one."""
    for age, contents in policies.items():
        file.write_bytes(contents)
        scores = (score(file, hands, seed=hands).tokens_per_hand for hands in (7_000, HANDS))
        if next(scores) > TARGET - 1 and next(scores) >= TARGET:
            return f"{age:.0f} s"
    return "not reached"


def training_row(seed: int, scratch: Path) -> list[object]:
    speed, finished, policies = train(seed, folder := scratch / f"seed-{seed}")
    times = time_to_target(policies, scratch / "scored.safetensors"), f"{finished.seconds:.0f} s"
    final = score(folder / "policy.safetensors", HANDS, SCORING_SEED)
    return [seed, f"{speed:,.0f}", *times, tokens(final), finished.memory()]


def run(repeats: int) -> None:
    """Each row is one run."""
    memory = "Peak MB, largest process / all"
    with tempfile.TemporaryDirectory() as scratch:
        train(0, Path(scratch, "compiling"), "--steps", 1)
        print_table(
            [
                "`sevens train --seed`",
                "Decisions/s",
                f"To +{TARGET}",
                "To the end",
                "Result",
                memory,
            ],
            (training_row(seed, Path(scratch)) for seed in SEEDS),
        )
    match = "evaluate", "--policy", "champion-v1", "--against", "champion-v1", "--hands"
    sevens(*match, 1)  # So that nothing is compiled on the clock.
    finished = sevens(*match, CHAMPION_HANDS)
    print_table(
        ["`sevens evaluate --hands`", "Time", memory],
        [(f"{CHAMPION_HANDS:,}", f"{finished.seconds:.1f} s", finished.memory())],
    )
