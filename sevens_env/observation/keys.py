"""A 64-bit key for each observation, by which to look it up in a table."""

import numpy as np
from numpy.typing import NDArray

from sevens_env.arrays import Floats
from sevens_env.compiled.decorators import kernel
from sevens_env.engine.dealing import mix_bits


def observation_keys(observations: Floats) -> NDArray[np.uint64]:
    """Equal rows get equal keys, on every machine. Stored strategies depend on them."""
    keys = np.empty(len(observations), np.uint64)
    _sum_hashes(np.ascontiguousarray(observations, np.float32).view(np.uint32), keys)
    return keys


@kernel
def _sum_hashes(rows: NDArray[np.uint32], keys: NDArray[np.uint64]) -> None:
    for row in range(len(rows)):
        key = np.uint64(0)
        for place in range(rows.shape[1]):
            key += mix_bits(np.uint64(place) << np.uint64(32) | np.uint64(rows[row, place]))
        keys[row] = key
