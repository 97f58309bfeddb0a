"""`Field`: the opponents from which seats are filled."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, overload

import numpy as np

from sevens_agents.archetypes import ARCHETYPES
from sevens_agents.archetypes.styles import Style
from sevens_agents.policy import BuiltIn, Policy
from sevens_env import SevensError
from sevens_env.arrays import Ints

PolicySpec: TypeAlias = str | os.PathLike[str] | Policy | Style
FieldSpec: TypeAlias = PolicySpec | Sequence[PolicySpec]
Entry = TypeVar("Entry", bound=PolicySpec, covariant=True)

MIXED_FIELD: str = BuiltIn("archetypes")
"""The name of the field of all five archetypes."""
POLICY_FILE = "policy.safetensors"
"""Where a run folder has its policy."""
_MOST_ENTRIES = 10_000


def means_built_in(policy: object, names: Sequence[str]) -> bool:
    """Whether it is one of these names. One that a run folder here has too is refused."""
    if not isinstance(policy, str) or policy not in names:
        return False
    if not isinstance(policy, BuiltIn) and (
        Path(policy, POLICY_FILE).exists() or Path(policy).is_file()
    ):
        raise SevensError(
            f"{policy!r} is both a built-in name and a path here: write ./{policy} for yours, "
            "or rename yours to get the built-in one"
        )
    return True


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
        groups: Any = (
            ARCHETYPES if means_built_in(each, [MIXED_FIELD]) else [each] for each in given
        )
        self._entries: list[Entry] = [entry for group in groups for entry in group]

    def __len__(self) -> int:
        return len(self._entries)

    def __getitem__(self, index: int) -> Entry:  # type: ignore[override]
        return self._entries[index]

    def seating(self, rng: np.random.Generator, num_tables: int, num_seats: int) -> Ints:
        """By table and seat: the index of the entry that is drawn to sit there."""
        return rng.integers(len(self), size=(num_tables, num_seats))
