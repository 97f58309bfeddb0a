"""A person's seat at a table of policies, hand after hand."""

import copy
from collections.abc import Iterator, Sequence

import numpy as np

from sevens_agents.game_loop import OPEN_SEAT, Lineup
from sevens_agents.policy import Policy
from sevens_env import Rules, SevensError, Step
from sevens_env.compiled.bitsets import members_of
from sevens_env.engine.flow import is_last_hand
from sevens_env.engine.picking import picks_left
from sevens_env.errors import whole_number
from sevens_env.histories import HandRecord, narrate_action, narrate_deal
from sevens_env.histories.narration import bet_words
from sevens_env.rules.records import engine_rules
from sevens_env.runtime.illegal_actions import IllegalActionRule, as_action
from sevens_env.runtime.kernels import Floats, Masks
from sevens_env.runtime.table import Table
from sevens_env.views.hand_record import record_of
from sevens_env.views.phrases import seat_name
from sevens_env.views.table_view import TableView

_THE_TABLE = np.zeros(1, np.int64)
_NO_EXCUSES = IllegalActionRule("raise")


class Session:
    """All that it tells of a hand in progress comes from the person's own view.

    Each other seat draws one of `field` and keeps it. The deal moves left every hand, and stacks
    start afresh with each episode: every hand, unless the rules make a match.
    """

    def __init__(self, rules: Rules, field: Sequence[Policy], seed: int, seat: int = 0) -> None:
        self.rules = rules
        self.seat = whole_number("seat", seat, 0, rules.num_players - 1)
        self._table = Table(rules, seed)
        self._rng = np.random.default_rng(seed)
        seating = self._rng.integers(len(field), size=(1, rules.num_players))
        seating[0, self.seat] = OPEN_SEAT
        self._lineup = Lineup(field, seating)
        self.hands: list[HandRecord] = []
        """The finished hands, with all cards open."""

    @property
    def opponents(self) -> dict[int, int]:
        """For each other seat, its policy's place in the field."""
        seating = self._lineup.seating[0].tolist()
        return {seat: place for seat, place in enumerate(seating) if place != OPEN_SEAT}

    @property
    def net_chips(self) -> int:
        return sum(hand.payoffs[self.seat] for hand in self.hands)

    @property
    def hand_is_over(self) -> bool:
        return self._table.hand_is_over

    @property
    def episode_is_over(self) -> bool:
        return self.hand_is_over and is_last_hand(self._table.record, engine_rules(self.rules)[0])

    def view(self) -> TableView:
        return self._table.view(self.seat)

    def observe(self) -> tuple[Floats, Masks]:
        """The person's observation and mask, as a batch of one for a policy."""
        return self._observe(self.seat)

    def legal_actions(self) -> list[int]:
        return members_of(self._table.observe(self.seat)[1])

    def picks_left(self) -> int:
        """How many cards the person has still to pick in this pass or ordering."""
        return picks_left(self._table.record, engine_rules(self.rules)[0], self.seat)

    def describe_bet(self, action: int) -> str:
        """A legal fold, call or raise in words. The engine plays it on a copy to say its cost."""
        trial = copy.deepcopy(self._table)
        trial.play(self.seat, action)
        after = trial.view(self.seat)
        words = "".join(bet_words(self.view(), self.seat, action, after))
        return f"{words} (all-in)" if after.seats[self.seat].all_in else words

    def deal(self) -> list[str]:
        """Start a hand and play up to the person's turn. Returns what they saw happen."""
        if self.hands and self.episode_is_over:
            self._table.reset(options={"dealer": (self.view().dealer + 1) % self.rules.num_players})
        elif self.hands:
            self._table.next_hand()
        return [*narrate_deal(self.view(), explain=True), *self._play_on()]

    def play(self, actions: Sequence[int]) -> list[str]:
        """Play one action or several picks, then up to the person's next turn, as `deal` does.

        If they cannot all be played, none is.
        """
        trial, before = copy.deepcopy(self._table), self.view()
        for action in actions:
            now = trial.view(self.seat)
            if (now.actor, now.phase, now.round) != (self.seat, before.phase, before.round):
                raise SevensError(f"{len(actions)} actions are more than this turn takes")
            trial.play(self.seat, self._checked(trial, action))
        return [line for action in actions for line in self._step(action)] + list(self._play_on())

    def _play_on(self) -> Iterator[str]:
        table = self._table
        while not table.hand_is_over and table.actor != self.seat:
            no_rewards = np.zeros((1, self.rules.num_players), np.float32)
            seat, not_done = np.array([table.actor]), np.zeros(1, np.bool_)
            step = Step(*self._observe(table.actor), seat, no_rewards, not_done)
            (action,) = self._lineup.act(_THE_TABLE, step, self._rng).tolist()
            yield from self._step(self._checked(table, action))
        if table.hand_is_over:
            self.hands.append(record_of(table.record, self.rules, table.history))
        if self.episode_is_over:
            self._lineup.end_episodes(_THE_TABLE)

    def _step(self, action: int) -> tuple[str, ...]:
        actor, before = self._table.actor, self.view()
        self._table.play(actor, action)
        return narrate_action(before, actor, action, self.view(), explain=True)

    def _observe(self, seat: int) -> tuple[Floats, Masks]:
        seen, _ = self._table.observe(seat)
        return seen["observation"][None], seen["action_mask"][None]

    @staticmethod
    def _checked(table: Table, action: int) -> int:
        action = as_action(action, seat_name(table.actor))
        if not table.legal >> action & 1:
            _NO_EXCUSES.replacement(action, table.legal, seat_name(table.actor))
        return action
