"""A finding, and the words and Markdown that it is made of."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from sevens_training.evaluation.intervals import Estimate

TOO_FEW = "too few"
"""In place of a figure. An answer that holds it is not given."""


class Finding(NamedTuple):
    question: str
    answer: str
    """One sentence."""
    table: str
    method: str
    picture: bytes = b""
    """A PNG, which a page shows instead of the table."""


def percent(share: Estimate | None) -> str:
    if share is None:
        return TOO_FEW
    if share.value < share.margin or share.value + share.margin > 1:  # It is lopsided.
        return f"{share.value:.1%} ({share.low:.1%} to {share.high:.1%})"
    return f"{share.value:.1%} ± {_rounded_up(100 * share.margin)}"


def tokens(mean: Estimate | None, *, signed: bool = True) -> str:
    if mean is None:
        return TOO_FEW
    return f"{mean.value:{'+' * signed}z.1f} ± {_rounded_up(mean.margin)}"


def _rounded_up(margin: float) -> str:
    return f"{math.ceil(10 * margin) / 10:.1f}"


def listed(words: Iterable[str], last: str = "and") -> str:
    """
    >>> listed(["a", "b", "c"], "or")
    'a, b or c'
    """
    *others, final = words
    return f"{', '.join(others)} {last} {final}" if others else final


def leaders(estimates: Mapping[str, Estimate | None]) -> list[str]:
    """The greatest, and all whose intervals overlap its own. Nothing, if any is missing."""
    known = {name: each for name, each in estimates.items() if each}
    if len(known) < len(estimates):
        return []
    ranked = sorted(known, key=lambda name: -known[name].value)
    return [name for name in ranked if known[name].high >= known[ranked[0]].low]


def sign(estimate: Estimate | None, comparisons: int = 1) -> int:
    """1 or -1 if it is clear of zero, allowing for the number of things tried; else 0."""
    if estimate is None:
        return 0
    low, high = estimate.widened(comparisons).ci95
    return (low > 0) - (high < 0)


def table(headings: Iterable[str], rows: Iterable[Sequence[str]]) -> str:
    """The first cell of each row names it."""
    top = list(headings)
    named = ([name[0].upper() + name[1:], *cells] for name, *cells in rows)
    lines = [top, ["---"] + ["--:"] * (len(top) - 1), *named]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
