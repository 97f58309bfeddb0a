"""`TableStates`: many tables as arrays, for learners and for statistics."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sevens_env.actions import NUM_ACTIONS, Action
from sevens_env.arrays import Flags, Floats, Ints, Masks, Records
from sevens_env.engine.state import Phase
from sevens_env.errors import SevensError, whole_number, whole_numbers
from sevens_env.hands.values import NO_LOW
from sevens_env.observation.layout import ObservationLayout
from sevens_env.rules.options import Rules
from sevens_env.rules.records import engine_rules
from sevens_env.runtime import kernels
from sevens_env.runtime.setup import copy_tables, join_tables
from sevens_env.runtime.table_batch import step_seats

_layout_of = functools.lru_cache(maxsize=64)(ObservationLayout)
"""Making a layout checks the rules, which takes longer than observing a batch."""


def _table_field(name: str) -> Any:
    return property(lambda states: states.records[name].astype(np.int64))


def _seat_field(*path: str) -> Any:
    def read(states: "TableStates") -> Any:
        values = states.records["seats"][:, : states.rules.num_players]
        for name in path:
            values = values[name]
        return values.astype(np.int64)

    return property(read)


def _seat_set(name: str) -> Any:
    """A property with a flag for each seat, from a field that holds a bit for each."""

    def read(states: "TableStates") -> Any:
        seats = np.arange(states.rules.num_players)
        return (states.records[name][:, None] >> seats & 1).astype(np.bool_)

    return property(read)


class TableStates:
    """Many tables at one moment, with all cards open: for critics and labels, never for a policy.

    `states[rows]` selects tables. Each property is a new array whose first axis is the table, and
    whose second, if any, is the seat. Cards are numbers, with -1 in an empty place.
    """

    phase: Ints = _table_field("phase")
    """Each is a `Phase`."""
    round: Ints = _table_field("round")
    """The pass or the betting round, from 0."""
    actor: Ints = _table_field("actor")
    """The seat to act, or -1 where the hand is over."""
    dealer: Ints = _table_field("dealer")
    """The dealer's seat."""
    pot: Ints = _table_field("pot")
    """All the chips staked in this hand."""

    staked: Ints = _seat_field("staked")
    """The chips that each seat has put in, with its ante."""
    won_high: Ints = _seat_field("won_high")
    """The chips that each took for high, or from a pot that was not split."""
    won_low: Ints = _seat_field("won_low")
    """The chips that each took for low."""
    high: Ints = _seat_field("hand", "high")
    """The `Hand.value` of each seat's best high. The greater wins."""
    low: Ints = _seat_field("hand", "low")
    """Likewise for low. The smaller wins, and no low at all is the greatest."""
    dealt: Ints = _seat_field("deal")
    """The cards that each seat was or will be dealt."""
    cards: Ints = _seat_field("cards")
    """Its cards, in the order in which they were dealt or will be revealed."""
    sent: Ints = _seat_field("sent")
    """The cards that it has passed, pass by pass."""
    received: Ints = _seat_field("received")
    """The cards that were passed to it."""

    going_high: Flags = _seat_set("going_high")
    """Whether each seat has declared high or both ways."""
    going_low: Flags = _seat_set("going_low")
    """Whether it has declared low or both ways."""
    busted: Flags = _seat_set("busted")
    """Whether it went both ways and failed in the main pot."""

    _live: Flags = _seat_set("live")

    def __init__(self, rules: Rules, records: Records) -> None:
        self.rules, self.records = rules, records

    def __len__(self) -> int:
        return len(self.records)

    def __getitem__(self, rows: Any) -> "TableStates":
        which = np.atleast_1d(np.arange(len(self))[rows])
        return TableStates(self.rules, copy_tables(self.records, which))

    @classmethod
    def concatenate(cls, parts: Sequence["TableStates"]) -> "TableStates":
        """All the tables of several batches, which must have the same rules."""
        if not parts:
            raise SevensError("there are no tables to join")
        if any(part.rules != parts[0].rules for part in parts):
            raise SevensError("tables under different rules cannot be joined")
        return cls(parts[0].rules, join_tables([part.records for part in parts]))

    @property
    def payoffs(self) -> Ints:
        """Net chips, where the hand is over."""
        return self.won_high + self.won_low - self.staked

    @property
    def has_low(self) -> Flags:
        """Whether the seat's cards make a low that counts."""
        return np.asarray(self.low != NO_LOW)

    @property
    def folded(self) -> Flags:
        """Whether each seat has folded."""
        return ~self._live

    @property
    def has_picked(self) -> Flags:
        """Whether it has picked a card in this pass or ordering."""
        return np.asarray(self.records["seats"]["picked"][:, : self.rules.num_players] != 0)

    def observe(self, seats: ArrayLike | None = None) -> tuple[Floats, Masks]:
        """The raw observation and action mask of a seat at each table: by default, the actor."""
        observations = np.empty((len(self), _layout_of(self.rules).size), np.float32)
        masks = np.empty((len(self), NUM_ACTIONS), np.int8)
        kernels.observe_seats(*self._for_kernels(seats), observations, masks)
        return observations, masks

    def hidden_state(self, seats: ArrayLike | None = None) -> Floats:
        """Every seat's cards and strengths, from the actor or the given seat leftward."""
        hidden = np.empty((len(self), _layout_of(self.rules).hidden_size), np.float32)
        kernels.observe_hidden(*self._for_kernels(seats), hidden)
        return hidden

    def after(self, actions: ArrayLike, seats: ArrayLike | None = None) -> "TableStates":
        """Copies in which a seat has played an action, or a row of picks: by default, the actor.

        Where seats decide in private any may act, and it keeps the turn while it has more to do.
        """
        copies, given = self[:], whole_numbers("actions", actions, 0, NUM_ACTIONS - 1)
        if given.shape[:1] != (len(self),) or given.ndim > 2:
            raise SevensError(f"{len(self)} tables need as many actions, not {given.shape}")
        records, _, which, players = copies._for_kernels(seats)
        for column in np.atleast_2d(given.T):
            step_seats(records, self.rules, which, players, column)
        return copies

    def with_turn(self, seats: ArrayLike) -> "TableStates":
        """Copies in which a seat goes next, wherever it has yet to decide in private."""
        copies = self[:]
        records, rules, which, players = copies._for_kernels(seats)
        kernels.give_turns(records, rules, which, 1 << players, np.empty(len(which), np.bool_))
        return copies

    def redeclared(
        self, seats: ArrayLike, declaration: Action, high: int | None = None
    ) -> "TableStates":
        """Finished hands, settled again as if one seat at each had declared otherwise.

        `high` replaces the value of that seat's high hand. Stacks are not put right.
        """
        copies, action = self[:], whole_number("declaration", declaration, Action.LOW, Action.BOTH)
        records, _, which, players = copies._for_kernels(seats)
        has_declared = (self.going_high | self.going_low)[which, players]
        if not has_declared.all() or (self.phase != Phase.OVER).any():
            raise SevensError("only a seat that declared in a finished hand can declare again")
        records["phase"], records["actor"] = Phase.DECLARING, players
        records["to_act"], records["log_length"] = 1 << players, 0
        for side in ("high", "low"):
            records[f"going_{side}"] &= ~(1 << players)
            records["seats"][f"won_{side}"] = 0
        if high is not None:
            high = whole_number("high", high, 0, np.iinfo(np.int32).max)
            records["seats"]["hand"]["high"][which, players] = high
        step_seats(records, self.rules, which, players, np.full(len(which), action))
        return copies

    def _for_kernels(self, seats: ArrayLike | None) -> tuple[Records, Records, Ints, Ints]:
        last, players = self.rules.num_players - 1, np.maximum(self.actor, 0)
        if seats is not None:
            players[:] = whole_numbers("seats", seats, 0, last, players.shape)
        return self.records, engine_rules(self.rules), np.arange(len(self)), players
