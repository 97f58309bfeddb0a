import importlib
from typing import Literal, get_args

import tyro

from benchmarks.measuring import machine

Part = Literal[
    "revision",
    "commands",
    "simulation",
    "startup",
    "scaling",
    "training",
    "processes",
    "ablations",
    "advice",
    "matches",
]
SPEED = get_args(Part)[:-3]


def main(parts: tyro.conf.Positional[tuple[Part, ...]] = SPEED, repeats: int = 5) -> None:
    """Run on an otherwise idle machine. Figures are medians of `repeats`."""
    print(machine())
    for part in parts:
        print(f"\n## {part}\n", flush=True)
        importlib.import_module(f"benchmarks.{part}").run(repeats)


if __name__ == "__main__":
    tyro.cli(main)
