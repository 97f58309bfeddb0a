"""Random streams that never overlap, so that no evaluation deal is ever trained on."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray


class Stream(IntEnum):
    EVALUATION = 0
    WEIGHTS = 1
    ROLLOUT = 2
    MINIBATCHES = 3
    EVENINGS = 4
    RULES = 5


def generator(seed: int, stream: Stream, *position: int, rank: int = 0) -> np.random.Generator:
    """The generator for one piece of work. It depends on nothing that came before.

    `rank` tells a run's processes apart. The first draws what a lone process does.
    """
    key = (stream, *position, rank) if rank else (stream, *position)
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=key))


def deal_seeds(rng: np.random.Generator, how_many: int) -> NDArray[np.uint64]:
    return rng.integers(2**64, size=how_many, dtype=np.uint64)
