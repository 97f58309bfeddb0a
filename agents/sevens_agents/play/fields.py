"""`Field`: the opponents from which seats are filled."""

import os
from collections.abc import Sequence
from typing import Any, TypeAlias, TypeVar, overload

import numpy as np

from sevens_agents.archetypes import ARCHETYPES
from sevens_agents.archetypes.styles import Style
from sevens_agents.policy import Policy
from sevens_env import SevensError
from sevens_env.arrays import Ints

PolicySpec: TypeAlias = str | os.PathLike[str] | Policy | Style
FieldSpec: TypeAlias = PolicySpec | Sequence[PolicySpec]
Entry = TypeVar("Entry", bound=PolicySpec, covariant=True)

MIXED_FIELD = "archetypes"
_MOST_ENTRIES = 10_000


class Field(Sequence[Entry]):
    """The opponents from which each seat is drawn evenly, as a sequence of entries.

    Args:
        entries: Anything that `load_policy` takes, or a list. "archetypes" stands for all five.

    >>> list(Field(["champion", "archetypes"]))[:2]
    ['champion', 'low_builder']
    """

    @overload
    def __init__(self: "Field[Policy]", entries: Sequence[Policy]) -> None: ...
    @overload
    def __init__(self: "Field[PolicySpec]", entries: FieldSpec) -> None: ...
    def __init__(self, entries: FieldSpec) -> None:
        is_one = isinstance(entries, str) or not isinstance(entries, Sequence)
        given: Any = [entries] if is_one else entries
        if not len(given):
            raise SevensError(f"the field is empty: name a policy, or {MIXED_FIELD!r}")
        if len(given) > _MOST_ENTRIES:
            raise SevensError(f"a field may list {_MOST_ENTRIES:,} policies, not {len(given):,}")
        groups: Any = (ARCHETYPES if each == MIXED_FIELD else [each] for each in given)
        self._entries: list[Entry] = [entry for group in groups for entry in group]

    def __len__(self) -> int:
        return len(self._entries)

    def __getitem__(self, index: int) -> Entry:  # type: ignore[override]
        return self._entries[index]

    def seating(self, rng: np.random.Generator, num_tables: int, num_seats: int) -> Ints:
        """By table and seat: the index of the entry that is drawn to sit there."""
        return rng.integers(len(self), size=(num_tables, num_seats))
