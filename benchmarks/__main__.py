import importlib
import os
import platform
from pathlib import Path
from typing import Literal, get_args

import tyro

Part = Literal[
    "release",
    "commands",
    "simulation",
    "startup",
    "scaling",
    "training",
    "processes",
    "ablations",
    "advice",
]
SPEED = get_args(Part)[:-2]


def processor() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.processor())


def main(parts: tyro.conf.Positional[tuple[Part, ...]] = SPEED, repeats: int = 5) -> None:
    """Run on an otherwise idle machine. Figures are medians of `repeats`."""
    print(f"{processor()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    for part in parts:
        print(f"\n## {part}\n", flush=True)
        importlib.import_module(f"benchmarks.{part}").run(repeats)


if __name__ == "__main__":
    tyro.cli(main)
