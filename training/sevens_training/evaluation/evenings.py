"""Evenings of poker: fixed seats, real stacks, a moving deal, and players who go broke."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sevens_agents import Policy, Tables
from sevens_env import Rules
from sevens_env.arrays import Ints
from sevens_env.rules.options import MAX_CHIPS, at_table_size
from sevens_training.copies import fresh_copy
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
    stacks = np.full((count, seats), rules.stack)
    bought, went_broke = stacks.copy(), np.zeros((count, seats), np.bool_)
    payments, played = np.zeros((count, seats, seats)), np.zeros(count, np.int64)
    dealers, winnings = rng.integers(seats, size=count), [stacks - bought]
    checkpoints = plan.checkpoints
    for hand in range(1, plan.hands + 1):
        dealers = next_dealers(dealers, stacks > 0)
        played += (stacks > 0).sum(axis=1) > 1
        payoffs = _play_one_hand(rules, policies, stacks, dealers, rng)
        gains, losses = payoffs.clip(min=0), -payoffs.clip(max=0)
        payments += losses[:, :, None] * (gains / gains.sum(1, keepdims=True).clip(min=1))[:, None]
        stacks += payoffs
        went_broke |= stacks == 0
        if plan.rebuys:
            bought[stacks == 0] += rules.stack
            stacks[stacks == 0] = rules.stack
        if hand in checkpoints:
            winnings.append(stacks - bought)
    return Evenings(np.stack(winnings, axis=1), went_broke, payments, played)


def next_dealers(dealers: Ints, is_seated: NDArray[np.bool_]) -> Ints:
    """For each table, the first player on the dealer's left."""
    steps = (np.arange(is_seated.shape[1]) - dealers[:, None] - 1) % is_seated.shape[1]
    return np.asarray(np.where(is_seated, steps, is_seated.shape[1]).argmin(axis=1))


def _play_one_hand(
    rules: Rules, policies: Sequence[Policy], stacks: Ints, dealers: Ints, rng: np.random.Generator
) -> Ints:
    """Net chips by table and seat. Those who have chips close up, and play at a smaller table."""
    payoffs, sizes = np.zeros_like(stacks), (stacks > 0).sum(axis=1)
    for size in np.unique(sizes[sizes > 1]).tolist():
        which, table = np.flatnonzero(sizes == size)[:, None], at_table_size(rules, size)
        seating = np.nonzero(stacks[which[:, 0]])[1].reshape(-1, size)
        played = Tables(table, policies, rng)
        dealer = (seating == dealers[which]).argmax(axis=1)
        played.deal(seating, stacks=stacks[which, seating].clip(max=MAX_CHIPS), dealers=dealer)
        payoffs[which, seating] = played.states.payoffs
    return payoffs
