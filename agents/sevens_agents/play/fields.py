"""`Field`: the opponents from which seats are filled."""

import copy
import itertools
import math
import numbers
import os
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypeAlias, TypeVar, get_args, overload

import numpy as np
from numpy.typing import ArrayLike

from sevens_agents.archetypes import ARCHETYPES
from sevens_agents.archetypes.styles import Style
from sevens_agents.play.loop import OPEN_SEAT
from sevens_agents.policy import BuiltIn, Policy
from sevens_env import SevensError
from sevens_env.arrays import Ints
from sevens_env.errors import brief, one_of, whole_numbers

PolicySpec: TypeAlias = str | os.PathLike[str] | Policy | Style
FieldSpec: TypeAlias = PolicySpec | Sequence[PolicySpec] | Mapping[Any, float]
Draw: TypeAlias = Literal["seat", "table", "order"]
Entry = TypeVar("Entry", bound=PolicySpec, covariant=True)
Other = TypeVar("Other", bound=PolicySpec)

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
    """The opponents that fill the other seats, as a sequence of entries. It never changes.

    Args:
        entries: Anything that `load_policy` takes, a list of such, a dict of their weights, or
            another field. "archetypes" stands for five entries, which share any weight it has.
        weights: One for each of a list's entries. They need not sum to 1, and some may be 0.
        draw: "seat", the default, draws an entry for each seat, and "table" one for a whole table.
            "order" draws nothing: there is an entry for each other seat, starting on your left.

    Attributes:
        weights: By entry.
        shares: The same, divided by their sum.
        draw: As given.

    >>> list(Field(["champion", "archetypes"]))[:2]
    ['champion', 'low_builder']
    >>> Field({"champion": 3, "reader": 1}, draw="table").shares
    (0.75, 0.25)
    """

    @overload
    def __init__(
        self: "Field[Policy]",
        entries: Sequence[Policy],
        weights: Iterable[float] | None = None,
        *,
        draw: Draw | None = None,
    ) -> None: ...
    @overload
    def __init__(
        self: "Field[PolicySpec]",
        entries: FieldSpec,
        weights: Iterable[float] | None = None,
        *,
        draw: Draw | None = None,
    ) -> None: ...
    def __init__(self, entries: Any, weights: Any = None, *, draw: Draw | None = None) -> None:
        self._names: Sequence[str] = ()
        if isinstance(entries, Field):
            self._names, draw = entries._names, entries.draw if draw is None else draw
            weights = entries.weights if weights is None else weights
        elif isinstance(entries, Mapping):
            if weights is not None:
                raise SevensError("give the weights either in the dict or as weights, not both")
            weights = entries.values()
        elif isinstance(entries, str) or not isinstance(entries, Sequence):
            entries = [entries]
        if not len(entries):
            raise SevensError(f"the field is empty: name a policy, or {MIXED_FIELD!r}")
        if len(entries) > _MOST_ENTRIES:
            raise SevensError(f"a field may list {_MOST_ENTRIES:,} policies, not {len(entries):,}")
        groups: Any = [ARCHETYPES if means_built_in(e, [MIXED_FIELD]) else [e] for e in entries]
        self._entries: list[Entry] = [entry for group in groups for entry in group]
        self._names = self._names or list(map(_name, self._entries))
        self.weights: tuple[float, ...] = (1.0,) * len(self)
        if weights is not None:
            weighted = zip(groups, _checked_weights(weights, list(entries)), strict=True)
            self.weights = tuple(weight / len(group) for group, weight in weighted for _ in group)
        if not any(self.weights):
            raise SevensError("every weight of the field is 0, so nobody can be drawn")
        totals = np.cumsum(self.weights)
        self.shares = tuple(weight / float(totals[-1]) for weight in self.weights)
        self._bounds = None if len(set(self.weights)) == 1 else totals / totals[-1]
        self.draw: Draw = one_of("draw", "seat" if draw is None else draw, get_args(Draw))
        if self.draw == "order" and self._bounds is not None:
            raise SevensError('draw="order" seats every entry, so they can have no weights')

    def __len__(self) -> int:
        return len(self._entries)

    def __getitem__(self, index: int) -> Entry:  # type: ignore[override]
        return self._entries[index]

    def __iter__(self) -> Iterator[Entry]:
        return iter(self._entries)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Field) and self._parts() == other._parts()

    def __hash__(self) -> int:
        return hash(self._parts())

    def __repr__(self) -> str:
        return "Field({!r}, {!r}, draw={!r})".format(*self._parts())

    def _parts(self) -> tuple[tuple[Entry, ...], tuple[float, ...], str]:
        return tuple(self), self.weights, self.draw

    @property
    def names(self) -> tuple[str, ...]:
        """By entry: what scores and metrics call it. Repeats share a name, and no others do.

        An object has the name that it was loaded by, or else that of its class.
        """
        found: dict[tuple[str, int], str] = {}
        counts = Counter[str]()
        for name, place in (keys := [*zip(self._names, self.distinct()[1].tolist(), strict=False)]):
            if (name, place) not in found:
                counts[name] += 1
                found[name, place] = name if counts[name] == 1 else f"{name} #{counts[name]}"
        return tuple(found[key] for key in keys)

    def distinct(self) -> tuple[list[Entry], Ints]:
        """The entries without repeats, and `places`: `places[seating]` is a seating of those."""
        keys, found = list(map(identity, self)), dict[Hashable, Entry]()
        for key, entry in zip(keys, self, strict=True):
            if key not in found or not isinstance(entry, BuiltIn):  # A typed name may be a folder.
                found[key] = entry
        places = {key: place for place, key in enumerate(found)}
        return [*found.values()], np.array([*map(places.get, keys), OPEN_SEAT])

    def map(self, function: Callable[[Entry], Other]) -> "Field[Other]":
        """The same field of `function(entry)`, which is called once for all repeats of an entry."""
        entries, places = self.distinct()
        results = [function(entry) for entry in entries]
        mapped: Any = copy.copy(self)
        mapped._entries = [results[place] for place in places[:-1]]
        pairs = zip(mapped._entries, self._names, strict=True)
        mapped._names = [str(new) if isinstance(new, str) else name for new, name in pairs]
        return mapped  # type: ignore[no-any-return]

    def require_seats(self, num_seats: int) -> None:
        """Refuse an order that does not fill all the other seats of such a table."""
        if self.draw == "order" and len(self) != num_seats - 1:
            raise SevensError(
                f"a seating in order has one entry for each other seat, so at {num_seats} seats "
                f"its length must be {num_seats - 1}, not {len(self)}"
            )

    def seating(
        self,
        rng: np.random.Generator,
        num_tables: int,
        num_seats: int,
        own: ArrayLike | None = None,
    ) -> Ints:
        """By table and seat: the index of the entry that sits there.

        `own` is your seat, or yours at each table. It gets `OPEN_SEAT`. An order needs it.
        """
        self.require_seats(num_seats)
        if own is not None:
            own = whole_numbers("own", own, 0, num_seats - 1, (num_tables,))
        if self.draw != "order":
            shape = num_tables, num_seats if self.draw == "seat" else 1
            if self._bounds is None:
                seating = rng.integers(len(self), size=shape)
            else:
                seating = self._bounds.searchsorted(rng.random(shape), "right")
            seating = seating.repeat(num_seats // shape[1], axis=1)
        elif own is None:
            raise SevensError("a seating in order starts on your left, so it needs your own seat")
        else:
            seating = (np.arange(num_seats) - own[:, None] - 1) % num_seats
        if own is not None:
            seating[np.arange(num_tables), own] = OPEN_SEAT
        return seating


def _checked_weights(weights: Any, entries: list[PolicySpec]) -> list[float]:
    is_list = np.iterable(weights) and not isinstance(weights, str | Mapping | set | frozenset)
    given = [*itertools.islice(weights, len(entries) + 1)] if is_list else []
    if len(given) != len(entries):
        raise SevensError(
            f"{len(entries)} entries need as many weights, in a list, not {brief(weights)}"
        )
    for entry, weight in zip(entries, given, strict=True):
        is_number = isinstance(weight, numbers.Real) and not isinstance(weight, bool)
        if not (is_number and 0 <= weight < math.inf and int(weight) < 10**300):
            raise SevensError(
                f"the weight of {_name(entry)} must be a finite number that is not negative, "
                f"not {brief(weight)}"
            )
    return list(map(float, given))


def identity(entry: object) -> Hashable:
    """What is equal for the repeats of an entry."""
    return entry if isinstance(entry, str | Path | Style) else id(entry)


def _name(entry: object) -> str:
    return str(os.fspath(entry)) if isinstance(entry, str | os.PathLike) else type(entry).__name__
