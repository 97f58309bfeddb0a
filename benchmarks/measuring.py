"""Taking medians fairly, measuring in a fresh process, and printing tables."""

import itertools
import json
import os
import platform
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from benchmarks.trees import peak_megabytes

Key = TypeVar("Key")
SCORING_SEED = 2028
"""Chooses deals that no tuning has seen."""


def machine() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    processor = next(names, platform.processor())
    return f"{processor}, {os.cpu_count()} cores, Python {platform.python_version()}"


def medians(trials: Mapping[Key, Callable[[], float]], repeats: int) -> dict[Key, float]:
    """The trials take turns, so that a slow spell of the machine falls on all of them alike."""
    rounds = [{key: trial() for key, trial in trials.items()} for _ in range(repeats)]
    return {key: statistics.median(results[key] for results in rounds) for key in trials}


def in_new_process(function: Callable[..., Any], *args: Any) -> tuple[Any, float]:
    """The result of a module-level function, and the process's peak memory in megabytes."""
    code = (
        f"from {function.__module__} import {function.__name__} as function\n"
        "from benchmarks.measuring import print_with_memory\n"
        f"print_with_memory(function(*{args!r}))"
    )
    output = subprocess.run([sys.executable, "-c", code], check=True, stdout=subprocess.PIPE).stdout
    result, megabytes = json.loads(output.splitlines()[-1])
    return result, megabytes


def print_with_memory(result: Any) -> None:
    print(json.dumps([result, peak_megabytes(os.getpid())]))


def tokens(result: Any) -> str:
    """An `Evaluation`'s mean and margin."""
    return f"{result.tokens_per_hand:+.2f} ± {result.ci95[1] - result.tokens_per_hand:.2f}"


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in itertools.chain([headings, ["---"] * len(headings)], rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print(flush=True)
