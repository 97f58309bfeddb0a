"""`TableStates`: many tables as arrays, for learners and for statistics."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sevens_env.actions import NUM_ACTIONS, Action
from sevens_env.arrays import Flags, Floats, Ints, Masks, Records
from sevens_env.engine.state import Phase
from sevens_env.errors import SevensError, whole_numbers
from sevens_env.hands.values import NO_LOW
from sevens_env.observation.layout import ObservationLayout
from sevens_env.rules.options import Rules
from sevens_env.rules.records import engine_rules
from sevens_env.runtime import kernels
from sevens_env.runtime.setup import copy_tables, join_tables
from sevens_env.runtime.table_batch import step_seats


class TableStates:
    """Many tables at one moment, with all cards open: for critics and labels, never for a policy.

    `states[rows]` selects tables. Each property is a new array whose first axis is the table, and
    whose second, if any, is the seat. Cards are numbers, with -1 in an empty place.
    """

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
        if any(part.rules != parts[0].rules for part in parts):
            raise SevensError("tables under different rules cannot be joined")
        return cls(parts[0].rules, join_tables([part.records for part in parts]))

    def _column(self, *path: str) -> Ints:
        values = self.records["seats"][:, : self.rules.num_players]
        for name in path:
            values = values[name]
        return values.astype(np.int64)

    def _members(self, seat_set: str) -> Flags:
        seats = np.arange(self.rules.num_players)
        return np.asarray(self.records[seat_set][:, None] >> seats & 1, np.bool_)

    @property
    def phase(self) -> Ints:
        """Each is a `Phase`."""
        return self.records["phase"].astype(np.int64)

    @property
    def round(self) -> Ints:
        """The pass or the betting round, from 0."""
        return self.records["round"].astype(np.int64)

    @property
    def actor(self) -> Ints:
        """The seat to act, or -1 where the hand is over."""
        return self.records["actor"].astype(np.int64)

    @property
    def dealer(self) -> Ints:
        """The dealer's seat."""
        return self.records["dealer"].astype(np.int64)

    @property
    def pot(self) -> Ints:
        """All the chips staked in this hand."""
        return self.records["pot"].astype(np.int64)

    @property
    def staked(self) -> Ints:
        """The chips that each seat has put in, with its ante."""
        return self._column("staked")

    @property
    def won_high(self) -> Ints:
        """The chips that each took for high, or from a pot that was not split."""
        return self._column("won_high")

    @property
    def won_low(self) -> Ints:
        """The chips that each took for low."""
        return self._column("won_low")

    @property
    def payoffs(self) -> Ints:
        """Net chips, where the hand is over."""
        return self.won_high + self.won_low - self.staked

    @property
    def high(self) -> Ints:
        """The `Hand.value` of each seat's best high. The greater wins."""
        return self._column("hand", "high")

    @property
    def low(self) -> Ints:
        """Likewise for low. The smaller wins, and no low at all is the greatest."""
        return self._column("hand", "low")

    @property
    def has_low(self) -> Flags:
        """Whether the seat's cards make a low that counts."""
        return np.asarray(self.low != NO_LOW)

    @property
    def folded(self) -> Flags:
        """Whether each seat has folded."""
        return np.asarray(~self._members("live"))

    @property
    def going_high(self) -> Flags:
        """Whether it has declared high or both ways."""
        return self._members("going_high")

    @property
    def going_low(self) -> Flags:
        """Whether it has declared low or both ways."""
        return self._members("going_low")

    @property
    def busted(self) -> Flags:
        """Whether it went both ways and failed in the main pot."""
        return self._members("busted")

    @property
    def has_picked(self) -> Flags:
        """Whether it has picked a card in this pass or ordering."""
        return self._column("picked") != 0

    @property
    def dealt(self) -> Ints:
        """The cards that each seat was or will be dealt."""
        return self._column("deal")

    @property
    def cards(self) -> Ints:
        """Its cards, in the order in which they were dealt or will be revealed."""
        return self._column("cards")

    @property
    def sent(self) -> Ints:
        """The cards that it has passed, pass by pass."""
        return self._column("sent")

    @property
    def received(self) -> Ints:
        """The cards that were passed to it."""
        return self._column("received")

    def observe(self, seats: ArrayLike | None = None) -> tuple[Floats, Masks]:
        """The raw observation and action mask of a seat at each table: by default, the actor."""
        observations = np.empty((len(self), ObservationLayout(self.rules).size), np.float32)
        masks = np.empty((len(self), NUM_ACTIONS), np.int8)
        kernels.observe_seats(*self._for_kernels(seats), observations, masks)
        return observations, masks

    def hidden_state(self, seats: ArrayLike | None = None) -> Floats:
        """Every seat's cards and strengths, from the actor or the given seat leftward."""
        hidden = np.empty((len(self), ObservationLayout(self.rules).hidden_size), np.float32)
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

    def redeclared(
        self, seats: ArrayLike, declaration: Action, high: int | None = None
    ) -> "TableStates":
        """Finished hands, settled again as if one seat at each had declared otherwise.

        `high` replaces the value of that seat's high hand. Stacks are not put right.
        """
        records, _, which, players = (copies := self[:])._for_kernels(seats)
        has_declared = (self.going_high | self.going_low)[which, players]
        if not has_declared.all() or (self.phase != Phase.OVER).any():
            raise SevensError("only a seat that declared in a finished hand can declare again")
        records["phase"], records["actor"] = Phase.DECLARING, players
        records["to_act"], records["log_length"] = 1 << players, 0
        for side in ("high", "low"):
            records[f"going_{side}"] &= ~(1 << players)
            records["seats"][f"won_{side}"] = 0
        if high is not None:
            records["seats"]["hand"]["high"][which, players] = high
        step_seats(records, self.rules, which, players, np.full(len(which), declaration))
        return copies

    def _for_kernels(self, seats: ArrayLike | None) -> tuple[Records, Records, Ints, Ints]:
        last, players = self.rules.num_players - 1, self.actor.clip(min=0)
        if seats is not None:
            players[:] = whole_numbers("seats", seats, 0, last, players.shape)
        return self.records, engine_rules(self.rules), np.arange(len(self)), players
