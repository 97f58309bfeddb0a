"""A batch of finished hands as arrays, and what another declaration would have won."""

import functools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sevens_agents import Field, Policy, Tables, fresh_copy
from sevens_env import Action, Rules, TableStates, evaluate
from sevens_env.arrays import Flags, Ints
from sevens_training.seeds import Stream, deal_seeds, generator

SIX_FOUR, SIX_FIVE = 0x64321, 0x6FFFF
"""The best low, and the worst value of a six-high one."""
NO_LOW = 2**31 - 1
"""Worse than every low."""
RANKS = "23456789TJQKA"
"""A card's rank is at the index `card // 4`."""
DECLARATIONS = {"Low": Action.LOW, "High": Action.HIGH, "Piggy": Action.BOTH}


@functools.cache
def high_of(cards: str) -> int:
    """The value of five cards as a high hand, in which a seven is wild."""
    return evaluate(cards).high.value


def five_of(rank: str) -> int:
    return high_of(f"{rank}c {rank}d {rank}h {rank}s 7c")


class Hands:
    """Every array is by deal and seat. Folded seats have hands too."""

    def __init__(self, states: TableStates, seating: Ints | None = None) -> None:
        self.states, self.rules, self.seating = states, states.rules, seating
        self.payoffs, self.high, self.low = states.payoffs, states.high, states.low
        self.going_high, self.going_low = states.going_high, states.going_low
        self.declared, self.folded = self.going_high | self.going_low, states.folded

    def matched_low(self) -> Flags:
        """Whether a rival who went low has as good a low, or better."""
        return self.low >= -_best_of_the_others(-np.where(self.going_low, self.low, NO_LOW))

    def takings(self, which: Flags, high: int | None = None) -> dict[str, Ints]:
        """By declaration: what these seats would take from the pot, each changing alone.

        Declarations are blind and come last, so this is exact. The engine settles each again.
        `high` replaces the value of the seat's high hand.
        """
        takings = {name: np.zeros(which.shape, np.int64) for name in DECLARATIONS}
        deals, seats = np.nonzero(which)
        contested = self.states[deals]
        for name, action in DECLARATIONS.items():
            settled = contested.redeclared(seats, action, high)
            won = settled.won_high + settled.won_low
            takings[name][which] = won[np.arange(len(seats)), seats]
        return takings


def _best_of_the_others(values: Ints) -> Ints:
    second, best = np.sort(values)[:, -2:].T[:, :, None]
    return np.asarray(np.where(values == best, second, best))


class Deals(NamedTuple):
    """A batch of deals. Played again, it has the same cards, dealers and seating."""

    seed: int
    first: int
    size: int
    plays: Iterator[int] | None = None
    """If given, it numbers each play, so that no two have the same deals."""

    def play(self, rules: Rules, field: Field[Policy], lone: Policy | None = None) -> Hands:
        """Seats are drawn evenly from `field`, but `lone` takes seat 0. Copies of them play."""
        number = () if self.plays is None else (next(self.plays),)
        rng = generator(self.seed, Stream.EVALUATION, self.first, *number)
        seeds = deal_seeds(rng, self.size)
        seating = field.seating(rng, self.size, rules.num_players)
        if lone is not None:
            seating[:, 0] = len(field)
            field = Field([*field, lone])
        tables = Tables(rules, map(fresh_copy, field), rng)
        tables.deal(seating, seeds=seeds)
        return Hands(tables.states, seating)
