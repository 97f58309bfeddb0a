"""A person's seat at a table of policies, hand after hand."""

import contextlib
import copy
from collections.abc import Iterator, Sequence

import numpy as np

from sevens_agents.play.fields import Field
from sevens_agents.play.loop import OPEN_SEAT, GameLoop
from sevens_agents.policy import Policy
from sevens_env import NUM_ACTIONS, Rules, SevensError
from sevens_env.arrays import Floats, Ints, Masks
from sevens_env.compiled.bitsets import members_of
from sevens_env.engine.picking import picks_left
from sevens_env.engine.state import Phase
from sevens_env.errors import MAX_SEED, whole_number
from sevens_env.histories import Frame, HandRecord, narrate_action, narrate_deal
from sevens_env.histories.narration import bet_words
from sevens_env.rules.options import MAX_CHIPS
from sevens_env.rules.records import engine_rules
from sevens_env.runtime.illegal_actions import IllegalActionRule, as_action
from sevens_env.runtime.kernels import Pause
from sevens_env.runtime.table_batch import TableBatch
from sevens_env.views.hand_record import record_of
from sevens_env.views.phrases import seat_name
from sevens_env.views.table_view import TableView, table_view

_REFUSE = IllegalActionRule("raise")


class Session:
    """One person playing against policies. It reports only what that person's seat can see.

    Each other seat keeps one policy of `field` for the whole session: a random one, or with
    `in_order` the next of the list. The deal moves left every hand. Stacks start afresh with each
    episode, which is one hand unless `rules.hands` > 1. With `keep_stacks` they carry over
    instead, and a seat that has no chips left buys in again.
    """

    def __init__(
        self,
        rules: Rules,
        field: Field[Policy],
        seed: int,
        seat: int = 0,
        *,
        in_order: bool = False,
        keep_stacks: bool = False,
    ) -> None:
        self.rules, self._keep_stacks = rules, keep_stacks
        self.seat = whole_number("seat", seat, 0, rules.num_players - 1)
        self._table = TableBatch(rules, 1, pause=Pause.AFTER_HAND)
        self._table.reset(np.array([whole_number("seed", seed, 0, MAX_SEED)], np.uint64))
        self._rng = np.random.default_rng(seed)
        seating = field.seating(self._rng, 1, rules.num_players)
        if in_order:
            seating[0] = np.roll(np.arange(rules.num_players) % len(field), self.seat + 1)
        seating[0, self.seat] = OPEN_SEAT
        self._loop = GameLoop(self._table, [*field], seating)
        self._decisions: list[tuple[int, int]] = []
        self.episode_is_over = False
        self.observed: list[tuple[Floats, Masks]] = []
        """What the person saw at each of their decisions so far in this episode."""
        self.hands: list[HandRecord] = []
        """The finished hands, with all cards open."""

    @property
    def opponents(self) -> dict[int, int]:
        """For each other seat, its policy's place in the field."""
        seating = self._loop.seating[0].tolist()
        return {seat: place for seat, place in enumerate(seating) if place != OPEN_SEAT}

    @property
    def net_chips(self) -> int:
        return sum(hand.payoffs[self.seat] for hand in self.hands)

    @property
    def hand_is_over(self) -> bool:
        return self.view().phase == "over"

    def view(self) -> TableView:
        return self._view(self._table)

    def observe(self) -> tuple[Floats, Masks]:
        """The person's observation and mask, as a batch of one for a policy."""
        observation = np.empty((1, self._table.layout.size), np.float32)
        mask = np.empty((1, NUM_ACTIONS), np.int8)
        self._table.observe(self._table.all_tables, np.array([self.seat]), observation, mask)
        return observation, mask

    def legal_actions(self) -> list[int]:
        return members_of(self._table.legal[0])

    def picks_left(self) -> int:
        """How many cards the person has still to pick in this pass or ordering, or else 1."""
        if self._table.records["phase"][0] >= Phase.BETTING:
            return 1
        return picks_left(self._table.records[0], engine_rules(self.rules)[0], self.seat)

    def describe_bet(self, action: int) -> str:
        """A legal fold, call or raise in words. The engine plays it on a copy to say its cost."""
        after = self._view_after([action])
        words = "".join(bet_words(self.view(), self.seat, action, after))
        return f"{words} (all-in)" if after.seats[self.seat].all_in else words

    def deal(self) -> list[Frame]:
        """Start a hand and play up to the person's turn. Returns what they saw happen."""
        with self._all_or_nothing():
            if self.episode_is_over:
                self._start_episode()
            self._decisions = []
            return self._play_on(None)

    def play(self, actions: Sequence[int]) -> list[Frame]:
        """Play one action or several picks, then up to the person's next turn, as `deal` does.

        If they cannot all be played, none is.
        """
        self._view_after(actions)
        with self._all_or_nothing():
            turns = (np.array([action], np.int64) for action in actions)
            return [frame for action in turns for frame in self._play_on(action)]

    def view_after(self, picks: Sequence[int]) -> TableView:
        """The table if the person made these picks, which must leave them more to make."""
        if picks and len(picks) >= self.picks_left():
            raise SevensError("that leaves nothing to choose")
        return self._view_after(picks)

    @contextlib.contextmanager
    def _all_or_nothing(self) -> Iterator[None]:
        """An opponent that fails must not leave the table stuck at its turn."""
        table = self._table
        saved = table.records.copy(), table.legal.copy(), [*self._decisions], [*self.observed]
        was_over = self.episode_is_over
        try:
            yield
        except Exception:
            table.records, table.legal, self._decisions, self.observed = saved
            self.episode_is_over = was_over
            raise

    def _start_episode(self) -> None:
        last, self.observed, players = self._table.records, [], self.rules.num_players
        stacks = [stack or self.rules.stack for stack in self.hands[-1].finishing_stacks]
        keeps = self._keep_stacks and sum(stacks) <= players * MAX_CHIPS  # All that a table holds.
        self._table.reset(
            last["deal_seeds"], (last["dealer"] + 1) % players, stacks if keeps else None
        )

    def _play_on(self, action: Ints | None) -> list[Frame]:
        frames = []
        if action is not None:
            self.observed.append(self.observe())
        before = self.view() if action is not None else None
        for turn in self._loop.turns(self._rng, actions=action):
            after, self.episode_is_over = self.view(), bool(turn.step.done[0])
            if before is None:
                sentences = narrate_deal(after, explain=True)
            else:
                self._decisions.append((int(turn.seats[0]), int(turn.actions[0])))
                sentences = narrate_action(before, *self._decisions[-1], after, explain=True)
            if sentences:
                frames.append(Frame(sentences, after))
            before = after
        if self.hand_is_over:
            self.hands.append(record_of(self._table.records[0], self.rules, self._decisions))
        return frames

    def _view_after(self, actions: Sequence[int]) -> TableView:
        """Try the person's actions on a copy of the table."""
        trial, before, name = copy.deepcopy(self._table), self.view(), seat_name(self.seat)
        for action in actions:
            now = self._view(trial)
            if (now.actor, now.phase, now.round) != (self.seat, before.phase, before.round):
                raise SevensError(f"{len(actions)} actions are more than this turn takes")
            checked, _ = trial.checked(trial.all_tables, [as_action(action, name)], _REFUSE, name)
            trial.step(trial.all_tables, checked)
        return self._view(trial)

    def _view(self, table: TableBatch) -> TableView:
        return table_view(table.records[0], self.rules, self.seat)
