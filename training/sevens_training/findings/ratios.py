"""Shares and means over seats or cards, with 95% intervals that take the deal as the sample."""

import math
from dataclasses import astuple, dataclass
from statistics import NormalDist
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sevens_training.evaluation.intervals import Moments

MIN_DEALS = 30
"""With fewer deals no estimate is given, since its interval could not be trusted."""
_Z = NormalDist().inv_cdf(0.975)


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    @property
    def margin(self) -> float:
        return max(self.value - self.low, self.high - self.value)

    def is_clear_of_zero(self, comparisons: int) -> bool:
        """Whether the interval excludes zero after a Bonferroni correction."""
        return abs(self.value) > self.margin * NormalDist().inv_cdf(1 - 0.025 / comparisons) / _Z


@dataclass(frozen=True)
class Ratio:
    """Exact sums for a ratio estimator: each deal adds a total and a number of trials."""

    deals: int = 0
    total: int = 0
    trials: int = 0
    total_squares: int = 0
    products: int = 0
    trial_squares: int = 0

    @classmethod
    def of(cls, values: ArrayLike, among: ArrayLike = True) -> "Ratio":
        """The mean of `values` wherever `among` holds. The first axis is the deal."""
        values, among = np.broadcast_arrays(values, among)
        return cls.of_counts(values * among, among)

    @classmethod
    def of_counts(cls, totals: NDArray[Any], trials: NDArray[Any]) -> "Ratio":
        """One sum over another. Only the first axes, the deals, need match."""
        x, y = (each.sum(tuple(range(1, each.ndim)), np.int64) for each in (totals, trials))
        return cls(*map(int, (np.count_nonzero(y), x.sum(), y.sum(), x @ x, x @ y, y @ y)))

    def __add__(self, other: "Ratio") -> "Ratio":
        return Ratio(*map(sum, zip(astuple(self), astuple(other), strict=True)))

    @property
    def mean(self) -> Estimate | None:
        """By the delta method, so that the seats of one deal may depend on each other."""
        if self.deals < MIN_DEALS:
            return None
        # Each deal's departure from the mean, times all the trials to keep it whole.
        squares = (
            self.trials**2 * self.total_squares
            - 2 * self.trials * self.total * self.products
            + self.total**2 * self.trial_squares
        )
        margin = Moments(self.deals, 0, squares).margin * self.deals / self.trials**2
        value = self.total / self.trials
        return Estimate(value, value - margin, value + margin)

    @property
    def share(self) -> Estimate | None:
        """Wilson's interval at the same spread. Unlike `mean`, it has a width at 0% and 100%."""
        if (plain := self.mean) is None:
            return None
        share, spread = plain.value, plain.value * (1 - plain.value)
        shrinkage = plain.margin**2 / spread if spread else _Z**2 / self.deals
        middle = (share + shrinkage / 2) / (1 + shrinkage)
        half = math.sqrt(shrinkage * spread + shrinkage**2 / 4) / (1 + shrinkage)
        return Estimate(share, min(middle - half, share), max(middle + half, share))


Tally: TypeAlias = dict[tuple[str, ...], Ratio]
"""The measures at one kind of table. A key starts with the name of its measure."""
