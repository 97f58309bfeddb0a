"""Evenings of poker: fixed seats, stacks that carry over, and players who go broke."""

from collections.abc import Sequence

import numpy as np

from sevens_agents.batch_checks import CheckedPolicy
from sevens_agents.play.loop import with_own_states
from sevens_agents.play.tables import Tables
from sevens_agents.policy import Policy, PolicyWithMemory, declared, under_rules
from sevens_env import Rules
from sevens_env.arrays import Flags, Floats, Ints, Masks
from sevens_env.rules.options import MAX_CHIPS


class _WholeEvening:
    """A policy with memory, whose episode is the evening, although each hand is dealt apart.

    Attributes:
        places: The evening and the seat that each table's seats stand for, once players have left.
    """

    places: tuple[Ints, Ints] | None = None

    def __init__(self, policy: PolicyWithMemory) -> None:
        self._policy = with_own_states(policy)

    def act(self, observation: Floats, action_mask: Masks, rng: np.random.Generator) -> Ints:
        return self._policy.act(observation, action_mask, rng)

    def locate(self, tables: Ints, seats: Ints) -> None:
        if self.places:
            tables, seats = self.places[0][tables], self.places[1][tables, seats]
        self._policy.locate(tables, seats)

    def end_hands(self, observation: Floats) -> None:
        if end_hands := getattr(self._policy, "end_hands", None):
            end_hands(observation)

    def end_episodes(self, tables: Ints) -> None:
        pass


def for_an_evening(policy: Policy) -> Policy:
    """The same player, with any memory lasting from one episode to the next."""
    return _WholeEvening(policy) if isinstance(policy, PolicyWithMemory) else policy


class EveningTables:
    """Many evenings side by side. Unlike a match, an evening goes on when a player is broke.

    A `PolicyWithMemory` remembers each evening until `end`, and observes the end of every hand.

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
        self._players: dict[tuple[int, int], tuple[Policy, Policy]] = {}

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
            rules = self.rules.at_table_size(size)
            players = [self._player(policy, rules) for policy in policies]
            for player in players:
                if isinstance(player, _WholeEvening):
                    player.places = which[:, 0], seating
            tables = Tables(rules, players, rng)
            dealer = (seating == dealers[which]).argmax(axis=1)
            tables.deal(seating, stacks=stacks[which, seating], dealers=dealer)
            tables.show_ends()
            payoffs[which, seating] = tables.states.payoffs
        return payoffs

    def end(self) -> None:
        """Tell the policies with memory that the evenings are over."""
        for _, player in self._players.values():
            if isinstance(player, _WholeEvening):
                player._policy.end_episodes(np.arange(len(self.stacks)))
        self._players = {}

    def _player(self, policy: Policy, rules: Rules) -> Policy:
        """Our own policies play any table size, and so keep their memory when a rival leaves."""
        if not isinstance(policy, PolicyWithMemory):
            return policy
        if isinstance(policy, CheckedPolicy) or not declared(policy, "with_rules"):
            rules = self.rules
        if (key := (id(policy), rules.num_players)) not in self._players:
            self._players[key] = policy, for_an_evening(under_rules(policy, rules))  # Holds the id.
        return self._players[key][1]
