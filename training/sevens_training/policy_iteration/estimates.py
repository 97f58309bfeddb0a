"""What the learner's network expects from each choice of a decision."""

from typing import NamedTuple

import numpy as np

from sevens_agents import Bootstrap, Decisions
from sevens_agents.neural import SeatwiseNetwork
from sevens_env import Phase, SevensError
from sevens_env.arrays import Floats, Ints

FOLD_CHOICE = SeatwiseNetwork.slots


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
    def __init__(self, network: SeatwiseNetwork, trace_decay: float, may_fold: bool) -> None:
        if (compiled := network.compiled_copy()) is None:
            raise SevensError("policy iteration needs a seatwise network that can be compiled")
        self._compiled, self._trace_decay, self._may_fold = compiled, trace_decay, may_fold

    def bootstrap(self, decisions: Decisions) -> Bootstrap:
        states = decisions.states
        actions, chances, values = self._compiled.values(states)
        if not self._may_fold:
            chances[:, FOLD_CHOICE + 1] += chances[:, FOLD_CHOICE]
            chances[:, FOLD_CHOICE] = 0
        # Nothing is learned between the picks of one pass or ordering, so there λ is 1. A pass is
        # worth the value of what follows: a play-out from so early would be all noise.
        is_midway = states.has_picked[np.arange(len(states)), states.actor]
        decay = np.where(is_midway, 1, (states.phase >= Phase.BETTING) * self._trace_decay)
        return Bootstrap(actions, chances, values, decay.astype(np.float32))

    def estimate(self, decisions: Decisions) -> Estimates:
        scale = SeatwiseNetwork.value_scale(decisions.states)
        return Estimates(*self.bootstrap(decisions), *scale, decisions.states.phase)
