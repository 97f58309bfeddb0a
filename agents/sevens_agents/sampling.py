"""The draw of a choice from its probabilities."""

import numpy as np
from numpy.typing import ArrayLike

from sevens_env.arrays import Ints


def sample_columns(weights: ArrayLike, rng: np.random.Generator) -> Ints:
    """A column of each row, in proportion to its weight, and never one of weight 0.

    Each row takes one random number, so that common random numbers stay in step.
    """
    totals = np.cumsum(np.asarray(weights), axis=1, dtype=np.float64)
    return np.asarray((totals > rng.random((len(totals), 1)) * totals[:, -1:]).argmax(axis=1))
