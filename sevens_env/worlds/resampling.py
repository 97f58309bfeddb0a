"""Importance resampling, for hidden cards that must meet several conditions at once."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from sevens_env.arrays import Ints
from sevens_env.errors import SevensError

NO_WORLD = "no legal hand leads to this view"
_FEWEST_PROPOSALS = 1000
_MOST_ROUNDS = 100


def resampled(
    propose: Callable[[int], tuple[Ints, NDArray[np.float64]]], n: int, rng: np.random.Generator
) -> Ints:
    """`n` rows, drawn by weight from those of `propose(how_many)`. A dead end has weight 0."""
    for _ in range(_MOST_ROUNDS):
        rows, weights = propose(max(n, _FEWEST_PROPOSALS))
        if weights.any():
            # Evenly spaced draws repeat no row where the weights are equal.
            totals = weights.cumsum()
            marks = (rng.permutation(n) + rng.random()) * (totals[-1] / n)
            chosen = totals.searchsorted(marks, "right")
            return np.asarray(rows[np.minimum(chosen, np.flatnonzero(weights)[-1])])
    raise SevensError(NO_WORLD)
