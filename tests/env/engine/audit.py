"""Play an episode in the environment, then have the referee check every step of it."""

from collections import Counter
from functools import lru_cache
from typing import NamedTuple

import sevens_env
from tests.env.engine.drivers import EngineDriver
from tests.reference.actions import CALL, FOLD, RAISE
from tests.reference.cards import parse
from tests.reference.referee import Referee
from tests.reference.rules import rules_for

# Building an environment takes longer than playing a hand in it.
environment = lru_cache(maxsize=64)(sevens_env.env)


class Step(NamedTuple):
    seat: int | None  # None once the episode is over
    legal: set[int] | None
    net: list[int]  # each seat's rewards so far


class Episode:
    def __init__(self, game, options, seed, setup):
        self.game, self.options, self.seed, self.setup = game, options, seed, setup
        self.rules, self.actions, self.steps = rules_for(game, **options), [], []

    def start(self, **options):
        env = environment(game=self.game, **self.options | options)
        return EngineDriver(env, self.seed, **self.setup)

    def play(self, choose):
        self.engine = engine = self.start()
        self.first_view = engine.env.view()
        while engine.seat is not None:
            self.steps.append(Step(engine.seat, engine.legal, engine.net))
            self.actions.append(choose(engine.legal))
            engine.step(self.actions[-1])
        self.steps.append(Step(None, None, engine.net))
        self.last_view = engine.env.view()

    def dealt(self, hand_number, first_action):
        """Each seat's cards and the shared card in one hand, counting from 1.

        Passing moves the cards, so they are read as the hand starts. Stud deals them as it goes, so
        they are read at its end, which a match shows only when it is cut short at that hand.
        """
        if self.options.get("hands", 1) == 1:
            view = self.first_view if self.rules.game == "passing" else self.last_view
        else:
            replay = self.start(hands=hand_number)
            for action in self.actions[: first_action if self.rules.game == "passing" else None]:
                if replay.seat is not None:
                    replay.step(action)
            view = replay.env.view()
        cards = [[card for card in seat.cards if card != view.shared] for seat in view.seats]
        seen = [card for hand in cards for card in hand]
        assert len(set(seen)) == len(seen), "a card was dealt twice"
        if self.rules.game == "passing":
            assert {len(hand) for hand in cards} == {self.rules.hand_size}
        if hand_number == 1:
            for given, hand in zip(self.setup["cards"], cards, strict=True):
                is_prefix = given[: len(hand)] == hand[: len(given)]
                assert set(given) <= set(hand) if self.rules.game == "passing" else is_prefix
        return [parse(" ".join(hand)) for hand in cards], view.shared and parse(view.shared)[0]

    def check_pots(self, table):
        """The last hand's pots against the referee's, which has no side for a lone player."""
        pots = self.last_view.pots
        assert len(pots) == len(table.pots)
        for pot, (players, high, low) in zip(pots, table.pots, strict=True):
            if len(players) == 1:
                high, low = {players[0]: sum(high.values()) + sum(low.values())}, {}
            assert list(pot.players) == players
            assert (dict(pot.high.shares), dict(pot.low.shares)) == (high, low)
            assert pot.chips == sum(high.values()) + sum(low.values())
        second, most = sorted(table.paid)[-2:]
        assert [pot.uncalled for pot in pots] == [0] * (len(pots) - 1) + [most - second]

    def check_public_actions(self, first_action):
        """The last hand's are those that were played, less picks. Blind ones come in seat order."""
        played = [(step.seat, a) for step, a in zip(self.steps, self.actions, strict=False)]
        bets = [move for move in played[first_action:] if move[1] in (FOLD, CALL, RAISE)]
        declarations = [move for move in played[first_action:] if move[1] > RAISE]
        if self.rules.game == "passing":
            declarations.sort()
        reported = self.last_view.actions
        assert [(seat, action) for _, seat, action in reported] == bets + declarations

    def audit(self):
        """Assert that the referee agrees throughout; return the events that it counted."""
        referee = Referee(self.rules, self.setup["dealer"], self.setup["stacks"])
        events, taken = Counter(), 0

        def check(seat, legal):
            net = [a - b for a, b in zip(referee.stacks, self.setup["stacks"], strict=True)]
            assert self.steps[taken] == Step(seat, legal, net), f"after {self.actions[:taken]}"

        while not referee.is_over:
            first_action = taken
            referee.deal(*self.dealt(referee.hands_played + 1, taken))
            while referee.turn:
                check(*referee.turn)
                referee.step(self.actions[taken])
                taken += 1
            events += referee.table.events
        check(None, None)
        self.check_pots(referee.table)
        self.check_public_actions(first_action)
        events["later hand"] += referee.hands_played - 1
        events["match cut short"] += referee.hands_played < self.rules.hands
        return events
