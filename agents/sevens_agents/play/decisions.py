"""What a learner gets from `Tables`, and what it may give back."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from sevens_env import SevensError, TableStates
from sevens_env.arrays import Floats, Ints, Masks
from sevens_env.runtime.common_numbers import Streams


@dataclass(frozen=True, eq=False)
class Decisions:
    """A batch of decisions, each with a copy of its table. `decisions[rows]` selects some."""

    table: Ints
    """The number of the table at which each arose."""
    states: TableStates
    """Those tables, with all cards open."""
    seating: Ints
    """Their rows of the seating."""
    streams: Streams
    """Their streams of common random numbers, or 0 for none."""
    serial: Ints
    """Tells each from every other decision at a table of that number."""

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, rows: Any) -> "Decisions":
        rows = np.atleast_1d(np.arange(len(self))[rows])
        columns: Any = self.table, self.states, self.seating, self.streams, self.serial
        return Decisions(*(column[rows] for column in columns))

    @classmethod
    def concatenate(cls, parts: Sequence["Decisions"]) -> "Decisions":
        """All the decisions of several batches."""
        if not parts:
            raise SevensError("there are no batches of decisions to join")
        columns = zip(*((p.table, p.seating, p.streams, p.serial) for p in parts), strict=True)
        table, *rest = map(np.concatenate, columns)
        return cls(table, TableStates.concatenate([part.states for part in parts]), *rest)

    @property
    def seat(self) -> Ints:
        """The seat that is to act."""
        return self.states.actor

    @property
    def observation(self) -> Floats:
        """What that seat knows, in the raw encoding."""
        return self._seen[0]

    @property
    def action_mask(self) -> Masks:
        """What it may do."""
        return self._seen[1]

    @functools.cached_property
    def _seen(self) -> tuple[Floats, Masks]:
        return self.states.observe()


class Bootstrap(NamedTuple):
    """A learner's estimates at some decisions. The first three are by decision and choice."""

    actions: Ints
    """The action that each choice stands for."""
    probabilities: Floats
    """How often the learner makes it: 0 if it is not legal."""
    values: Floats
    """The net chips that the learner expects from the whole hand, if it does."""
    trace_decay: Floats
    """By decision: λ. With 0 a play-out ends here, at the expected value."""
