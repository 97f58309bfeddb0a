"""Shares and means over seats or cards, with 95% intervals that take the deal as the sample."""

from dataclasses import astuple, dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sevens_training.evaluation.intervals import Estimate, Moments, Z, wilson

MIN_DEALS = 30
"""With fewer deals no estimate is given, since its interval could not be trusted."""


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
        return Estimate.around(self.total / self.trials, margin)

    @property
    def share(self) -> Estimate | None:
        """Wilson's interval at the same spread. Unlike `mean`, it has a width at 0% and 100%."""
        if (plain := self.mean) is None:
            return None
        share, spread = plain.value, plain.value * (1 - plain.value)
        return wilson(share, plain.margin**2 / spread if spread else Z**2 / self.deals)


Tally: TypeAlias = dict[tuple[str, ...], Ratio]
"""The measures at one kind of table. A key starts with the name of its measure."""
