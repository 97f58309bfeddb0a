"""The parameters of `equity` for each game: its opponent model, bet thresholds and samples."""

from typing import NamedTuple

import numpy as np


class Assumptions(NamedTuple):
    """The parameters of the opponent model and of betting."""

    # A sampled hand's weight is its percentile to the power k, as if it were the best of k + 1.
    per_card_passed: float = 0.4
    """What each card that a rival passed adds to k, among hands with as many wilds and aces."""
    per_call: float = 1.0
    """What each round in which it paid adds to k, among all hands."""
    per_wager: float = 2.0
    """What each of its bets and raises adds."""
    decay: float = 0.8
    """The factor by which those two shrink with each round."""
    off_side_rate: float = 0.1
    """How often a rival that is free to choose declares its weaker side."""
    # Betting.
    folds_under: float = 0.75
    """A rival who owes chips folds a hand under this percentile."""
    bets_a_round: float = 1.0
    """The bets that it expects in each round to come."""
    company: float = 0.5
    """One rival will pay those; it expects this share of the others to."""
    chases: float = 0.6
    """The share of them that it expects to pay itself when it is going to lose."""
    bets_at: float = 0.65
    """The chips that it wants back for each chip of a bet: under 1, since rivals may fold."""
    raises_at: float = 0.9
    """The same for a raise."""
    bluffs: float = 0.2
    """How often it bets into a lone rival, whatever it holds."""
    samples: float = 40
    """The hands that it samples for each seat at a full table."""


ASSUMPTIONS = np.dtype([(name, np.float64) for name in Assumptions._fields])

BY_GAME = {
    "passing": Assumptions(
        folds_under=0.35, company=0.7, chases=0.8, bets_at=0.75, raises_at=0.95, samples=24
    ),
    "stud8": Assumptions(),
    "spit": Assumptions(per_call=0.4, per_wager=1.2, folds_under=0.6, bets_at=0.8, raises_at=1.0),
    "makes_it": Assumptions(per_call=0.7, per_wager=1.8, samples=36),
    "stud": Assumptions(),
}
BY_GAME["mini"] = BY_GAME["passing"]
