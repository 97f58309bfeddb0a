"""The environment and the referee behind one small interface, so a test can drive either."""

import numpy as np

import sevens_env
from tests.reference import cards as deck
from tests.reference.actions import CALL
from tests.reference.referee import Referee
from tests.reference.rules import rules_for


class Driver:
    """Subclasses give `seat` (None once play is over), `legal`, `net` and `step`."""

    def play(self, *actions):
        """Take the actions in turn; return the seats that took them."""
        seats = []
        for action in actions:
            assert action in self.legal, f"seat {self.seat} may only {sorted(self.legal)}"
            seats.append(self.seat)
            self.step(action)
        return seats

    def check_down(self):
        """Check or call until the betting is over."""
        while self.seat is not None and CALL in self.legal:
            self.step(CALL)

    def pick_lowest_cards(self):
        while min(self.legal) in deck.DECK:
            self.step(min(self.legal))


class EngineDriver(Driver):
    def __init__(self, env, seed, **setup):
        self.env = env
        env.reset(seed=seed, options=setup)
        self.net = [0] * len(env.possible_agents)
        self._collect()

    @classmethod
    def start(cls, game, hands, stacks, shared, options):
        env = sevens_env.env(game=game, **options)
        setup = {"cards": [hand.split() for hand in hands], "dealer": len(hands) - 1}
        given = {key: value for key, value in [("stacks", stacks), ("shared", shared)] if value}
        return cls(env, 0, **setup, **given)

    def step(self, action):
        self.env.step(action)
        self._collect()

    def _collect(self):
        env = self.env
        self.rewards = [env.rewards[agent] for agent in env.possible_agents]
        self.net = [a + b for a, b in zip(self.net, self.rewards, strict=True)]
        observation, _, terminated, _, _ = env.last()
        self.seat = None if terminated else env.possible_agents.index(env.agent_selection)
        self.legal = set(np.flatnonzero(observation["action_mask"]).tolist())


class RefereeDriver(Driver):
    def __init__(self, referee):
        self.referee = referee

    @classmethod
    def start(cls, game, hands, stacks, shared, options):
        cards = [deck.parse(hand) for hand in hands]
        named = deck.parse(" ".join([*hands, shared or ""]))
        spare = [card for card in deck.DECK if card not in named]
        shared = named[-1] if shared else spare.pop()
        for hand in cards:
            while spare and len(hand) < 7:
                hand.append(spare.pop())
        referee = Referee(rules_for(game, **options), len(hands) - 1, stacks)
        referee.deal(cards, shared)
        return cls(referee)

    seat = property(lambda self: self.referee.turn and self.referee.turn.seat)
    legal = property(lambda self: self.referee.turn.legal)
    net = property(lambda self: self.referee.payoffs)

    def step(self, action):
        self.referee.step(action)
