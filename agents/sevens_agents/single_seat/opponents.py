"""The opponents of a batch of tables, whose field may change while episodes are in progress."""

import os
from collections.abc import Hashable
from types import SimpleNamespace
from typing import Any

import numpy as np

from sevens_agents.play.fields import POLICY_FILE, Field, FieldSpec, PolicySpec, identity
from sevens_agents.play.loop import OPEN_SEAT, GameLoop
from sevens_agents.policy import Policy
from sevens_agents.registry import BUILT_IN, load_policy
from sevens_env.arrays import Ints
from sevens_env.files import user_path
from sevens_env.runtime.table_batch import TableBatch


class Opponents:
    """A loop whose policies are those of the field, and then any that only older episodes seat.

    Attributes:
        entries: By table and seat: an index into the field that the episode was drawn from.
    """

    loop: GameLoop

    def __init__(self, tables: TableBatch, field: FieldSpec) -> None:
        self._tables, shape = tables, (len(tables.all_tables), tables.rules.num_players)
        self.entries, self._seating = np.full(shape, OPEN_SEAT), np.full(shape, OPEN_SEAT)
        self._loaded: list[tuple[PolicySpec, Hashable, Policy]] = []
        """For each policy of the loop: its entry, the version of that, and the policy."""
        self.set_field(field)

    def set_field(self, given: FieldSpec) -> None:
        """Draw from this field from now on. Only what is new or has changed is loaded."""
        field, rules = Field(given), self._tables.rules
        field.require_seats(rules.num_players)
        specs, places = field.distinct()
        known = {(identity(each[0]), each[1]): each for each in self._loaded}
        loaded = []
        for spec in specs:
            found = known.get((identity(spec), version := _version(spec)))
            loaded.append(found or (spec, version, load_policy(spec, rules)))
        self._lay_out(loaded)
        self._field, self._places, self._num_current = field, places, len(loaded)

    def seat(self, which: Ints, own: Ints, rng: np.random.Generator) -> None:
        """Draw the opponents for new episodes, around these open seats."""
        self.entries[which] = self._field.seating(rng, len(which), self.entries.shape[1], own)
        self._seating[which] = self._places[self.entries[which]]
        if len(self._loaded) > self._num_current > self._seating.max():
            self._lay_out(self._loaded[: self._num_current])

    def _lay_out(self, current: list[tuple[PolicySpec, Hashable, Policy]]) -> None:
        seated = np.unique(self._seating[self._seating != OPEN_SEAT]).tolist()
        loaded = {id(each): each for each in (*current, *(self._loaded[n] for n in seated))}
        if [*loaded] == list(map(id, self._loaded)):
            return
        places = {key: place for place, key in enumerate(loaded)}
        moves = np.array([*(places.get(id(each), OPEN_SEAT) for each in self._loaded), OPEN_SEAT])
        seating, policies = moves[self._seating], [policy for *_, policy in loaded.values()]
        self.loop = GameLoop(self._tables, policies, seating, "an opponent", every_turn=False)
        self._seating = seating
        self._loaded = [
            each if own is each[2] else (*each[:2], _with_its_states(own))
            for each, own in zip(loaded.values(), self.loop.policies, strict=True)
        ]


def _version(spec: PolicySpec) -> Hashable:
    """It changes when loading could give another policy."""
    if not isinstance(spec, str | os.PathLike) or spec in BUILT_IN:
        return None
    try:
        path = user_path(spec)
        file = (path / POLICY_FILE if path.is_dir() else path).stat()
    except (OSError, ValueError):  # `module:attribute` may name anything by now.
        return object()
    return str(path), file.st_ino, file.st_size, file.st_ctime_ns, file.st_mtime_ns


def _with_its_states(policy: Policy) -> Any:
    """A loop gave this recurrent network new states. In this form the next loop keeps them."""
    methods = "act", "locate", "end_hands", "end_episodes"
    return SimpleNamespace(**{name: getattr(policy, name) for name in methods})
