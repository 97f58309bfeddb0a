"""A 64-bit key for each observation, by which to look it up in a table."""

import numpy as np
from numpy.typing import NDArray

from sevens_env.arrays import Floats
from sevens_env.compiled.decorators import compiled, kernel
from sevens_env.engine.dealing import mix_bits


def observation_keys(observations: Floats) -> NDArray[np.uint64]:
    """Equal rows get equal keys, on every machine. Stored strategies depend on them."""
    keys = np.empty(len(observations), np.uint64)
    _write_keys(np.ascontiguousarray(observations, np.float32), keys)
    return keys


@kernel
def _write_keys(observations: Floats, keys: NDArray[np.uint64]) -> None:
    for row in range(len(keys)):
        keys[row] = observation_key(observations[row])


@compiled
def observation_key(observation: Floats) -> np.uint64:
    key = np.uint64(0)
    for place in range(len(observation)):
        bits = np.float32(observation[place]).view(np.uint32)
        key += mix_bits(np.uint64(place) << np.uint64(32) | np.uint64(bits))
    return key
