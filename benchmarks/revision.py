"""This tree's speed as a ratio to another revision's: `python -m benchmarks.revision --help`."""

import math
import re
import statistics
import time
from pathlib import Path
from subprocess import PIPE, Popen

import tyro

from benchmarks import workloads
from benchmarks.measuring import machine, print_table
from benchmarks.trees import LAST_RELEASE, ROOT, start_python, tree_of


def start_timer(tree: Path, champion: str, scale: float) -> Popen:
    return start_python(tree, workloads.__file__, tree, champion, scale, stdin=PIPE, stdout=PIPE)


def rate(timer: Popen, name: str) -> float:
    print(name, file=timer.stdin, flush=True)
    if not (answer := timer.stdout.readline()):
        raise SystemExit(f"{name} failed in {timer.args[3]}")
    return float(answer)


def row(name: str, timers: list[Popen], pairs: int, seconds: float) -> list[object]:
    """The trees take turns to go first, so that a drift in the machine's speed favours neither."""
    ours, theirs = rates = [], []
    spent = 0.0
    while len(ours) < pairs or spent < seconds:
        started = time.perf_counter()
        for index in (1, 0) if len(ours) % 2 else (0, 1):
            rates[index].append(rate(timers[index], name))
        spent += time.perf_counter() - started
        if math.isnan(theirs[-1]):
            return [name, "The other tree lacks this", *[""] * 5]
    ratios = [a / b for a, b in zip(ours, theirs, strict=True)]
    speeds = (f"{statistics.median(each):,.0f}" for each in rates)
    spread = f"{min(ratios):.2f} to {max(ratios):.2f}"
    unit = f"{workloads.WORKLOADS[name].unit}/s"
    return [name, unit, *speeds, f"{statistics.median(ratios):.2f}", spread, len(ratios)]


def main(
    against: str = LAST_RELEASE,
    only: str = "^(Training|Evaluation|Vector, 1024)",
    pairs: int = 2,
    seconds: float = 8,
    scale: float = 1,
    champion: str = str(ROOT / "agents/sevens_agents/champions/v2/passing.safetensors"),
) -> None:
    """Time the same work in this tree and another, in turns. Run it on an otherwise idle machine.

    Args:
        against: A git revision, or a folder that holds one.
        only: A regular expression that chooses workloads by name; "." is all of them.
        pairs: The fewest runs of each workload in each tree.
        seconds: Further pairs are run until a workload has had this long.
        scale: Multiplies the size of every run.
        champion: The trained policy to play with, by a name or a path that both trees can load.
            By default the file of champion-v2, so that both play the same network.
    """
    if not (names := [name for name in workloads.WORKLOADS if re.search(only, name)]):
        raise SystemExit(f"no workload matches {only!r}:\n" + "\n".join(workloads.WORKLOADS))
    other, started = tree_of(against), time.perf_counter()
    print(machine(), end="\n\n")
    with start_timer(ROOT, champion, scale) as ours, start_timer(other, champion, scale) as theirs:
        print_table(
            ["Work", "Unit", "This tree", against, "Median ratio", "Range", "Pairs"],
            (row(name, [ours, theirs], pairs, seconds) for name in names),
        )
    print(f"That took {time.perf_counter() - started:.0f} s.")


def run(repeats: int) -> None:
    main(only=".", pairs=repeats)


if __name__ == "__main__":
    tyro.cli(main)
