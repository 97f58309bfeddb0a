"""A hand in which the caller plays chance: it names the dealer, and then each card as it is due.

The engine deals by itself, so each move is first tried on a copy. If that deals any cards, chance
is asked for them, and the engine goes on with those instead.
"""

import functools
import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from sevens_env.actions import NUM_ACTIONS, RAISE, WAIT
from sevens_env.arrays import Floats, Masks, Records
from sevens_env.cards import NO_CARD, NUM_CARDS
from sevens_env.compiled.bitsets import members_of
from sevens_env.compiled.decorators import atomic_kernel
from sevens_env.engine.flow import act
from sevens_env.engine.state import NOBODY, TABLE, Phase
from sevens_env.errors import IllegalActionError, brief
from sevens_env.hands.card_sets import card_set, cards_in
from sevens_env.observation.layout import ObservationLayout
from sevens_env.rules.options import Rules
from sevens_env.rules.records import engine_rules
from sevens_env.runtime import kernels
from sevens_env.runtime.setup import fresh_tables

CHANCE, TERMINAL = -1, -4
"""OpenSpiel's numbers for them."""
SHARED = -1
"""In place of a seat: where the spit or the community card goes."""


class Setup(NamedTuple):
    """What all the positions of a game share."""

    rules: Rules
    engine_rules: Records
    observation_size: int


@dataclass(slots=True, eq=False)
class Position:
    """It is never changed once made, so a copy is the same object."""

    setup: Setup
    data: bytearray
    """The engine's record, or nothing until there is a dealer."""
    player: int
    legal: tuple[int, ...]
    picks: tuple[tuple[int, int], ...] = ()
    """Each card picked so far, as (seat, card)."""
    all_in_raiser: int = NOBODY
    """Stacks start equal, so only one raise in a hand can be all-in."""
    due: tuple[tuple[int, int], ...] = ()
    """The cards that chance is now dealing, as (seat, place)."""
    drawn: tuple[int, ...] = ()
    """Those of them that it has named."""
    deck: tuple[int, ...] = ()
    """Those that it may yet name."""

    @classmethod
    def start(cls, rules: Rules) -> "Position":
        setup = Setup(rules, engine_rules(rules), ObservationLayout(rules).size)
        return cls(setup, bytearray(), CHANCE, tuple(range(rules.num_players)))

    def __deepcopy__(self, memo: Any) -> "Position":
        return self

    @property
    def rules(self) -> Rules:
        return self.setup.rules

    @property
    def records(self) -> Records:
        return np.frombuffer(self.data, TABLE)

    @property
    def is_dealt(self) -> bool:
        """Whether the seats have their first cards."""
        if self.player != CHANCE:
            return True
        return bool(self.data) and self.records["phase"][0] != Phase.DEALING

    def after(self, action: int) -> "Position":
        if action not in self.legal:
            who = {CHANCE: "chance", TERMINAL: "after the end, a seat"}.get(self.player)
            raise IllegalActionError(
                f"{who or f'seat {self.player}'} may not play {brief(action)}: "
                f"the legal actions are {list(self.legal)}"
            )
        if self.player != CHANCE:
            return self._after_move(action)
        if self.due:
            return self._after_card(action)
        records = fresh_tables(self.rules, [0], action)
        records["seats"]["deal"] = records["shared_deal"] = records["shared"] = NO_CARD
        return replace(self, data=bytearray(records.tobytes()))._dealing(self.rules.deck_cards)

    def chance_outcomes(self) -> list[tuple[int, float]]:
        """A hand that will be ordered is a set, so it is dealt lowest card first.

        Each set of cards is then one history, which makes the tree of `mini` 36 times smaller.
        """
        if not (self.due and self.rules.reveal_rounds):
            return [(outcome, 1 / len(self.legal)) for outcome in self.legal]
        later = self.rules.hand_size - len(self.drawn) % self.rules.hand_size - 1
        ways = [math.comb(higher + later, later) for higher in reversed(range(len(self.legal)))]
        total = sum(ways)
        return [(card, count / total) for card, count in zip(self.legal, ways, strict=True)]

    def observe(self, seat: int) -> tuple[Floats, Masks]:
        """The raw observation and the action mask. Both are zeros until the first deal is whole."""
        row = np.zeros(self.setup.observation_size, np.float32)
        mask = np.zeros(NUM_ACTIONS, np.int8)
        if self.is_dealt:
            kernels.observe_seat(self.records, self.setup.engine_rules, 0, seat, row, mask)
        return row, mask

    def payoffs(self) -> list[float]:
        totals = np.zeros(self.rules.num_players, np.int64)
        if self.player == TERMINAL:
            kernels.hand_result(self.records, self.setup.engine_rules, totals)
        return list(map(float, totals.tolist()))

    def _after_move(self, action: int) -> "Position":
        after = self._stepped(bytearray(self.data), action)
        if action < NUM_CARDS:
            after.picks += ((self.player, action),)
        elif action == RAISE:
            if after.records["seats"]["stack"][0, self.player] == 0:
                after.all_in_raiser = self.player
        elif not self.rules.reveal_rounds:
            undealt = int(self.records["undealt"][0])
            if after.records["undealt"][0] != undealt:
                waiting = replace(self, data=bytearray(self.data))
                _act(waiting.records, self.setup.engine_rules, self.player, action)
                return waiting._dealing(cards_in(undealt))
        return after

    def _stepped(self, data: bytearray, action: int) -> "Position":
        """Have the engine play on in `data`."""
        rules, seat = self.setup.engine_rules, max(self.player, 0)
        actor, legal = kernels.step_table(np.frombuffer(data, TABLE), rules, seat, action)
        player, actions = (TERMINAL, ()) if actor == NOBODY else (actor, _actions_in(legal))
        return Position(self.setup, data, player, actions, self.picks, self.all_in_raiser)

    def _dealing(self, deck: list[int]) -> "Position":
        """Turn to chance for the cards that the engine is about to deal."""
        now, trial = self.records[0], self._stepped(bytearray(self.data), WAIT).records[0]
        places = range(now["num_cards"], trial["num_cards"])
        due = [(seat, place) for seat in members_of(int(trial["live"])) for place in places]
        if trial["shared"] != now["shared"]:
            due.append((SHARED, 0))
        return self._asking(tuple(due), (), tuple(sorted(deck)))

    def _asking(
        self, due: tuple[tuple[int, int], ...], drawn: tuple[int, ...], deck: tuple[int, ...]
    ) -> "Position":
        legal, size = deck, self.rules.hand_size
        if self.rules.reveal_rounds:
            held = len(drawn) % size
            higher = [card for card in deck if not held or card > drawn[-1]]
            legal = tuple(higher[: len(higher) - (size - held - 1)])
        history = self.picks, self.all_in_raiser
        return Position(self.setup, self.data, CHANCE, legal, *history, due, drawn, deck)

    def _after_card(self, card: int) -> "Position":
        drawn, index = (*self.drawn, card), self.deck.index(card)
        if len(drawn) < len(self.due):
            return self._asking(self.due, drawn, self.deck[:index] + self.deck[index + 1 :])
        records = np.frombuffer(data := bytearray(self.data), TABLE)
        records["preset"] |= card_set(drawn)
        deal = records["seats"]["deal"][0]
        for (seat, place), each in zip(self.due, drawn, strict=True):
            if seat == SHARED:
                records["shared_deal"] = each
            else:
                deal[seat, place] = each
        return self._stepped(data, WAIT)


@functools.lru_cache(maxsize=4096)
def _actions_in(legal: int) -> tuple[int, ...]:
    return tuple(members_of(legal))


@atomic_kernel
def _act(tables: Records, rules: Records, seat: int, action: int) -> None:
    """Play an action, and stop short of the cards that follow it."""
    act(tables[0], rules[0], seat, action)
