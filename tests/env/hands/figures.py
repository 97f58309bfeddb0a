"""The tables in seeds/."""

import csv
from pathlib import Path

SEEDS = Path(__file__).parents[3] / "seeds"


def read(name, game=None):
    with (SEEDS / name).open(newline="", encoding="utf-8") as file:
        return [row for row in csv.DictReader(file) if game in (None, row["game"])]


def counts(name, game, side):
    return {row["hand"]: int(row["count"]) for row in read(name, game) if row["side"] == side}
