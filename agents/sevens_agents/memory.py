"""A state for each seat of each table, for a `PolicyWithMemory`."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from sevens_env import SevensError
from sevens_env.arrays import Ints
from sevens_env.errors import whole_numbers
from sevens_env.rules.structure import MAX_SEATS

Places = tuple[Ints, Ints]
"""A table and a seat for each row of a batch."""
_MOST_TABLES = 10**7


class SeatMemory:
    """`states[table, seat]`, for every table that has been named. Each starts as zeros."""

    def __init__(self, state: DTypeLike) -> None:
        self.states: NDArray[Any] = np.zeros((0, MAX_SEATS), state)
        self._places: Places | None = None

    def locate(self, tables: Ints, seats: Ints) -> None:
        tables = whole_numbers("tables", tables, 0, _MOST_TABLES)
        self._places = tables, whole_numbers("seats", seats, 0, MAX_SEATS - 1, tables.shape)
        if (more := int(tables.max(initial=-1)) + 1 - len(self.states)) > 0:
            blank = np.zeros((more, *self.states.shape[1:]), self.states.dtype)
            self.states = np.concatenate([self.states, blank])

    def take_places(self, rows: int) -> Places:
        """Those of the last `locate`, which serves for one batch."""
        places, self._places = self._places, None
        if places is None or places[0].shape != (rows,):
            raise SevensError(
                "this policy remembers what each seat has seen: before each batch call "
                "locate(tables, seats), with a table and a seat for each row, and when episodes "
                "end call end_episodes(tables)"
            )
        return places

    def forget(self, tables: Ints) -> None:
        ended = np.asarray(tables, np.int64)
        self.states[ended[ended < len(self.states)]] = 0
