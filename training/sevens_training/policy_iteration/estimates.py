"""What the learner's network expects from each choice of a decision."""

from typing import NamedTuple

import numpy as np

from sevens_agents import Bootstrap, Decisions
from sevens_agents.neural.seatwise import compiled
from sevens_agents.neural.seatwise.fields import NUM_CHOICES, SLOTS
from sevens_agents.neural.seatwise.network import SeatwiseNetwork
from sevens_env import Phase, Rules
from sevens_env.arrays import Floats, Ints
from sevens_env.rules.records import engine_rules

FOLD_CHOICE = SLOTS
_BETS_BEYOND_POT = 4


class Estimates(NamedTuple):
    """A row for each decision. The first four make a `Bootstrap`."""

    actions: Ints
    """By choice: its action, or -1."""
    chances: Floats
    values: Floats
    """Likewise: what the network expects to win from the whole hand, in chips."""
    trace_decay: Floats
    staked: Floats
    unit: Floats
    """The network's outputs are `(values + staked) / unit`."""
    phase: Ints

    @property
    def expected(self) -> Floats:
        return np.asarray((self.chances * self.values).sum(axis=1))


class Estimator:
    def __init__(
        self, network: SeatwiseNetwork, rules: Rules, trace_decay: float, may_fold: bool
    ) -> None:
        self._trace_decay, self._may_fold = trace_decay, may_fold
        self._networks = compiled.Networks.of([network.sparse_parameters()])
        self._scratch, self._rules = compiled.Scratch.empty(), engine_rules(rules)

    def bootstrap(self, decisions: Decisions) -> Bootstrap:
        return Bootstrap(*self.estimate(decisions)[:4])

    def estimate(self, decisions: Decisions) -> Estimates:
        states, shape = decisions.states, (len(decisions), NUM_CHOICES)
        actions, (values, chances) = np.empty(shape, np.int64), np.empty((2, *shape), np.float32)
        seen = decisions.observation, decisions.action_mask
        compiled.evaluate(
            self._networks, *seen, self._rules, actions, values, chances, self._scratch
        )
        if not self._may_fold:
            chances[:, FOLD_CHOICE + 1] += chances[:, FOLD_CHOICE]
            chances[:, FOLD_CHOICE] = 0
        own, phase = (np.arange(len(states)), states.actor), states.phase
        staked = states.staked[own].astype(np.float32)[:, None]
        small_bet = states.rules.bet or states.rules.small_bet
        unit = (states.pot + _BETS_BEYOND_POT * small_bet).astype(np.float32)[:, None]
        # Nothing is learned between the picks of one pass or ordering, so there λ is 1. A pass is
        # worth the value of what follows: a play-out from so early would be all noise.
        decay = np.where(states.has_picked[own], 1, (phase >= Phase.BETTING) * self._trace_decay)
        values = values * unit - staked
        return Estimates(actions, chances, values, decay.astype(np.float32), staked, unit, phase)
