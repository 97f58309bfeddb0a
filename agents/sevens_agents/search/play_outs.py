"""Plays copies of tables to the end of their hands, with common random numbers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sevens_agents.game_loop import GameLoop
from sevens_agents.policy import Policy
from sevens_env import Rules
from sevens_env.engine.dealing import mix_bits
from sevens_env.hands.card_sets import DECK
from sevens_env.runtime.kernels import Ints, Pause, Records
from sevens_env.runtime.table_batch import TableBatch

Streams = NDArray[np.uint64]


def new_streams(rng: np.random.Generator, how_many: int) -> Streams:
    return rng.integers(2**64, size=how_many, dtype=np.uint64)


class PlayOuts(GameLoop):
    """A `GameLoop` that takes over `records`, and stops each table when its hand is over.

    At tables with the same stream, a seat gets the same random numbers at the same point of the
    hand. So the difference between two copies is mostly due to what was played differently.
    """

    def __init__(
        self,
        rules: Rules,
        records: Records,
        streams: Streams,
        policies: Sequence[Policy],
        seating: Ints,
    ) -> None:
        tables = TableBatch(rules, len(records), pause=Pause.AFTER_HAND)
        tables.load(records)
        super().__init__(tables, policies, seating)
        self.records, self.streams = records, streams

    def play(self, rng: np.random.Generator, actions: Ints | None = None) -> None:
        """Play `actions`, one at each table, and then the rest of every hand."""
        for _ in self.turns(rng, actions=actions):
            pass

    def _generator(self, tables: Ints, rng: np.random.Generator) -> np.random.Generator:
        return _RowGenerator(rng, self.streams[tables] ^ self._decision_keys(tables))

    def _decision_keys(self, tables: Ints) -> Streams:
        """Tells apart all decisions of a hand, but not what the other seats did before them."""
        records, seats = self.records, self.records["seats"]
        actor, round_ = records["actor"][tables].clip(0), records["round"][tables]
        key = records["phase"][tables] << 7 | round_ << 4 | actor << 1
        key |= records["checked"][tables] >> actor & 1
        key |= seats["bets"][tables, actor, round_].astype(np.int64) << 10
        picked = seats["picked"][tables, actor] & DECK
        return mix_bits(mix_bits(key.view(np.uint64)) ^ picked.view(np.uint64))  # type: ignore[return-value]


class _RowGenerator(np.random.Generator):
    """Its `random` gives each row of a batch numbers that depend only on that row's key.

    Every other draw comes from the generator that it stands in for.
    """

    def __init__(self, rng: np.random.Generator, keys: Streams) -> None:
        super().__init__(rng.bit_generator)
        self._keys, self._drawn = keys, 0

    def random(self, size: Any = None, dtype: Any = np.float64, out: Any = None) -> Any:
        shape = () if size is None else tuple(np.atleast_1d(size))
        if shape[:1] != self._keys.shape or out is not None:
            return super().random(size, dtype, out)
        first, self._drawn = self._drawn, self._drawn + int(np.prod(shape[1:]))
        bits = mix_bits(self._keys[:, None] + np.arange(first, self._drawn, dtype=np.uint64))  # type: ignore[arg-type]
        digits = np.finfo(dtype).nmant + 1
        return ((bits >> np.uint64(64 - digits)) / 2.0**digits).astype(dtype).reshape(shape)
