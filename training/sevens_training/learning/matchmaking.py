"""The tables for a rollout, and which opponents sit at them."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from sevens_agents.neural.custom import build_network
from sevens_agents.neural.networks import PolicyNetwork
from sevens_agents.neural.policy import policy_of
from sevens_agents.play.loop import OPEN_SEAT
from sevens_agents.policy import Policy
from sevens_agents.registry import field_members, load_field
from sevens_env import ObservationLayout, Rules
from sevens_env.arrays import Ints
from sevens_env.runtime.kernels import Pause
from sevens_env.runtime.table_batch import TableBatch
from sevens_training.copies import fresh_copy
from sevens_training.learning.config import TrainConfig
from sevens_training.learning.fingerprints import policy_fingerprint
from sevens_training.seeds import deal_seeds

_BETS_PER_REWARD = 10


class Shard(NamedTuple):
    """Some of the tables of one process's share of an update."""

    number: int
    """Counts that process's shards through the whole run."""
    num_tables: int
    rank: int = 0
    threads: int = 1
    """How many threads step the tables."""


class SeatedTables(NamedTuple):
    """Tables that are ready to deal."""

    tables: TableBatch
    opponents: list[Policy]
    seating: Ints
    """By table and seat: an index into `opponents`, or `OPEN_SEAT` for the learner."""


class Arena(Protocol):
    """The learner's interface to a game: it builds networks, and tables with opponents seated."""

    hidden_size: int
    reward_unit: float
    """About the size of a payoff."""
    decisions_per_episode: int
    """Roughly the most decisions in one table's episode, for estimating memory."""

    def new_network(self) -> PolicyNetwork: ...

    def seat_tables(
        self, shard: Shard, past: Sequence[PolicyNetwork], rng: np.random.Generator
    ) -> SeatedTables:
        """Make a shard's tables and seat them. `past` holds the learner's earlier networks."""


def decisions_per_episode(rules: Rules) -> int:
    picks = sum(cards for cards, _ in rules.passes) + rules.hole_cards
    return rules.hands * rules.max_players * (picks + 2 * len(rules.streets))


class SevensArena:
    def __init__(self, config: TrainConfig) -> None:
        self.config = config
        self.table_rules = config.table_rules()
        self.rules = rules = self.table_rules[-1]
        self.hidden_size = ObservationLayout(rules).hidden_size
        self.reward_unit = float(_BETS_PER_REWARD * rules.largest_bet)
        self.decisions_per_episode = decisions_per_episode(rules)
        self._fields = [
            load_field(config.opponents, each) if config.opponent_share else []
            for each in self.table_rules
        ]

    def fingerprints(self) -> dict[str, str]:
        """A fingerprint of each opponent."""
        names = map(str, field_members(self.config.opponents) if self._fields[0] else [])
        return {
            f"the opponent {name}": policy_fingerprint(name, policy)
            for name, policy in zip(names, self._fields[0], strict=True)
        }

    def new_network(self) -> PolicyNetwork:
        return build_network(self.rules, self.config.network, self.config.width, self.config.depth)

    def seat_tables(
        self, shard: Shard, past: Sequence[PolicyNetwork], rng: np.random.Generator
    ) -> SeatedTables:
        # All the processes play one table size at a time, so that none waits long for another.
        size, num_tables = shard.number % len(self.table_rules), shard.num_tables
        rules, field = self.table_rules[size], self._fields[size]
        earlier = [policy_of(past[int(rng.integers(len(past)))], rules)] if past else []
        seating = self._seating(shard, (num_tables, rules.num_players), len(field), rng)
        tables = TableBatch(rules, num_tables, pause=Pause.AFTER_EPISODE, threads=shard.threads)
        tables.reset(deal_seeds(rng, num_tables))
        return SeatedTables(tables, [*map(fresh_copy, field), *earlier], seating)

    def _seating(
        self, shard: Shard, shape: tuple[int, int], field_size: int, rng: np.random.Generator
    ) -> Ints:
        seating, (tables, seats) = np.full(shape, OPEN_SEAT), shape
        # What one shard loses by rounding down, the update's next shard makes up.
        before = (shard.rank * self.config.shards + shard.number % self.config.shards) * tables
        with_field, with_past = (
            int(share * (before + tables)) - int(share * before)
            for share in (self.config.opponent_share, self.config.past_share)
        )
        seating[:with_field] = rng.integers(field_size, size=seating[:with_field].shape)
        seating[with_field : with_field + with_past] = field_size
        seating[rng.random(seating.shape) < self.config.learner_seat_share] = OPEN_SEAT
        seating[np.arange(tables), rng.integers(seats, size=tables)] = OPEN_SEAT
        return seating
