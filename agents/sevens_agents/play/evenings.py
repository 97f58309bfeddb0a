"""Evenings of poker: fixed seats, stacks that carry over, and players who go broke."""

from collections.abc import Sequence

import numpy as np

from sevens_agents.play.tables import Tables
from sevens_agents.policy import Policy
from sevens_env import Rules
from sevens_env.arrays import Flags, Ints
from sevens_env.rules.options import MAX_CHIPS


class EveningTables:
    """Many evenings side by side. Unlike a match, an evening goes on when a player is broke.

    Args:
        rules: Everyone starts with their `stack`.
        count: How many evenings.
        rebuys: Whether a broke player buys that stack again, or leaves.

    Attributes:
        stacks: By evening and seat.
        winnings: Likewise: the stack, less all that was bought.
    """

    def __init__(self, rules: Rules, count: int, *, rebuys: bool) -> None:
        self.rules, self.rebuys = rules, rebuys
        self.stacks = np.full((count, rules.num_players), rules.stack)
        self.winnings = np.zeros_like(self.stacks)

    @property
    def table_stakes(self) -> Ints:
        """What each seat brings to the next hand: its stack, up to the most that a table takes."""
        return self.stacks.clip(max=MAX_CHIPS)

    def settle(self, payoffs: Ints) -> Flags:
        """Add a hand's net chips. Returns who is broke, before any of them buys in again."""
        self.stacks, self.winnings = self.stacks + payoffs, self.winnings + payoffs
        is_broke: Flags = self.stacks == 0
        if self.rebuys:
            self.stacks[is_broke] = self.rules.stack
        return is_broke

    def next_dealers(self, dealers: Ints) -> Ints:
        """For each evening, the first player with chips on this dealer's left."""
        seats = self.rules.num_players
        steps = (np.arange(seats) - dealers[:, None] - 1) % seats
        return np.asarray(np.where(self.stacks > 0, steps, seats).argmin(axis=1))

    def play_hand(
        self, policies: Sequence[Policy], dealers: Ints, rng: np.random.Generator
    ) -> Ints:
        """Play a hand with a policy for each seat, and return the net chips to `settle`.

        Those who have chips close up, and play at a smaller table.
        """
        stacks = self.table_stakes
        payoffs, sizes = np.zeros_like(stacks), (stacks > 0).sum(axis=1)
        for size in np.unique(sizes[sizes > 1]).tolist():
            which = np.flatnonzero(sizes == size)[:, None]
            seating = np.nonzero(stacks[which[:, 0]])[1].reshape(-1, size)
            tables = Tables(self.rules.at_table_size(size), policies, rng)
            dealer = (seating == dealers[which]).argmax(axis=1)
            tables.deal(seating, stacks=stacks[which, seating], dealers=dealer)
            payoffs[which, seating] = tables.states.payoffs
        return payoffs
