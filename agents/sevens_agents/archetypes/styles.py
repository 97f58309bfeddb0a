"""The parameters that tell the scripted players apart. All of them run the same code."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Style(NamedTuple):
    """The weights and thresholds of one scripted player."""

    # Passing. A build is scored in cards held out of the five that it needs.
    builds_low: float = 0.0
    """Added to the score of the low build."""
    likes_rank: float = 0.14
    """Added to the score of a high build for each step of its rank."""
    keeps_both: float = 2.0
    """What a card for the other side is worth; one for its own side is worth 4."""
    # Ordering. Of its wilds, its build and its spare cards, the greatest number shows first.
    shows_wilds: float = 1.0
    shows_build: float = 0.0
    shows_spares: float = 2.0
    # Modelling rivals.
    reads_passes: float = 0.0
    """The weight given to received cards as evidence of their sender's side."""
    reads_bets: float = 1.0
    """How much each round in which a rival bet or raised adds to the odds that it is ahead."""
    reads_calls: float = 0.2
    """The same for each bet's worth of chips that it has put in, by calling or otherwise."""
    # Betting.
    foresight: float = 1.2
    """The bets that it expects to pay in each round to come."""
    chases: float = 0.55
    """The share of those that it expects to pay with a draw that misses."""
    company: float = 0.75
    """One rival will stay to the end; it expects this share of the others to."""
    calls_at: float = 1.0
    """The chips that it wants back for each chip that staying in will cost."""
    raises_at: float = 1.1
    """The chips that it wants back for each chip of a bet or raise."""
    bluffs: float = 0.03
    """How often it opens the betting against one or two rivals, whatever it holds."""
    # Sides. These scale what each way of playing a hand seems to be worth.
    likes_low: float = 1.0
    likes_high: float = 1.0
    likes_piggy: float = 0.8
    spite: float = 0.0
    """What busting a Piggy is worth to it, in pots."""


STYLES = {
    "low_builder": Style(
        builds_low=0.8,
        shows_build=2,
        shows_spares=0,
        raises_at=1.2,
        bluffs=0.01,
        likes_low=1.1,
        likes_high=0.95,
        likes_piggy=0.55,
    ),
    "five_chaser": Style(
        builds_low=-1.2,
        keeps_both=1,
        shows_wilds=2,
        shows_build=1,
        shows_spares=0,
        raises_at=0.9,
        bluffs=0.1,
        likes_low=0.85,
        likes_high=1.05,
        likes_piggy=0.65,
    ),
    "piggy_hunter": Style(
        likes_rank=0.1, keeps_both=3, shows_wilds=0, shows_build=1, reads_calls=0.3, likes_piggy=1.5
    ),
    "spoiler": Style(company=0.6, calls_at=1.07, bluffs=0.01, spite=0.1),
    "reader": Style(reads_passes=0.8, likes_piggy=1),
    "caller": Style(calls_at=-math.inf, raises_at=math.inf, bluffs=0),
}
ARCHETYPES = ("low_builder", "five_chaser", "piggy_hunter", "spoiler", "reader")
"""The names of the five archetypes, which together make the field "archetypes"."""

STYLE = np.dtype([(name, np.float64) for name in Style._fields])


def style_records(names: Iterable[str]) -> NDArray[np.void]:
    """The named styles as a record array, for compiled code."""
    return np.array([tuple(STYLES[name]) for name in names], STYLE)
