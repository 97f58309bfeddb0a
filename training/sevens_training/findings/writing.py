"""Formats estimates and tables as Markdown."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from sevens_training.findings.plots import Chart
from sevens_training.findings.ratios import Estimate
from sevens_training.findings.results import Results

TOO_FEW = "too few"


class Section(NamedTuple):
    title: str
    parts: list[str | Chart]


def percent(share: Estimate | None) -> str:
    if share is None:
        return TOO_FEW
    return f"{share.value:.1%} ± {_rounded_up(100 * share.margin)}"


def tokens(mean: Estimate | None) -> str:
    if mean is None:
        return TOO_FEW
    return f"{mean.value:+z.1f} ± {_rounded_up(mean.margin)}"


def _rounded_up(margin: float) -> str:
    return f"{math.ceil(10 * margin) / 10:.1f}"


def table(corner: str, headings: Iterable[object], rows: Iterable[Sequence[str]]) -> str:
    """The first cell of each row names it."""
    top = [corner, *map(str, headings)]
    lines = [top, ["---"] + [":-:"] * (len(top) - 1), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def share_table(results: Results, keys: Mapping[str, tuple[str, ...]]) -> str:
    """A labelled row for each measure, and a column for each kind of table."""
    columns = [[percent(t[key].share) for key in keys.values()] for t in results.tables.values()]
    return table("", results.tables, zip(keys, *columns, strict=True))
