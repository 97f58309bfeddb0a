"""Every archetype runs the same code. A style is the weights and thresholds that it runs with."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Style(NamedTuple):
    # Passing. A build is scored in cards held out of the five that it needs.
    builds_low: float = 0.0
    """Added to the score of the low build."""
    likes_rank: float = 0.06
    """Added to the score of a high build for each step of its rank."""
    keeps_both: float = 1.0
    """What a card for the other side is worth; one for its own side is worth 4."""
    # Ordering. Of its wilds, its build and its spare cards, the greatest number shows first.
    shows_wilds: float = 0.0
    shows_build: float = 1.0
    shows_spares: float = 2.0
    # Reading.
    reads_passes: float = 0.0
    """The trust put in what a sender's discards say of its direction."""
    reads_bets: float = 0.5
    """How much each round in which a rival bet or raised adds to the odds that it is ahead."""
    # Betting.
    foresight: float = 0.8
    """The bets that it expects to pay in each round to come."""
    calls_at: float = 1.0
    """The chips that it wants back for each chip that staying in will cost."""
    raises_at: float = 1.25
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
        shows_spares=1,
        raises_at=1.45,
        bluffs=0.01,
        likes_low=1.15,
        likes_high=0.9,
        likes_piggy=0.55,
    ),
    "five_chaser": Style(
        builds_low=-1.2,
        shows_wilds=1,
        shows_build=2,
        shows_spares=0,
        calls_at=0.95,
        raises_at=1.0,
        bluffs=0.1,
        likes_low=0.8,
        likes_high=1.1,
        likes_piggy=0.65,
    ),
    "piggy_hunter": Style(likes_rank=0.03, keeps_both=3, calls_at=0.95, likes_piggy=1.3),
    "spoiler": Style(builds_low=0.3, calls_at=1.2, raises_at=1.4, bluffs=0.01, spite=0.5),
    "reader": Style(reads_passes=0.6, likes_piggy=0.9),
    "caller": Style(calls_at=-math.inf, raises_at=math.inf, bluffs=0),
}
ARCHETYPES = ("low_builder", "five_chaser", "piggy_hunter", "spoiler", "reader")

STYLE = np.dtype([(name, np.float64) for name in Style._fields])


def style_records(names: Iterable[str]) -> NDArray[np.void]:
    """Styles as kernels take them."""
    return np.array([tuple(STYLES[name]) for name in names], STYLE)
