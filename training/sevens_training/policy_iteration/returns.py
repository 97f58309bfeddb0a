"""What the learner's seat wins from a choice: a play-out, mixed with the network's own values."""

from typing import NamedTuple

import numpy as np

from sevens_agents.neural.networks import draw
from sevens_agents.neural.seatwise import compiled
from sevens_agents.neural.seatwise.fields import NUM_CHOICES, SLOTS
from sevens_agents.neural.seatwise.network import SeatwiseNetwork
from sevens_agents.play.play_outs import PlayOuts
from sevens_env import Action
from sevens_env.arrays import Floats, Ints, Masks, Records
from sevens_env.engine.state import NOBODY, Phase
from sevens_env.runtime.common_numbers import Streams
from sevens_env.runtime.table_batch import payoffs_of

FOLD_CHOICE = SLOTS
_BETS_BEYOND_POT = 4


class Decisions(NamedTuple):
    """The learner's decision at each of some tables."""

    observation: Floats
    mask: Masks
    actions: Ints
    """By decision and choice: its action, or -1."""
    values: Floats
    """Likewise: what the network expects to win from the whole hand, in chips."""
    chances: Floats
    staked: Floats
    unit: Floats
    """The network's outputs are `(values + staked) / unit`."""
    phase: Ints
    is_mid_pick: np.typing.NDArray[np.bool_]
    """Whether a card of this pass or ordering is already picked."""

    @property
    def expected(self) -> Floats:
        return np.asarray((self.chances * self.values).sum(axis=1))


class LearnerSeat:
    """Plays the open seat of a `PlayOuts` with a network.

    A return is Q(λ)'s (Harutyunyan et al., 2016): the value expected at the next decision, plus λ
    times the error in the value of what was chosen there.
    """

    def __init__(
        self, loop: PlayOuts, network: SeatwiseNetwork, trace_decay: float, may_fold: bool
    ) -> None:
        self.loop, self._trace_decay, self._may_fold = loop, trace_decay, may_fold
        self._networks = compiled.Networks.of([network.sparse_parameters()])
        self._scratch = compiled.Scratch.empty()

    def decide(self, which: Ints) -> Decisions:
        """The arrays `observation` and `mask` are reused."""
        tables, shape = self.loop.tables, (len(which), NUM_CHOICES)
        seen, mask, seats, _, _ = tables.step(which, np.full(len(which), Action.WAIT))
        actions, (values, chances) = np.empty(shape, np.int64), np.empty((2, *shape), np.float32)
        rules, records = tables.engine_rules, tables.records
        compiled.evaluate(
            self._networks, seen, mask, rules, actions, values, chances, self._scratch
        )
        if not self._may_fold:
            chances[:, FOLD_CHOICE + 1] += chances[:, FOLD_CHOICE]
            chances[:, FOLD_CHOICE] = 0
        staked = records["seats"]["staked"][which, seats].astype(np.float32)[:, None]
        unit = (records["pot"][which] + _BETS_BEYOND_POT * rules["small_bet"]).astype(np.float32)
        phase, is_mid_pick = records["phase"][which], records["seats"]["picked"][which, seats] != 0
        values = values * unit[:, None] - staked
        return Decisions(
            seen, mask, actions, values, chances, staked, unit[:, None], phase, is_mid_pick
        )

    def sample(self, chances: Floats, which: Ints, rng: np.random.Generator) -> Ints:
        """A choice at each table, drawn with its common random number."""
        return draw(chances.cumsum(axis=1, dtype=np.float64), self.loop.generator(which, rng))

    def trace_decay(self, decisions: Decisions) -> Floats:
        """λ on arriving at each decision.

        Nothing is learned between the picks of one pass or ordering, so there it is 1. A pass is
        worth the value of what follows: a play-out from so early would be all noise.
        """
        is_after_pass = decisions.phase < Phase.BETTING
        decay = np.where(decisions.is_mid_pick, 1, np.where(is_after_pass, 0, self._trace_decay))
        return decay.astype(np.float32)

    def returns(
        self,
        copies: Records,
        streams: Streams,
        seating: Ints,
        actions: Ints,
        rng: np.random.Generator,
    ) -> Floats:
        """Net chips from playing each action. In a pass, the rivals must have picked already."""
        which, seats = self.loop.start(copies, streams, seating), copies["actor"].copy()
        is_pass = copies["phase"] == Phase.PASSING
        returns, weights = np.zeros(len(which), np.float32), np.ones(len(which), np.float32)
        while len(which):
            alone = is_pass[which]
            self.loop.pick_alone(which[alone], actions[alone])
            self.loop.play(rng, which[~alone], actions[~alone])
            which = which[copies["actor"][which] != NOBODY]
            decisions = self.decide(which)
            returns[which] += weights[which] * decisions.expected
            weights[which] *= self.trace_decay(decisions)
            chosen = np.arange(len(which)), self.sample(decisions.chances, which, rng)
            actions = decisions.actions[chosen]
            weights[which[actions == Action.FOLD]] = 0  # The value of a fold has no error.
            returns[which] -= weights[which] * decisions.values[chosen]
            which, actions = which[weights[which] > 0], actions[weights[which] > 0]
        return np.asarray(returns + weights * payoffs_of(copies)[np.arange(len(seats)), seats])
