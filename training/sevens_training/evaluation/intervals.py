"""Means with 95% intervals, from sums that take no more memory as samples grow."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

_Z = 1.959964
_STUDENT_T = {1: 12.706, 2: 4.303, 3: 3.182, 4: 2.776}


@dataclass(frozen=True)
class Moments:
    """Sums over whole-number samples. They are exact, so the order of adding does not matter."""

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
        return _student_t(max(self.count - 1, 1)) * math.sqrt(self.variance / self.count)


def _student_t(freedom: int) -> float:
    """The 97.5% point of Student's t: tabulated where Fisher's expansion is poor."""
    terms = ((_Z**3 + _Z) / 4, (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / 96)
    return _STUDENT_T.get(freedom, _Z + terms[0] / freedom + terms[1] / freedom**2)
