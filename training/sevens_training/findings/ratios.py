"""Shares and means over seats or cards, with 95% intervals that take the deal as the sample."""

import math
from dataclasses import astuple, dataclass
from statistics import NormalDist
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sevens_training.evaluation.intervals import Moments

MIN_DEALS = 30
"""Fewer give no estimate: the interval could not be trusted."""
_Z = NormalDist().inv_cdf(0.975)


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    @property
    def margin(self) -> float:
        return max(self.value - self.low, self.high - self.value)

    def is_clear_of_zero(self, tries: int) -> bool:
        """Whether it still is, once widened for being one of several (Bonferroni)."""
        return abs(self.value) > self.margin * NormalDist().inv_cdf(1 - 0.025 / tries) / _Z


@dataclass(frozen=True)
class Ratio:
    """Exact sums over the deals that gave any chances. Each deal has a total and its chances."""

    deals: int = 0
    total: int = 0
    chances: int = 0
    total_squares: int = 0
    products: int = 0
    chance_squares: int = 0

    @classmethod
    def of(cls, values: ArrayLike, among: ArrayLike = True) -> "Ratio":
        """The mean of `values` wherever `among` holds. The first axis is the deal."""
        values, among = np.broadcast_arrays(values, among)
        return cls.of_counts(values * among, among)

    @classmethod
    def of_counts(cls, totals: NDArray[Any], chances: NDArray[Any]) -> "Ratio":
        """One sum over another. Only the first axes, the deals, need match."""
        x, y = (each.sum(tuple(range(1, each.ndim)), np.int64) for each in (totals, chances))
        return cls(*map(int, (np.count_nonzero(y), x.sum(), y.sum(), x @ x, x @ y, y @ y)))

    def __add__(self, other: "Ratio") -> "Ratio":
        return Ratio(*map(sum, zip(astuple(self), astuple(other), strict=True)))

    @property
    def mean(self) -> Estimate | None:
        """By the delta method, so that the seats of one deal may depend on each other."""
        if self.deals < MIN_DEALS:
            return None
        # Each deal's departure from the mean, times all the chances to keep it whole.
        squares = (
            self.chances**2 * self.total_squares
            - 2 * self.chances * self.total * self.products
            + self.total**2 * self.chance_squares
        )
        margin = Moments(self.deals, 0, squares).margin * self.deals / self.chances**2
        value = self.total / self.chances
        return Estimate(value, value - margin, value + margin)

    @property
    def share(self) -> Estimate | None:
        """Wilson's interval at the same spread. Unlike `mean`, it has a width at 0% and 100%."""
        if (plain := self.mean) is None:
            return None
        share, spread = plain.value, plain.value * (1 - plain.value)
        pull = plain.margin**2 / spread if spread else _Z**2 / self.deals
        middle = (share + pull / 2) / (1 + pull)
        half = math.sqrt(pull * spread + pull**2 / 4) / (1 + pull)
        return Estimate(share, min(middle - half, share), max(middle + half, share))


Tally: TypeAlias = dict[tuple[str, ...], Ratio]
"""What was counted at one kind of table. A key starts with the name of its measure."""
