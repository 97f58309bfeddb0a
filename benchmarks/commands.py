"""Whole commands on two cores, beside the last release's: what a user waits for."""

import itertools
import json
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from subprocess import DEVNULL
from typing import NamedTuple

import numpy as np
import psutil

from benchmarks.measuring import SCORING_SEED, print_table, tokens
from benchmarks.trees import CHAMPION, RELEASE, ROOT, peak_megabytes, released_tree, start_python
from sevens_training import evaluate_policy

SEEDS = 1, 2, 3
TARGET = 5
HANDS = 42_000
_SEVENS = "from sevens_cli.main import main; main()"
# Both save their policy about once a second. The release has no flag for that.
_TRAIN_IN_RELEASE = "import sevens_training.training as t; t.CHECKPOINT_SECONDS = 1; " + _SEVENS
_TRAIN_NOW = _SEVENS, "train", "--keep-every", 250_000


class Finished(NamedTuple):
    seconds: float
    megabytes: list[float]
    """Each process's peak."""

    def memory(self) -> str:
        return f"{max(self.megabytes):,.0f} / {sum(self.megabytes):,.0f}"


def watch(tree: Path, *args: object, look: Callable[[float], None] = lambda _: None) -> Finished:
    """Run a command, and call `look` with its age five times a second."""
    started, peaks = time.perf_counter(), {}
    with start_python(tree, 2, "-c", *args, stdout=DEVNULL, stderr=DEVNULL) as process:
        parent = psutil.Process(process.pid)
        for turn in itertools.count():
            if process.poll() is not None:
                break
            if turn % 5 == 0:  # Listing processes takes time from the command.
                family = parent, *parent.children(recursive=True)
            for each in family:
                peaks[each.pid] = max(peaks.get(each.pid, 0), peak_megabytes(each.pid))
            time.sleep(0.2)
            look(time.perf_counter() - started)
    assert process.returncode == 0, args
    return Finished(time.perf_counter() - started, list(peaks.values()))


def train(tree: Path, seed: int, folder: Path, *flags: object) -> tuple[float, Finished, dict]:
    """Decisions a second, the whole command, and each saved policy by the command's age."""
    saved, policy = {}, folder / "policy.safetensors"

    def look(age: float) -> None:
        if policy.exists():
            saved.setdefault(policy.stat().st_mtime_ns, (age, policy.read_bytes()))

    command = _TRAIN_NOW if tree == ROOT else (_TRAIN_IN_RELEASE, "train")
    flags = "--seed", seed, "--run-dir", folder, "--eval-hands", 0, "--device", "cpu", *flags
    finished = watch(tree, *command, *flags, look=look)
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


def training_rows(release: Path, scratch: Path, speeds: dict[str, list[float]]):
    trees = {RELEASE: release, "Now": ROOT}
    for name, tree in trees.items():
        train(tree, 0, scratch / f"compiling-{name}", "--steps", 1)
    for seed in SEEDS:
        for name, tree in trees.items():
            speed, finished, policies = train(tree, seed, folder := scratch / f"{name}-{seed}")
            speeds.setdefault(name, []).append(speed)
            reached = time_to_target(policies, scratch / "scored.safetensors")
            final = score(folder / "policy.safetensors", HANDS, SCORING_SEED)
            times = reached, f"{finished.seconds:.0f} s"
            yield name, seed, f"{speed:,.0f}", *times, tokens(final), finished.memory()
        flags = "--batch-growth", 1, "--steps", 1_000_000
        speed, *_ = train(ROOT, seed, scratch / f"same-batch-{seed}", *flags)
        speeds.setdefault(f"Now, with {RELEASE}'s batch sizes", []).append(speed)


def evaluation_rows(release: Path):
    flags = "--policy", release / CHAMPION, "--against", release / CHAMPION, "--hands", 28_672
    before, now = (watch(tree, _SEVENS, "evaluate", *flags) for tree in (release, ROOT))
    for name, each in ((RELEASE, before), ("Now", now)):
        yield name, f"{each.seconds:.1f} s", f"{before.seconds / each.seconds:.2f}", each.memory()


def run(repeats: int) -> None:
    """Each row is one run."""
    memory, speeds = "Peak MB, largest process / all", {}
    with released_tree() as release, tempfile.TemporaryDirectory() as scratch:
        times = f"To +{TARGET}", "To the end"
        print_table(
            ["`sevens train`", "Seed", "Decisions/s", *times, "Result", memory],
            training_rows(release, Path(scratch), speeds),
        )
        ratios = {name: np.divide(each, speeds[RELEASE]) for name, each in speeds.items()}
        print_table(
            ["`sevens train`", f"Speed over {RELEASE}'s, median of the seeds"],
            ((name, f"{np.median(each):.2f}") for name, each in ratios.items()),
        )
        print_table(
            ["`sevens evaluate`, champions", "Time", f"Speed over {RELEASE}'s", memory],
            evaluation_rows(release),
        )
