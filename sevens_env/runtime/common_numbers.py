"""Common random numbers: copies of a table draw the same numbers at the same decision.

The difference between two copies is then mostly due to what was played differently.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sevens_env.arrays import Ints, Records
from sevens_env.compiled.decorators import Record, compiled, kernel
from sevens_env.engine.dealing import mix_bits

_HANDS_APART = np.uint64(0x9E3779B97F4A7C15)

Streams = NDArray[np.uint64]
"""A number for each table. Tables with the same one share their random numbers."""
NO_STREAMS: Streams = np.zeros(0, np.uint64)


def random_seeds(rng: np.random.Generator, how_many: int) -> Streams:
    return rng.integers(2**64, size=how_many, dtype=np.uint64)


@compiled
def _decision_key(table: Record, stream: np.uint64) -> np.uint64:
    """A key that differs between the decisions of a match, and ignores what other seats did."""
    stream += np.uint64(table["hand_number"]) * _HANDS_APART
    actor, round_ = max(table["actor"], 0), table["round"]
    seat = table["seats"][actor]
    key = int(seat["bets"][round_]) << 10 | table["phase"] << 7 | round_ << 4 | actor << 1
    key |= table["checked"] >> actor & 1
    return stream ^ mix_bits(mix_bits(np.uint64(key)) ^ np.uint64(seat["picked"]))


@compiled
def common_fraction(table: Record, stream: np.uint64) -> float:
    """The first float32 that `CommonGenerator.random` gives for this table."""
    return float(mix_bits(_decision_key(table, stream)) >> np.uint64(40)) / (1 << 24)


@kernel
def _decision_keys(tables: Records, streams: Streams, which: Ints, keys: Streams) -> None:
    for row in range(len(which)):
        keys[row] = _decision_key(tables[which[row]], streams[which[row]])


class CommonGenerator(np.random.Generator):
    """For a batch with a row for each table in `which`, `random` gives common random numbers.

    Every other draw comes from `rng`.
    """

    def __init__(
        self, rng: np.random.Generator, tables: Records, streams: Streams, which: Ints
    ) -> None:
        super().__init__(rng.bit_generator)
        self._keys, self._drawn = np.empty(len(which), np.uint64), 0
        _decision_keys(tables, streams, which, self._keys)

    def random(self, size: Any = None, dtype: Any = np.float64, out: Any = None) -> Any:
        shape = () if size is None else tuple(np.atleast_1d(size))
        if shape[:1] != self._keys.shape or out is not None:
            return super().random(size, dtype, out)
        first, self._drawn = self._drawn, self._drawn + int(np.prod(shape[1:]))
        bits = mix_bits(self._keys[:, None] + np.arange(first, self._drawn, dtype=np.uint64))  # type: ignore[arg-type]
        digits = np.finfo(dtype).nmant + 1
        return ((bits >> np.uint64(64 - digits)) / 2.0**digits).astype(dtype).reshape(shape)
