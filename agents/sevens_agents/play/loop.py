"""The one loop that plays policies: for training, evaluation, single seats and the terminal."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from sevens_agents.play.compiled_seats import CompiledSeats
from sevens_agents.play.decisions import Decisions
from sevens_agents.policy import Policy, PolicyWithMemory
from sevens_agents.sampling import sample_columns
from sevens_env.actions import NUM_ACTIONS, WAIT
from sevens_env.arrays import Floats, Ints, Masks, Records
from sevens_env.engine.state import NOBODY, Phase
from sevens_env.errors import IllegalActionError, SevensError
from sevens_env.observation.layout import ObservationLayout
from sevens_env.runtime.common_numbers import NO_STREAMS, CommonGenerator, Streams
from sevens_env.runtime.illegal_actions import IllegalActionRule
from sevens_env.runtime.kernels import NO_MOVE
from sevens_env.runtime.setup import copy_tables
from sevens_env.runtime.states import TableStates
from sevens_env.runtime.table_batch import Step, TableBatch

OPEN_SEAT = -1
"""In a seating: a seat whose actions come from the caller."""

Player = TypeVar("Player", bound=Policy)

_REFUSE = IllegalActionRule("raise")


class Turn(NamedTuple):
    """One action at each of some tables, and the step that followed."""

    tables: Ints
    seats: Ints
    actions: Ints
    step: Step


class GameLoop:
    """Plays seated policies at a batch of tables.

    `seating[table, seat]` is an index into `policies`, or `OPEN_SEAT`. The loop never changes it,
    so it stays fixed from hand to hand unless the caller draws it again. Errors call a policy
    `who`.

    Unless `every_turn` is asked for, the scripted players and small networks play on in compiled
    code, many times faster. A `Turn` then leaves out their actions, and its step includes them.
    """

    def __init__(
        self,
        tables: TableBatch,
        policies: Sequence[Policy],
        seating: Ints,
        who: str = "a policy",
        *,
        every_turn: bool = True,
    ) -> None:
        self._who = who
        self.tables, self.seating = tables, seating
        self.policies = list(map(with_own_states, policies))
        self._with_memory = {
            index: policy
            for index, policy in enumerate(self.policies)
            if isinstance(policy, PolicyWithMemory)
        }
        self._watchers = {
            index: method
            for index, policy in self._with_memory.items()
            if (method := getattr(policy, "end_hands", None))
        }
        self._counts = np.zeros((tables.pool.size, len(policies), NUM_ACTIONS), np.int64)
        self.streams = NO_STREAMS
        """If set, the tables' policies draw common random numbers."""
        compiled = [] if every_turn else self.policies
        self._compiled = CompiledSeats(tables, compiled, self._counts)

    @property
    def action_counts(self) -> Ints:
        """By policy and action: how often it has been played."""
        return np.asarray(self._counts.sum(axis=0))

    def turns(
        self, rng: np.random.Generator, which: Ints | None = None, actions: Ints | None = None
    ) -> Iterator[Turn]:
        """Play on from wherever the tables stand, yielding each turn for the caller to record.

        A table stops when an open seat is to act, or where the batch pauses. The first turn plays
        the caller's checked `actions`; by default it plays none, but deals if a deal is due.
        """
        which = self.tables.all_tables if which is None else which
        actions = np.full(len(which), NO_MOVE) if actions is None else actions
        seats = self.tables.actors(which)
        while len(which):
            step = self.play_turn(rng, which, actions)
            yield Turn(which, seats, actions, step)
            rows, actions = self.next_actions(rng, which, step)
            which, seats = which[rows], step.seat[rows]

    def play(self, rng: np.random.Generator, which: Ints) -> None:
        """Let the policies play on at these tables, until all have stopped."""
        for _ in self.turns(rng, which):
            pass

    def load(self, records: Records, seating: Ints, streams: Streams) -> None:
        """Take over other tables. Policies forget abandoned hands, and join others afresh."""
        old = self.tables.records
        has_more = (old["to_act"] != 0) | (old["hand_number"] + 1 < self.tables.rules.hands)
        abandoned = np.flatnonzero(has_more | (old["phase"] != Phase.OVER))
        joined = np.flatnonzero(records["phase"] != Phase.DEALING)
        self.tables.load(records)
        self.seating, self.streams = seating, streams
        if self._with_memory:
            self.end_episodes(np.union1d(abandoned, joined))

    def decisions(self, which: Ints, serial: int = 0) -> Decisions:
        states = TableStates(self.tables.rules, copy_tables(self.tables.records, which))
        streams = self.streams[which] if len(self.streams) else np.zeros(len(which), np.uint64)
        return Decisions(which, states, self.seating[which], streams, np.full(len(which), serial))

    def sample(self, rng: np.random.Generator, which: Ints, probabilities: Floats) -> Ints:
        """Draw a column of each table's row, never one whose probability is zero."""
        chances = np.asarray(probabilities, np.float64)
        if chances.ndim != 2 or len(chances) != len(which) or not chances.any(axis=1).all():
            raise SevensError(f"{len(which)} decisions need as many rows of probabilities")
        if not (np.isfinite(chances) & (chances >= 0)).all():
            raise SevensError("probabilities must be finite and not negative")
        return sample_columns(chances, self.generator(which, rng))

    def read_weights(self, seating: Ints, in_turn: bool = False) -> None:
        """Take up any change to the networks in these seats, whose owner may be training them."""
        self._compiled.read_weights(seating, in_turn)

    def play_turn(self, rng: np.random.Generator, which: Ints, actions: Ints) -> Step:
        """Play checked actions, and then the turns of the compiled seats."""
        step = self.tables.step(which, actions)
        self._compiled.play_on(which, step, self.seating, rng, self.streams)
        if self._with_memory:
            self.end_episodes(which[step.done])
        return step

    def next_actions(self, rng: np.random.Generator, which: Ints, step: Step) -> tuple[Ints, Ints]:
        """The rows of a step in which a policy is to act, and its checked action in each."""
        players = self.seating[which, step.seat]
        players[step.seat == NOBODY] = OPEN_SEAT
        if not len(rows := np.flatnonzero(players != OPEN_SEAT)):
            return rows, rows
        actions = self.choose(rng, which, players, *step[:3])[rows]
        np.add.at(self._counts[0], (players[rows], actions), 1)
        return rows, actions

    def end_episodes(self, tables: Ints) -> None:
        """Tell the policies with memory that the episodes at these tables are over."""
        if len(tables):
            for policy in self._with_memory.values():
                policy.end_episodes(tables.copy())

    def show_ends(self, which: Ints) -> None:
        """Let the policies observe these finished hands, where the rules give them no turn to."""
        if self._watchers and not self.tables.rules.observe_ends:
            rows, seats = np.isin(self.seating[which], [*self._watchers]).nonzero()
            states = TableStates(self.tables.rules, copy_tables(self.tables.records, which[rows]))
            self._show(
                which[rows], self.seating[which[rows], seats], states.observe(seats)[0], seats
            )

    def _show(self, which: Ints, players: Ints, observation: Floats, seats: Ints) -> None:
        for index, end_hands in self._watchers.items():
            if len(rows := np.flatnonzero(players == index)):
                self._with_memory[index].locate(which[rows], seats[rows])
                end_hands(observation.take(rows, 0))

    def choose(
        self,
        rng: np.random.Generator,
        which: Ints,
        players: Ints,
        observation: Floats,
        action_mask: Masks,
        seats: Ints,
    ) -> Ints:
        """Ask each policy about a copy of its own rows, and nothing else."""
        actions = np.full(len(which), WAIT)
        if self.tables.rules.observe_ends:
            is_over = action_mask[:, WAIT] != 0
            self._show(which, np.where(is_over, players, OPEN_SEAT), observation, seats)
            players = np.where(is_over, OPEN_SEAT, players)
        for index in np.flatnonzero(np.bincount(players - OPEN_SEAT)[1:]).tolist():
            policy, rows = self.policies[index], np.flatnonzero(players == index)
            if index in self._with_memory:
                self._with_memory[index].locate(which[rows], seats[rows])
            seen = observation.take(rows, 0), action_mask.take(rows, 0)
            try:
                chosen = np.asarray(policy.act(*seen, self.generator(which[rows], rng)))
            except (ValueError, RuntimeError) as error:
                self._explain_other_encoding(policy, error)
                raise
            if chosen.shape != rows.shape or chosen.dtype.kind not in "iu":
                raise IllegalActionError(
                    f"{type(policy).__name__}.act must return a whole number for each of "
                    f"{len(rows)} rows, not {chosen.dtype} values of shape {chosen.shape}"
                )
            actions[rows] = self.checked(which[rows], chosen, self._who)
        return actions

    def checked(self, which: Ints, actions: Any, who: str) -> Ints:
        return self.tables.checked(which, actions, _REFUSE, who)[0]

    def generator(self, tables: Ints, rng: np.random.Generator) -> np.random.Generator:
        """The source of random numbers for a batch with a row for each of these tables."""
        if not len(self.streams):
            return rng
        return CommonGenerator(rng, self.tables.records, self.streams, tables)

    def _explain_other_encoding(self, policy: Policy, error: Exception) -> None:
        """A library's error about shapes names the size that the model wanted, but not why."""
        size = ObservationLayout(self.tables.rules, "features").size
        if not isinstance(error, SevensError) and re.search(rf"(?<!\d){size}(?!\d)", str(error)):
            raise SevensError(
                f"{type(policy).__name__} seems to need observation='features', but policies are "
                f"given raw observations: call sevens_env.features in its act. It raised: {error}"
            ) from error


def with_own_states(policy: Player) -> Player:
    """Every loop numbers its tables from 0, so two must not share a recurrent network's states."""
    # By name, since the class needs PyTorch; on the type, since a wrapper may forward attributes.
    renew = getattr(type(policy), "_with_new_states", None)
    return renew(policy) if renew else policy
