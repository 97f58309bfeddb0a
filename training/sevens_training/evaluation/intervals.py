"""Means and shares with 95% intervals."""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

Z = 1.959964
_STUDENT_T = {1: 12.706, 2: 4.303, 3: 3.182, 4: 2.776}


class Estimate(NamedTuple):
    """A value, and the ends of its 95% interval."""

    value: float
    low: float
    high: float

    @classmethod
    def around(cls, value: float, margin: float) -> "Estimate":
        return cls(value, value - margin, value + margin)

    @property
    def ci95(self) -> tuple[float, float]:
        return self.low, self.high

    @property
    def margin(self) -> float:
        return max(self.value - self.low, self.high - self.value)

    def clipped(self, least: float, most: float) -> "Estimate":
        """Within what is possible, since one sample alone has an endless interval."""
        return Estimate(
            self.value, max(self.low, min(least, self.value)), min(self.high, max(most, self.value))
        )

    def widened(self, comparisons: int) -> "Estimate":
        """So that so many intervals hold together 95% of the time (Bonferroni)."""
        factor = NormalDist().inv_cdf(1 - 0.025 / comparisons) / Z
        return Estimate(
            self.value, *(self.value + factor * (end - self.value) for end in self.ci95)
        )


@dataclass(frozen=True)
class Moments:
    """Exact sums over whole-number samples, which may be added in any order."""

    count: int = 0
    total: int = 0
    squares: int = 0

    @classmethod
    def of(cls, samples: ArrayLike) -> "Moments":
        values = np.ravel(samples).tolist()
        return cls(len(values), sum(values), sum(value * value for value in values))

    def __add__(self, other: "Moments") -> "Moments":
        return Moments(
            self.count + other.count, self.total + other.total, self.squares + other.squares
        )

    @property
    def mean(self) -> float:
        return self.total / self.count

    @property
    def variance(self) -> float:
        """The sample variance, or infinity if there is only one sample."""
        if self.count < 2:
            return math.inf
        return (self.count * self.squares - self.total**2) / (self.count * (self.count - 1))

    @property
    def margin(self) -> float:
        """Half the width of the mean's 95% interval."""
        return student_t(self.count - 1) * math.sqrt(self.variance / self.count)

    def estimate(self, per: int = 1) -> Estimate:
        """The mean with its interval, where each sample is a sum of `per` things."""
        return Estimate.around(self.mean / per, self.margin / per)


def mean_of(samples: ArrayLike) -> Estimate:
    """Student's interval for independent samples."""
    values = np.ravel(samples)
    spread = float(values.std(ddof=1)) if len(values) > 1 else math.inf
    margin = student_t(len(values) - 1) * spread / math.sqrt(len(values))
    return Estimate.around(float(values.mean()), margin)


def share_of(outcomes: ArrayLike) -> Estimate:
    """The share of independent trials that are true."""
    return wilson(float(np.ravel(outcomes).mean()), Z**2 / np.size(outcomes))


def wilson(share: float, shrinkage: float) -> Estimate:
    """Wilson's interval, which has a width even at 0% and 100%. `shrinkage` is z² / trials."""
    middle = (share + shrinkage / 2) / (1 + shrinkage)
    half = math.sqrt(shrinkage * share * (1 - share) + shrinkage**2 / 4) / (1 + shrinkage)
    return Estimate(share, min(middle - half, share), max(middle + half, share)).clipped(0, 1)


def student_t(freedom: float) -> float:
    """The 97.5% point of Student's t: tabulated where Fisher's expansion is poor."""
    if (freedom := max(freedom, 1)) < len(_STUDENT_T) + 1 and freedom % 1:
        below = int(freedom)  # Its logarithm is nearly linear in 1 / freedom.
        way = (below + 1) * (1 - below / freedom)
        return float(student_t(below) ** (1 - way) * student_t(below + 1) ** way)
    terms = ((Z**3 + Z) / 4, (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96)
    return _STUDENT_T.get(int(freedom), Z + terms[0] / freedom + terms[1] / freedom**2)
