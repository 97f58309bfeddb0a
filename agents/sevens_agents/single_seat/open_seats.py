"""One open seat at each of many tables. Every single-seat environment is a view of this."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sevens_agents.game_loop import OPEN_SEAT, Lineup
from sevens_agents.registry import FieldSpec, load_field
from sevens_env.actions import NUM_ACTIONS, WAIT
from sevens_env.errors import SevensError, scale_factor, whole_number
from sevens_env.rules.options import Rules
from sevens_env.runtime.illegal_actions import IllegalActionRule, as_action
from sevens_env.runtime.kernels import Ints, Records
from sevens_env.runtime.setup import MAX_SEED, apply_setup, fresh_tables, spawn_seeds
from sevens_env.runtime.table_batch import TableBatch, action_array
from sevens_env.views.table_view import TableView, table_view

_NO_EXCUSES = IllegalActionRule("raise")


class OpenSeats:
    """The opponents play until each table's open seat must act or its episode ends.

    An episode that ends before the seat's first turn still takes one step, in which only waiting
    is legal, and that step pays the reward. The public arrays have a row for each table, and are
    overwritten in place.
    """

    def __init__(
        self,
        rules: Rules,
        num_tables: int,
        opponents: FieldSpec,
        seat: int | None,
        on_illegal: str,
        reward_scale: float,
    ) -> None:
        self.rules = rules
        self._fixed_seat = (
            None if seat is None else whole_number("seat", seat, 0, rules.num_players - 1)
        )
        self._illegal_rule = IllegalActionRule(on_illegal)
        self._reward_scale = scale_factor("reward_scale", reward_scale)
        self._tables = TableBatch(rules, num_tables, keep_finished=True)
        self.layout = self._tables.layout
        self._lineup = Lineup(
            load_field(opponents, rules), np.full((num_tables, rules.num_players), OPEN_SEAT)
        )

        self.observation = np.zeros((num_tables, self.layout.size), np.float32)
        self.action_mask = np.zeros((num_tables, NUM_ACTIONS), np.int8)
        self.seat = np.zeros(num_tables, np.int64)
        self.illegal = np.zeros(num_tables, np.int64)
        """1 where the last action was replaced."""
        self.terminated = np.zeros(num_tables, np.bool_)
        """Where the seat has been told that its episode is over."""

        # Where the engine has ended the episode, and has already dealt the next.
        self._has_ended = np.zeros(num_tables, np.bool_)
        self._unpaid = np.zeros(num_tables)
        self._is_playable = False

    def prepare(
        self, seeds: Sequence[int | None], setups: Sequence[Mapping[str, Any] | None]
    ) -> Records:
        """Check a seed and a set-up for each table, and change nothing. `reset` takes the result.

        Where a seed is None, the deals go on from the last seed given.
        """
        tables = self._tables
        for name, values in (("seeds", seeds), ("options", setups)):
            if len(values) != len(self.seat):
                raise SevensError(f"{len(self.seat)} tables need as many {name}, not {len(values)}")
        if len(tables.records):
            deal_seeds = np.where(
                self._has_ended, tables.finished["deal_seeds"], tables.records["deal_seeds"]
            )
        else:
            deal_seeds = spawn_seeds(None, len(seeds))
        for table, seed in enumerate(seeds):
            if seed is not None:
                deal_seeds[table] = whole_number("seed", seed, 0, MAX_SEED)
        records = fresh_tables(self.rules, deal_seeds)
        for record, setup in zip(records, setups, strict=True):
            if setup is not None:
                apply_setup(record, self.rules, setup)
        return records

    def reset(self, records: Records, rng: np.random.Generator) -> None:
        """Start an episode at every table."""
        everywhere = self._tables.everywhere
        if len(self._tables.records):
            self._lineup.end_episodes(everywhere[~self._has_ended])
        self._tables.records = records
        self._start(everywhere, rng)

    def restart(self, rng: np.random.Generator) -> None:
        """Start the next episode wherever one has terminated."""
        self._start(np.flatnonzero(self.terminated), rng)

    def step(self, actions: Any, rng: np.random.Generator) -> NDArray[np.float64]:
        """Play an action at every open seat, and return the rewards.

        A table that had terminated ignores its action, starts its next episode and pays nothing.
        """
        self.require_reset()
        checked, self.illegal[:] = self._checked(actions)
        restarts = self.terminated.copy()
        self._take_seats(np.flatnonzero(restarts), rng)
        playing = np.flatnonzero(~self._has_ended)
        self._play(playing, checked[playing], rng)

        paid = np.where(restarts, 0.0, self._unpaid)
        self._unpaid -= paid
        self.terminated[:] = self._has_ended & ~restarts
        return paid * self._reward_scale

    def info(self, table: int) -> dict[str, Any]:
        return {
            "action_mask": self.action_mask[table].copy(),
            "illegal": int(self.illegal[table]),
            "seat": int(self.seat[table]),
        }

    def action_masks(self) -> NDArray[np.bool_]:
        self.require_reset()
        return self.action_mask.astype(np.bool_)

    def view(self, table: int) -> TableView:
        """A table as its open seat sees it."""
        self.require_reset()
        records = self._tables.finished if self._has_ended[table] else self._tables.records
        return table_view(records[table], self.rules, int(self.seat[table]))

    def require_reset(self) -> None:
        if not self._is_playable:
            raise SevensError("no episode is in progress: call reset() first")

    def _checked(self, actions: Any) -> tuple[Ints, NDArray[np.bool_]]:
        """Actions for the engine, and where an illegal one was replaced."""
        given = action_array(actions, len(self.seat), "the agent")
        checked, replaced = np.full(len(given), WAIT), np.zeros(len(given), np.bool_)
        for table in np.flatnonzero(self._has_ended & (given != WAIT)):
            place = f"the agent at table {table}"
            action = as_action(given[table].item(), place)
            if not self.terminated[table]:
                self._illegal_rule.replacement(action, 1 << WAIT, place)
                replaced[table] = True
        deciding = np.flatnonzero(~self._has_ended)
        checked[deciding], rows = self._tables.checked(
            deciding, given[deciding], self._illegal_rule, "the agent"
        )
        replaced[deciding[rows]] = True
        return checked, replaced

    def _start(self, which: Ints, rng: np.random.Generator) -> None:
        self._take_seats(which, rng)
        self._play(which, np.full(len(which), WAIT), rng)

    def _take_seats(self, which: Ints, rng: np.random.Generator) -> None:
        """Draw the open seat and the opponents for new episodes."""
        if not len(which):
            return
        num_players, lineup = self.rules.num_players, self._lineup
        if self._fixed_seat is None:
            self.seat[which] = rng.integers(num_players, size=len(which))
        else:
            self.seat[which] = self._fixed_seat
        lineup.seating[which] = rng.integers(len(lineup.policies), size=(len(which), num_players))
        lineup.seating[which, self.seat[which]] = OPEN_SEAT
        self._has_ended[which] = self.terminated[which] = False
        self._unpaid[which] = self.illegal[which] = 0

    def _play(self, which: Ints, actions: Ints, rng: np.random.Generator) -> None:
        """Play these actions, then the opponents', until every table has stopped."""
        tables, lineup = self._tables, self._lineup
        self._is_playable = False  # If an opponent fails, the tables are left between turns.
        while len(which):
            step = tables.step(which, actions)
            if step.rewards.any():
                self._unpaid[which] += step.rewards[np.arange(len(which)), self.seat[which]]
            if step.done.any():
                self._end(which[step.done])
            actions = lineup.act(which, step, rng)
            stops = lineup.seating[which, step.seat] == OPEN_SEAT
            if stops.any():
                asks = stops & ~step.done
                self.observation[which[asks]] = step.observation[asks]
                self.action_mask[which[asks]] = step.action_mask[asks]
                which, actions = which[~stops], actions[~stops]
            actions, _ = tables.checked(which, actions, _NO_EXCUSES, "an opponent")
        self._is_playable = True

    def _end(self, which: Ints) -> None:
        self._has_ended[which] = True
        self._lineup.seating[which] = OPEN_SEAT  # Nobody plays the next deal yet.
        self._lineup.end_episodes(which)
        for table, seat in zip(which.tolist(), self.seat[which].tolist(), strict=True):
            self._tables.observe_finished(
                table, seat, self.observation[table], self.action_mask[table]
            )
