"""`Tables`: the learners' way to play policies, collect decisions and value their choices."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from sevens_agents.play.decisions import Decisions
from sevens_agents.play.loop import OPEN_SEAT, GameLoop
from sevens_agents.play.play_outs import Estimator, play_out
from sevens_agents.policy import Policy, fresh_copy, under_rules
from sevens_env import NUM_ACTIONS, Phase, Rules, SevensError, TableStates, game_rules
from sevens_env.arrays import Floats, Ints
from sevens_env.engine.state import NOBODY
from sevens_env.errors import brief, whole_number, whole_numbers
from sevens_env.rules.options import MAX_CHIPS
from sevens_env.runtime.common_numbers import NO_STREAMS, Streams, random_seeds
from sevens_env.runtime.kernels import NO_MOVE, Pause
from sevens_env.runtime.setup import fresh_tables
from sevens_env.runtime.table_batch import TableBatch

_NOWHERE = np.zeros(0, np.int64)
_SERIALS, _NOT_WAITING = itertools.count(1), -1


class Tables:
    """Policies play one episode at each of many tables, and the caller plays the open seats.

    Args:
        game: A game's name, or its `Rules`.
        policies: Loaded policies. A *seating* gives each seat's index in them, or `OPEN_SEAT`.
        rng: The source of all deals and random choices, or a seed for one.
        threads: How many threads step the tables, and play the compiled policies.

    Attributes:
        policies: Those that play. One of ours that has memory is a twin of the one that was given.
        seating: By table and seat. A change takes effect at the next step.
        payoffs: Likewise: net chips from the episode's finished hands.
    """

    def __init__(
        self,
        game: str | Rules,
        policies: Iterable[Policy],
        rng: np.random.Generator | int | None = None,
        *,
        threads: int = 1,
    ) -> None:
        self.rules, self.rng = game_rules(game), np.random.default_rng(rng)
        self.policies = [_suited(policy, self.rules) for policy in policies]
        self.seating = np.zeros((0, self.rules.num_players), np.int64)
        self.payoffs: Floats = np.zeros(self.seating.shape, np.float32)
        self._batch = TableBatch(self.rules, 1, pause=Pause.AFTER_EPISODE, threads=threads)
        self._loop = GameLoop(self._batch, self.policies, self.seating, every_turn=False)
        self.policies = self._loop.policies  # Some play as twins, with memories of their own.
        self._awaited = _NOWHERE
        """By table: the `serial` of its open decision."""
        self._due: tuple[Ints, Ints] | None = None
        """The tables at which a policy's action is yet to be played, and those actions."""

    @property
    def states(self) -> TableStates:
        """A copy of every table as it stands. One whose episode is over shows its last hand."""
        return TableStates(self.rules, self._batch.records)[:]

    @property
    def action_counts(self) -> Ints:
        """By policy and action: how often it has been played in its own seats."""
        return self._loop.action_counts

    def deal(
        self,
        seating: ArrayLike,
        *,
        seeds: Streams | None = None,
        streams: Streams | None = None,
        dealers: ArrayLike | None = None,
        stacks: ArrayLike | None = None,
        open_seats_last: bool = False,
    ) -> Decisions:
        """Start an episode at each row of `seating`, and play until open seats must decide.

        Args:
            seating: By table and seat.
            seeds: A uint64 for each table. Tables with the same one get the same cards.
            streams: Likewise. At tables with the same one, a seat draws the same random numbers
                at the same point of a hand. By default all numbers come straight from `rng`.
            dealers: Each table's first dealer. By default its seed chooses.
            stacks: By table and seat. By default those of the rules.
            open_seats_last: Where seats decide in private, ask the policies first, so that
                play-outs need not repeat their picks.
        """
        seating = self._checked_seating(seating)
        if dealers is not None:
            dealers = whole_numbers("dealers", dealers, 0, seating.shape[1] - 1, seating.shape[:1])
        if stacks is not None:
            stacks = whole_numbers("stacks", stacks, 1, MAX_CHIPS, seating.shape)
        seeds = random_seeds(self.rng, len(seating)) if seeds is None else seeds
        records = fresh_tables(self.rules, _per_table("seeds", seeds, seating), dealers, stacks)
        states = TableStates(self.rules, records)
        return self.resume(states, seating, streams=streams, open_seats_last=open_seats_last)

    def resume(
        self,
        states: TableStates,
        seating: ArrayLike,
        *,
        streams: Streams | None = None,
        open_seats_last: bool = False,
    ) -> Decisions:
        """Like `deal`, but from copies of unfinished tables. Policies forget what they saw."""
        seating = self._checked_seating(seating)
        if len(states) != len(seating) or states.rules != self.rules:
            raise SevensError(f"these are not {len(seating)} tables of {self.rules}")
        if (states.phase == Phase.OVER).any():
            raise SevensError("a hand that is over cannot be played on")
        streams = NO_STREAMS if streams is None else _per_table("streams", streams, seating)
        self._due = None
        self._loop.load(states[:].records, seating.copy(), streams)
        self.seating, self.payoffs = seating, np.zeros(seating.shape, np.float32)
        self._awaited = np.full(len(seating), _NOT_WAITING)
        self._loop.read_weights(seating)
        self._open_seats_last = open_seats_last
        return self._advance(self._batch.all_tables, np.full(len(seating), NO_MOVE))

    def collect(self, seating: ArrayLike, policy: int) -> Decisions:
        """Deal, let the policy with this index play the open seats, and return its decisions."""
        found = [self.deal(seating, open_seats_last=True)]
        while len(found[-1]):
            found.append(self.step(found[-1], self.act(found[-1], policy)))
        return Decisions.concatenate(found)

    def hands(
        self, seating: ArrayLike, *, seeds: Streams | None = None, streams: Streams | None = None
    ) -> Iterator[TableStates]:
        """Play a match at each row of `seating`, and yield all the tables as each hand ends.

        No seat may be open, and stacks must be fresh, so that all the matches are equally long.
        """
        if (self._checked_seating(seating) == OPEN_SEAT).any():
            raise SevensError("hands() takes a policy for every seat: use deal() for open seats")
        if self.rules.hands > 1 and not self.rules.fresh_stacks:
            raise SevensError("hands() needs fresh_stacks, or matches could end at different times")
        for hand in range(self.rules.hands):
            self._batch.pause = int(Pause.AFTER_HAND)
            try:
                if hand:
                    self._advance(self._batch.all_tables, np.full(len(self.seating), NO_MOVE))
                else:
                    self.deal(seating, seeds=seeds, streams=streams)
            finally:
                self._batch.pause = int(Pause.AFTER_EPISODE)
            yield self.states

    def show_ends(self) -> None:
        """Let the policies observe the finished hands, as `observe_ends` would have."""
        self._loop.show_ends(np.flatnonzero(self._batch.records["phase"] == Phase.OVER))

    def step(self, decisions: Decisions, actions: ArrayLike) -> Decisions:
        """Play an action at each decision, and return the next ones: none when all is over.

        Decisions may be left unanswered, and their tables then wait. If a policy raises an error,
        the tables must be dealt again.
        """
        which = self._tables_of(decisions)
        checked = self._loop.checked(which, actions, "the open seat")
        if not np.array_equal(self.seating, self._loop.seating):
            shape, last = self._loop.seating.shape, len(self.policies) - 1
            self._loop.seating = whole_numbers("seating", self.seating, OPEN_SEAT, last, shape)
            self._loop.read_weights(self._loop.seating)
        self._awaited[which] = _NOT_WAITING
        return self._advance(which, checked)

    def act(self, decisions: Decisions, policy: ArrayLike) -> Ints:
        """What a policy would do at open decisions. Give its index, or one for each decision."""
        which = self._tables_of(decisions)
        players = whole_numbers("policy", policy, 0, len(self.policies) - 1, which.shape)
        seen = decisions.observation, decisions.action_mask, decisions.seat
        return self._loop.choose(self.rng, which, players, *seen)

    def sample(self, decisions: Decisions, probabilities: Floats) -> Ints:
        """Draw a column of each row, with the open decision's common random number."""
        return self._loop.sample(self.rng, self._tables_of(decisions), probabilities)

    def play_out(
        self,
        decisions: Decisions,
        rows: ArrayLike,
        actions: ArrayLike,
        player: int | Estimator,
    ) -> Floats:
        """For each pair of a row and an action: the seat's net chips from the whole hand.

        Each pair is played in a copy of its table, so these tables stay as they are. The copies of
        a decision share their random numbers. A policy with memory starts each with none.

        Args:
            decisions: Any that these tables gave, now or earlier.
            rows: Indices into them.
            actions: An action for each, or a row of cards to pick.
            player: The index of the policy that plays the open seats from then on. Or a function
                from the seat's later `Decisions` to a `Bootstrap`, for the return of Q(λ)
                (Harutyunyan et al., 2016). Each table must then have one open seat.
        """
        rows = whole_numbers("rows", rows, 0, len(decisions) - 1)
        actions = whole_numbers("actions", actions, 0, NUM_ACTIONS - 1)
        is_flat = rows.ndim == 1 and actions.ndim <= 2 and 0 not in actions.shape[1:]
        if not is_flat or actions.shape[:1] != rows.shape:
            raise SevensError(f"rows {rows.shape} and actions {actions.shape} must be in pairs")
        if decisions.states.rules != self.rules:
            raise SevensError(f"these are not decisions of {self.rules}")
        if (decisions.states.phase[rows] == Phase.OVER).any():
            raise SevensError("a row is the end of a hand, so there is no choice to value")
        seating = self._checked_seating(decisions.seating)
        if not callable(player):
            last = len(self.policies) - 1
            seating[seating == OPEN_SEAT] = whole_number("player", player, 0, last)
        elif ((seating == OPEN_SEAT).sum(axis=1) != 1).any():
            raise SevensError("to bootstrap from values, each table must have one open seat")
        streams = (
            decisions.streams if decisions.streams.all() else random_seeds(self.rng, len(seating))
        )
        # The policies are copied at every call, since their owner may be training them.
        batch = TableBatch(self.rules, 1, pause=Pause.AFTER_HAND, threads=self._batch.pool.size)
        loop = GameLoop(batch, list(map(fresh_copy, self.policies)), seating, every_turn=False)
        decisions = replace(decisions, seating=seating, streams=streams)
        estimate = player if callable(player) else None
        return play_out(loop, self.rng, decisions, rows, actions, estimate)

    def _advance(self, which: Ints, actions: Ints) -> Decisions:
        """Tables at which policies are still to play go on in the batches of the next step."""
        loop, ready = self._loop, [_NOWHERE]
        if self._due:
            which, actions = map(np.concatenate, zip((which, actions), self._due, strict=True))
        self._due = None  # If a policy fails, the tables are left between turns.
        while len(which) and (self._open_seats_last or not len(ready[-1])):
            step = loop.play_turn(self.rng, which, actions)
            if step.rewards.any():
                self.payoffs[which] += step.rewards
            is_open = (step.seat != NOBODY) & (loop.seating[which, step.seat] == OPEN_SEAT)
            ready.append(which[is_open])
            rows, actions = loop.next_actions(self.rng, which, step)
            which = which[rows]
        asked = waiting = np.sort(np.concatenate(ready))
        while self._open_seats_last and len(asked):
            asked = asked[self._batch.give_turns(asked, loop.seating[asked] != OPEN_SEAT)]
            loop.play(self.rng, asked)
        self._awaited[waiting] = serial = next(_SERIALS)
        self._due = which, actions
        return loop.decisions(waiting, serial)

    def _tables_of(self, decisions: Decisions) -> Ints:
        if self._due is None:
            raise SevensError("no episode is in progress: call deal() first")
        which, counts = decisions.table, np.bincount(decisions.table)
        if len(counts) > len(self._awaited) or (self._awaited[which] != decisions.serial).any():
            raise SevensError("a decision is already answered, or comes from another deal")
        if (counts > 1).any():
            raise SevensError("a decision is given twice")
        return which

    def _checked_seating(self, seating: ArrayLike) -> Ints:
        given = whole_numbers("seating", seating, OPEN_SEAT, len(self.policies) - 1)
        if given.ndim != 2 or given.shape[1] != self.rules.num_players:
            wanted = f"(tables, {self.rules.num_players})"
            raise SevensError(f"seating must have the shape {wanted}, not {given.shape}")
        return given


def _suited(policy: Policy, rules: Rules) -> Policy:
    if not isinstance(policy, Policy) or isinstance(policy, type):
        raise SevensError(f"{brief(policy):.60} is not a policy: load it with load_policy")
    policy = under_rules(policy, rules)
    if isinstance(game := getattr(policy, "game", None), str) and game != rules.game:
        raise SevensError(f"{type(policy).__name__} is for {game}, not {rules.game}")
    return policy


def _per_table(name: str, values: Streams, seating: Ints) -> Streams:
    if getattr(values, "dtype", None) != np.uint64 or values.shape != seating.shape[:1]:
        raise SevensError(f"{name} must be an array of {len(seating)} uint64 numbers")
    return values.copy()
