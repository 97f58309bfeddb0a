"""A batch of tables where the caller plays one seat and policies play the others.

Every single-seat environment is a view of this.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sevens_agents.play.fields import MIXED_FIELD, FieldSpec
from sevens_agents.single_seat.opponents import Opponents
from sevens_env import ObservationLayout, Rules, TableView, game_rules
from sevens_env.actions import FOLD, NUM_ACTIONS, WAIT
from sevens_env.arrays import Floats, Ints, Records
from sevens_env.errors import MAX_SEED, SevensError, scale_factor, whole_number
from sevens_env.observation.features import Encoder
from sevens_env.runtime.illegal_actions import IllegalActionRule
from sevens_env.runtime.kernels import Pause
from sevens_env.runtime.locks import TurnLock
from sevens_env.runtime.setup import apply_setup, fresh_tables, reseed, spawn_seeds
from sevens_env.runtime.table_batch import TableBatch, action_array
from sevens_env.views.table_view import table_view

_SMALL_ARRAYS = 1000
"""Bytes for each table: its seating, and the masks and flags in infos."""


class OpenSeats:
    """The opponents play until each table's open seat must act or its episode ends.

    An episode that ends before the seat's first turn still takes one step, in which only waiting
    is legal, and that step pays the reward. The public arrays have a row for each table, and are
    overwritten in place. Callers hold `lock` through a reset or a step. `extra_bytes` is the memory
    that they need for each table. The other arguments are those of `SingleSeatEnv`.
    """

    def __init__(
        self,
        game: str | Rules,
        num_tables: int,
        extra_bytes: int,
        /,
        opponents: FieldSpec = MIXED_FIELD,
        seat: int | None = None,
        on_illegal: str = "raise",
        reward_scale: float = 1.0,
        observation: str = "raw",
        no_fold_steps: int = 0,
        threads: int = 1,
        **options: object,
    ) -> None:
        self.rules = rules = game_rules(game, **options)
        self.lock = TurnLock()
        self._fixed_seat = (
            None if seat is None else whole_number("seat", seat, 0, rules.num_players - 1)
        )
        self._illegal_rule = IllegalActionRule(on_illegal)
        self._reward_scale = scale_factor("reward_scale", reward_scale)
        self._no_fold_steps = whole_number("no_fold_steps", no_fold_steps, 0)
        self._encoder = Encoder(rules, observation)
        self.layout = self._encoder.layout
        # Raw: the open seat's row, and two copies for the opponents. Encoded: the last step's
        # observation and final observation, which the user still holds, and this step's.
        floats = 3 * ObservationLayout(rules).size + 4 * self.layout.size
        self._tables = TableBatch(
            rules,
            num_tables,
            pause=Pause.AFTER_EPISODE,
            threads=threads,
            extra_bytes=4 * floats + _SMALL_ARRAYS + extra_bytes,
        )
        self._opponents = Opponents(self._tables, opponents)
        self.opponents = self._opponents.entries

        self._raw = np.zeros((num_tables, self._tables.layout.size), np.float32)
        self.action_mask = np.zeros((num_tables, NUM_ACTIONS), np.int8)
        self.seat = np.zeros(num_tables, np.int64)
        self.illegal = np.zeros(num_tables, np.int64)
        """1 where the last action was replaced."""
        self.terminated = np.zeros(num_tables, np.bool_)
        """Where a step has reported the end of the episode."""

        # Where the episode is over, whether or not a step has reported it yet.
        self._has_ended = np.zeros(num_tables, np.bool_)
        self._unpaid = np.zeros(num_tables)
        self._is_playable = False
        self._last_rng: np.random.Generator | None = None

    def prepare(
        self, seeds: Sequence[int | None], setups: Sequence[Mapping[str, Any] | None]
    ) -> Records:
        """Check a seed and a set-up for each table, and change nothing. `reset` takes the result.

        Where a seed is None, the deals go on from the last seed given.
        """
        for name, values in (("seeds", seeds), ("options", setups)):
            if len(values) != len(self.seat):
                raise SevensError(f"{len(self.seat)} tables need as many {name}, not {len(values)}")
        played = self._tables.records
        deal_seeds = played["deal_seeds"].copy() if len(played) else spawn_seeds(None, len(seeds))
        for table, seed in enumerate(seeds):
            if seed is not None:
                deal_seeds[table] = whole_number("seed", seed, 0, MAX_SEED)
        records = fresh_tables(self.rules, deal_seeds)
        for record, setup in zip(records, setups, strict=True):
            if setup is not None and not (isinstance(setup, dict) and not setup):
                apply_setup(record, self.rules, setup)
        return records

    def reset(self, records: Records, rng: np.random.Generator, is_seeded: bool) -> None:
        """Start an episode at every table.

        If no seed was given and `rng` is new, as when a user sets `np_random`, it seeds the deals.
        """
        all_tables = self._tables.all_tables
        if not is_seeded and rng is not self._last_rng:
            reseed(records, rng.integers(MAX_SEED, size=len(records), dtype=np.uint64))
        self._last_rng = rng
        if len(self._tables.records):
            self._opponents.loop.end_episodes(all_tables[~self._has_ended])
        self._tables.load(records)
        self._start(all_tables, rng)

    def reset_some(self, records: Records, rng: np.random.Generator, which: Ints) -> None:
        """Start an episode at these tables, and leave the others as they are."""
        self.require_reset()
        self._opponents.loop.end_episodes(which[~self._has_ended[which]])
        self._tables.replace(which, records)
        self._start(which, rng)

    def restart(self, rng: np.random.Generator) -> None:
        """Start the next episode wherever one has terminated."""
        self._start(np.flatnonzero(self.terminated), rng)

    def step(self, actions: Any, rng: np.random.Generator) -> NDArray[np.float64]:
        """Play an action at every open seat, and return the rewards.

        A table that had terminated ignores its action, starts its next episode and pays nothing.
        """
        self.require_reset()
        restarts, given = self.terminated.copy(), action_array(actions, len(self.seat), "the agent")
        given = np.where(restarts & (given >= 0) & (given <= WAIT), WAIT, given)
        all_tables = self._tables.all_tables
        checked, replaced = self._tables.checked(all_tables, given, self._illegal_rule, "the agent")
        self.illegal[:] = 0
        self.illegal[replaced] = 1
        self._no_fold_steps -= len(all_tables)
        self._take_seats(np.flatnonzero(restarts), rng)
        playing = np.flatnonzero(~self._has_ended)
        self._play(playing, checked[playing], rng)

        paid = np.where(restarts, 0.0, self._unpaid)
        self._unpaid -= paid
        self.terminated[:] = self._has_ended & ~restarts
        return paid * self._reward_scale

    def set_opponents(self, opponents: FieldSpec) -> None:
        with self.lock:
            self._opponents.set_field(opponents)

    def observe(self, which: Ints | slice = slice(None)) -> Floats:
        """What the open seats know, as a new array."""
        return self._encoder.encode(self._raw[which], self.action_mask[which])

    def info(self, table: int) -> dict[str, Any]:
        return {
            "action_mask": self.action_mask[table].copy(),
            "illegal": int(self.illegal[table]),
            "seat": int(self.seat[table]),
            "opponents": self.opponents[table].copy(),
        }

    def action_masks(self) -> NDArray[np.bool_]:
        with self.lock:
            self.require_reset()
            return self.action_mask.astype(np.bool_)

    def view(self, table: int) -> TableView:
        """A table as its open seat sees it."""
        with self.lock:
            self.require_reset()
            return table_view(self._tables.records[table], self.rules, int(self.seat[table]))

    def require_reset(self) -> None:
        if not self._is_playable:
            raise SevensError("no episode is in progress: call reset() first")

    def _start(self, which: Ints, rng: np.random.Generator) -> None:
        self._take_seats(which, rng)
        self._play(which, np.full(len(which), WAIT), rng)

    def _take_seats(self, which: Ints, rng: np.random.Generator) -> None:
        """Draw the open seat and the opponents for new episodes."""
        if not len(which):
            return
        if self._fixed_seat is None:
            self.seat[which] = rng.integers(self.rules.num_players, size=len(which))
        else:
            self.seat[which] = self._fixed_seat
        self._opponents.seat(which, self.seat[which], rng)
        self._has_ended[which] = self.terminated[which] = False
        self._unpaid[which] = self.illegal[which] = 0

    def _play(self, which: Ints, actions: Ints, rng: np.random.Generator) -> None:
        """Play these actions, then the opponents', until every table has stopped."""
        self._is_playable = False  # If an opponent fails, the tables are left between turns.
        loop = self._opponents.loop
        loop.read_weights(loop.seating[which], in_turn=True)
        for tables, _, _, step in loop.turns(rng, which, actions):
            if step.rewards.any():
                self._unpaid[tables] += step.rewards[np.arange(len(tables)), self.seat[tables]]
            self._has_ended[tables] = step.done
        self._tables.observe(which, self.seat, self._raw, self.action_mask)
        if self._no_fold_steps > 0:
            self.action_mask[which, FOLD] = 0
            self._tables.legal[which] &= ~(1 << FOLD)
        self._is_playable = True
