"""The jobs of a home game: evenings of poker, with a tally of who paid whom."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sevens_agents import EveningTables, Policy, fresh_copy
from sevens_env import Rules
from sevens_env.arrays import Ints
from sevens_training.seeds import Stream, generator

EVENINGS_PER_JOB = 512
_MOST_CHECKPOINTS = 20


class Plan(NamedTuple):
    rules: Rules
    policies: Sequence[Policy]
    """By seat."""
    hands: int
    evenings: int
    rebuys: bool
    seed: int

    @property
    def checkpoints(self) -> Ints:
        """After how many hands the winnings are noted."""
        return np.unique(np.linspace(0, self.hands, _MOST_CHECKPOINTS + 1).round().astype(np.int64))


class Evenings(NamedTuple):
    """The first axis of each array is the evening."""

    winnings: Ints
    """By checkpoint and seat: the stack, less all that was bought."""
    went_broke: NDArray[np.bool_]
    payments: NDArray[np.float64]
    """By payer and payee. A hand's losses are shared among its winners, in proportion."""
    hands: Ints
    """Fewer than planned if only one player was left."""


def play_evenings(plan: Plan, first: int) -> Evenings:
    """One job's evenings, side by side."""
    rng, rules = generator(plan.seed, Stream.EVENINGS, first), plan.rules
    count, seats = min(EVENINGS_PER_JOB, plan.evenings - first), rules.num_players
    policies = list(map(fresh_copy, plan.policies))
    tables = EveningTables(rules, count, rebuys=plan.rebuys)
    went_broke = np.zeros((count, seats), np.bool_)
    payments, played = np.zeros((count, seats, seats)), np.zeros(count, np.int64)
    dealers, winnings = rng.integers(seats, size=count), [tables.winnings]
    checkpoints = plan.checkpoints
    for hand in range(1, plan.hands + 1):
        dealers = tables.next_dealers(dealers)
        played += (tables.stacks > 0).sum(axis=1) > 1
        payoffs = tables.play_hand(policies, dealers, rng)
        gains, losses = payoffs.clip(min=0), -payoffs.clip(max=0)
        payments += losses[:, :, None] * (gains / gains.sum(1, keepdims=True).clip(min=1))[:, None]
        went_broke |= tables.settle(payoffs)
        if hand in checkpoints:
            winnings.append(tables.winnings)
    return Evenings(np.stack(winnings, axis=1), went_broke, payments, played)
