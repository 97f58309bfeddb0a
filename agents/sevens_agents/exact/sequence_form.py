"""Strategies on a `GameTree`: how often they reach each sequence, and what each one wins."""

import functools

import numpy as np
from numpy.typing import NDArray

from sevens_env import Rules
from sevens_env.arrays import Ints
from sevens_env.tree import GameTree, game_tree

Reals = NDArray[np.float64]


class SequenceForm:
    """A *strategy* gives each sequence its probability at its information set, for all seats."""

    def __init__(self, tree: GameTree) -> None:
        self.tree = tree
        owners, actions = tree.action_masks.nonzero()
        self.sets, self.actions = np.append(0, owners), np.append(0, actions)
        """By sequence: its information set and its action."""
        self.seats = np.append(-1, tree.seats[owners])
        self.sizes: Ints = np.bincount(owners, minlength=len(tree.seats))
        self.starts = 1 + np.append(0, self.sizes.cumsum())
        """By information set: its first sequence. An extra entry ends the last."""
        self._payoffs = tree.payoffs / tree.num_deals

    def sequences(self, level: slice) -> slice:
        return slice(self.starts[level.start], self.starts[level.stop])

    def normalised(self, weights: Reals) -> Reals:
        """A strategy in proportion to `weights`. Where all are 0, it is uniform."""
        totals = np.append(
            weights[0], np.add.reduceat(weights, self.starts[:-1]).repeat(self.sizes)
        )
        return np.asarray(
            np.divide(weights, totals, out=1 / self.sizes[self.sets], where=totals > 0)
        )

    def reach(self, strategy: Reals) -> Reals:
        """By sequence: the product of its seat's probabilities on the way."""
        reach = np.ones(len(strategy))
        for level in self.tree.levels:
            own = self.sequences(level)
            reach[own] = reach[self.tree.parents[level]].repeat(self.sizes[level]) * strategy[own]
        return reach

    def values(self, seat: int, reach: Reals, strategy: Reals | None = None) -> Reals:
        """A seat's counterfactual value of each of its sequences, against the others' `reach`.

        It plays on by `strategy`, or else as well as it can. Entry 0 is for the whole hand.
        """
        weights = self._payoffs[seat]
        for other, endings in enumerate(self.tree.endings):
            if other != seat:
                weights = weights * reach.take(endings)
        values = np.bincount(self.tree.endings[seat], weights, len(reach))
        for level in reversed(self.tree.levels):
            own = self.sequences(level)
            starts = self.starts[level] - own.start
            if strategy is None:
                of_sets = np.maximum.reduceat(values[own], starts)
            else:
                of_sets = np.add.reduceat(values[own] * strategy[own], starts)
            values += np.bincount(self.tree.parents[level], of_sets, len(values))
        return np.asarray(values, np.float64)

    def best_responses(self, strategy: Reals) -> list[float]:
        """By seat: the most that it can win, in a hand, if all the others keep to `strategy`."""
        reach = self.reach(strategy)
        return [float(self.values(seat, reach)[0]) for seat in range(self.tree.rules.num_players)]


@functools.lru_cache(maxsize=1)  # Training measures the same game again and again.
def sequence_form(rules: Rules) -> SequenceForm:
    return SequenceForm(game_tree(rules))
