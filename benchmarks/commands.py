"""`sevens train` with its defaults, on all cores, in this tree and in the last release."""

import itertools
import json
import statistics
import tempfile
import time
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import NamedTuple

import psutil
import tyro

from benchmarks.measuring import SCORING_SEED, print_table
from benchmarks.trees import LAST_RELEASE, ROOT, peak_megabytes, start_python, tree_of
from sevens_training import evaluate_policy

POINTS = 6
"""In each run's learning curve."""
HANDS = {"archetypes": 42_000, "champion-v2": 28_000}


class Result(NamedTuple):
    seconds: float
    megabytes: float
    archetypes: float
    champions: float

    def cells(self) -> list[str]:
        return [f"{self[0]:.0f} s", f"{self[1]:,.0f}", f"{self[2]:+.2f}", f"{self[3]:+.2f}"]


def train(tree: Path, *flags: object) -> tuple[float, float]:
    """The command's seconds, and the sum of its processes' peak megabytes."""
    started, peaks, quiet = time.perf_counter(), {}, {"stdout": DEVNULL, "stderr": DEVNULL}
    with start_python(
        tree, "-m", "sevens_cli", "train", "--device=cpu", *flags, **quiet
    ) as process:
        parent = psutil.Process(process.pid)
        for turn in itertools.count():
            if process.poll() is not None:
                break
            if turn % 5 == 0:  # Listing processes takes time from the command.
                family = parent, *parent.children(recursive=True)
            for each in family:
                peaks[each.pid] = max(peaks.get(each.pid, 0), peak_megabytes(each.pid))
            time.sleep(0.2)
    assert process.returncode == 0, (tree, flags)
    return time.perf_counter() - started, sum(peaks.values())


def default_steps(tree: Path, game: str) -> int:
    code = f"from sevens_training.training import *; print(TrainConfig(game={game!r}).steps)"
    return int(start_python(tree, "-c", code, stdout=PIPE).communicate()[0])


def result_of(tree: Path, game: str, seed: int, folder: Path) -> Result:
    every = default_steps(tree, game) // POINTS + 1
    cost = train(tree, "--game", game, "--seed", seed, "--eval-every", every, "--run-dir", folder)
    scores = (
        evaluate_policy(folder, field, hands=hands, seed=SCORING_SEED, processes=None)
        for field, hands in HANDS.items()
    )
    return Result(*cost, *(score.tokens_per_hand for score in scores))


def curve(folder: Path) -> str:
    lines = map(json.loads, (folder / "metrics.jsonl").read_text().splitlines())
    points = (each for each in lines if "eval/tokens_per_hand" in each)
    return ", ".join(f"{p['eval/tokens_per_hand']:+.1f} at {p['time/seconds']:.0f}" for p in points)


def main(
    games: tuple[str, ...] = ("passing",),
    seeds: tuple[int, ...] = (1, 2, 3),
    against: str = LAST_RELEASE,
    keep: Path | None = None,
) -> None:
    """Each row is one run, with its kernels already compiled. Run it on an idle machine.

    Args:
        games: Each gets a table.
        seeds: The training seeds.
        against: A git revision, or a folder that holds one.
        keep: A folder in which to leave the runs.
    """
    trees = {"This tree": ROOT, against: tree_of(against)}
    headings = "Tree", "Seed", "Time", "Peak MB", "Among archetypes", "Among champion-v2"
    with tempfile.TemporaryDirectory() as scratch:
        for place, tree in enumerate(trees.values()):
            train(tree, "--steps=1", "--eval-hands=7", "--run-dir", Path(scratch, str(place)))
        for game in games:
            rows, results = [], ([], [])
            for seed, (place, name) in itertools.product(seeds, enumerate(trees)):
                folder = Path(keep or scratch, f"{game}-{('this', 'other')[place]}-{seed}")
                results[place].append(result := result_of(trees[name], game, seed, folder))
                rows.append([name, seed, *result.cells(), curve(folder)])
            ours, theirs = (Result(*map(statistics.mean, zip(*r, strict=True))) for r in results)
            rows += [
                [n, "Mean", *r.cells(), ""] for n, r in zip(trees, (ours, theirs), strict=True)
            ]
            ratios = (f"{a / b:.2f}" for a, b in zip(ours[:2], theirs[:2], strict=True))
            gains = (f"{a - b:+.2f}" for a, b in zip(ours[2:], theirs[2:], strict=True))
            rows.append(["Ratio or gain", "", *ratios, *gains, ""])
            print_table([*headings, f"Tokens in `{game}`, at seconds of training"], rows)


def run(repeats: int) -> None:
    main(games=("passing", "stud8", "spit", "makes_it", "stud"))


if __name__ == "__main__":
    tyro.cli(main)
