"""The tables for a rollout, and which opponents sit at them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sevens_agents import OPEN_SEAT, Field, Policy, Tables, fresh_copy, load_field
from sevens_agents.neural import Network, TrainedPolicy, make_network
from sevens_env import ObservationLayout, Rules
from sevens_env.arrays import Ints
from sevens_training.learning.config import TrainConfig
from sevens_training.learning.fingerprints import OPPONENT, policy_fingerprint

_BETS_PER_REWARD = 10


class Shard(NamedTuple):
    """Some of the tables of one process's share of an update."""

    number: int
    """Counts that process's shards through the whole run."""
    num_tables: int
    rank: int = 0
    threads: int = 1
    """How many threads step the tables."""


def decisions_per_episode(rules: Rules) -> int:
    picks = sum(cards for cards, _ in rules.passes) + rules.hole_cards
    return rules.hands * rules.max_players * (picks + 2 * len(rules.streets))


class Matchmaker:
    """All that a learner knows of the game: it builds networks, and tables with opponents."""

    def __init__(self, config: TrainConfig) -> None:
        self.config = config
        self.table_rules = config.table_rules()
        self.rules = rules = self.table_rules[-1]
        self.hidden_size = ObservationLayout(rules).hidden_size
        self.reward_unit = float(_BETS_PER_REWARD * rules.largest_bet)
        """About the size of a payoff."""
        self.decisions_per_episode = decisions_per_episode(rules)
        opponents = config.opponents if config.opponent_share else ()
        self._fields = [load_field(opponents, each) for each in self.table_rules if opponents]

    def fingerprints(self) -> dict[str, str]:
        """A fingerprint of each opponent."""
        return {
            f"{OPPONENT}{name}": policy_fingerprint(str(name), policy)
            for field in self._fields[:1]
            for name, policy in zip(Field(self.config.opponents), field, strict=True)
        }

    def new_network(self) -> Network:
        return make_network(self.config.network, self.rules, self.config.width, self.config.depth)

    def seat_tables(
        self,
        shard: Shard,
        past: Sequence[Network],
        rng: np.random.Generator,
        present: Network | None = None,
    ) -> tuple[Tables, Ints]:
        """A shard's tables, and a seating in which the learner's seats are open.

        `past` holds the learner's earlier networks. `present` becomes the tables' last policy.
        """
        # All the processes play one table size at a time, so that none waits long for another.
        size = shard.number % len(self.table_rules)
        rules, field = self.table_rules[size], self._fields[size] if self._fields else None
        own = [past[int(rng.integers(len(past)))]] if past else []
        own += [] if present is None else [present]
        policies = [*map(fresh_copy, field or ()), *(TrainedPolicy(each, rules) for each in own)]
        seating = self._seating(shard, rules.num_players, field, rng)
        return Tables(rules, policies, rng, threads=shard.threads), seating

    def _seating(
        self, shard: Shard, seats: int, field: Field[Policy] | None, rng: np.random.Generator
    ) -> Ints:
        tables = shard.num_tables
        seating = np.full((tables, seats), OPEN_SEAT)
        # What one shard loses by rounding down, the update's next shard makes up.
        before = (shard.rank * self.config.shards + shard.number % self.config.shards) * tables
        with_field, with_past = (
            int(share * (before + tables)) - int(share * before)
            for share in (self.config.opponent_share, self.config.past_share)
        )
        if field:
            seating[:with_field] = field.seating(rng, with_field, seats)
        seating[with_field : with_field + with_past] = len(field or ())
        seating[rng.random(seating.shape) < self.config.learner_seat_share] = OPEN_SEAT
        seating[np.arange(tables), rng.integers(seats, size=tables)] = OPEN_SEAT
        return seating
