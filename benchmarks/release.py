"""This tree's speed as a ratio to the last release's, which is unpacked from git."""

import contextlib
import statistics
from collections.abc import Iterator
from pathlib import Path
from subprocess import PIPE, Popen

from benchmarks import workloads
from benchmarks.measuring import print_table
from benchmarks.trees import CHAMPION, RELEASE, ROOT, peak_megabytes, released_tree, start_python


@contextlib.contextmanager
def timer(tree: Path, release: Path, name: str, *options: str) -> Iterator[Popen]:
    """A process that has warmed one workload up."""
    args = workloads.__file__, name, release / CHAMPION, *options
    with start_python(
        tree, workloads.WORKLOADS[name].cores, *args, stdin=PIPE, stdout=PIPE
    ) as process:
        rate(process)
        yield process


def rate(process: Popen) -> float:
    print(file=process.stdin, flush=True)
    return float(process.stdout.readline())


def paired(first: Popen, second: Popen, repeats: int) -> tuple[float, float]:
    """The second's median rate, and the median of its ratio to the first's, taken in turns."""
    rates = [(rate(first), rate(second)) for _ in range(repeats)]
    return statistics.median(b for _, b in rates), statistics.median(b / a for a, b in rates)


def against_release(name: str, release: Path, repeats: int) -> tuple[object, ...]:
    for tree in (release, ROOT):
        with timer(tree, release, name):
            pass  # It may have compiled, which would count in its peak memory.
    with timer(release, release, name) as before, timer(ROOT, release, name) as now:
        speed, ratio = paired(before, now, repeats)
        memory = "{:.0f} / {:.0f}".format(*(peak_megabytes(each.pid) for each in (now, before)))
    _, cores, unit = workloads.WORKLOADS[name]
    return name, cores, f"{speed:,.0f} {unit}/s", f"{ratio:.2f}", memory


def against_raw(name: str, release: Path, repeats: int) -> tuple[object, ...]:
    with timer(ROOT, release, name, "features") as features, timer(ROOT, release, name) as raw:
        return name, f"{paired(features, raw, repeats)[1]:.2f}"


def run(repeats: int) -> None:
    with released_tree() as release:
        print_table(
            ["Work", "Cores", "Speed", f"Over {RELEASE}'s", f"Peak MB, now / {RELEASE}"],
            (against_release(name, release, repeats) for name in workloads.WORKLOADS),
        )
        print_table(
            ["Work", "Time with features / with raw"],
            (against_raw(name, release, repeats) for name in workloads.WORKLOADS if "seat" in name),
        )
