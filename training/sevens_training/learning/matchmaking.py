"""The tables for a rollout, and which opponents sit at them."""

import copy
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from sevens_agents import OPEN_SEAT, Field, Policy, Tables, fresh_copy, load_policy
from sevens_agents.neural import Network, TrainedPolicy, make_network
from sevens_env import ObservationLayout, Rules
from sevens_env.arrays import Floats, Ints
from sevens_training.learning.config import TrainConfig
from sevens_training.learning.fingerprints import OPPONENT, policy_fingerprint
from sevens_training.learning.metrics import Figures, short_names
from sevens_training.seeds import Stream, generator

_BETS_PER_REWARD = 10
_TREMBLING = 5, 30
"""The range of a trembling rival's temperature, as a multiple of the learner's."""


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
        self._field = field = Field(config.opponents) if config.opponent_share else None
        self._specs, self._places = field.distinct() if field else ([], np.zeros(0, np.int64))
        self._opponents = [
            [load_policy(spec, each) for spec in self._specs] for each in self.table_rules
        ]
        for rules in _covering(config.varied_rules(), config.vary):
            for opponent in self._opponents[-1]:  # One that cannot play by them is refused now.
                load_policy(opponent, rules)
        names = [*(field.names if field else ()), *["past"] * bool(config.past_share)]
        self.opponent_names = [*short_names(names).values()]
        """What the metrics call the first of the tables' policies: all but the present network."""

    def fingerprints(self) -> dict[str, str]:
        """A fingerprint of each opponent."""
        return {
            f"{OPPONENT}{name}": policy_fingerprint(str(name), policy)
            for name, policy in zip(self._specs, self._opponents[0], strict=True)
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
        rules, opponents = self._rules_of(shard.number)
        own = [past[int(rng.integers(len(past)))]] if past else []
        trembles = present is not None and self.config.tremble_share > 0
        if present is not None:
            own += [_warmer(present, rng), present] if trembles else [present]
        policies = [*map(fresh_copy, opponents), *(TrainedPolicy(each, rules) for each in own)]
        seating = self._seating(shard, rules.num_players, rng)
        if trembles:
            is_chosen = rng.random(len(seating)) < self.config.tremble_share
            (chosen,) = (is_chosen & (seating == OPEN_SEAT).all(axis=1)).nonzero()
            seating[chosen, rng.integers(rules.num_players, size=len(chosen))] = len(policies) - 2
        return Tables(rules, policies, rng, threads=shard.threads), seating

    def _rules_of(self, number: int) -> tuple[Rules, list[Policy]]:
        """All the processes play the same rules at a time, so that none waits long for another."""
        config = self.config
        share = config.vary_share if config.vary else 0
        if int(share * (number + 1)) == (varied := int(share * number)):
            size = (number - varied) % len(self.table_rules)
            return self.table_rules[size], self._opponents[size]
        rng = generator(config.seed, Stream.RULES, number)
        drawn = {name: values[rng.integers(len(values))] for name, values in config.vary.items()}
        return config.variant(**drawn), self._opponents[-1]  # `Tables` suits them to the rules.

    def _seating(self, shard: Shard, seats: int, rng: np.random.Generator) -> Ints:
        tables, field = shard.num_tables, self._field
        seating = np.full((tables, seats), OPEN_SEAT)
        # What one shard loses by rounding down, the update's next shard makes up.
        before = (shard.rank * self.config.shards + shard.number % self.config.shards) * tables
        with_field, with_past = (
            int(share * (before + tables)) - int(share * before)
            for share in (self.config.opponent_share, self.config.past_share)
        )
        if field:  # An order is laid out for seat 0, and turned once the learner's seat is drawn.
            first = 0 if field.draw == "order" else None
            seating[:with_field] = self._places[field.seating(rng, with_field, seats, first)]
        seating[with_field : with_field + with_past] = len(self._specs)
        seating[rng.random(seating.shape) < self.config.learner_seat_share] = OPEN_SEAT
        own = rng.integers(seats, size=(tables, 1))
        if field and field.draw == "order":
            seating = np.take_along_axis(seating, (np.arange(seats) - own) % seats, axis=1)
        np.put_along_axis(seating, own, OPEN_SEAT, axis=1)
        return seating


def _warmer(network: Network, rng: np.random.Generator) -> Network:
    twin = copy.deepcopy(network)
    least, most = _TREMBLING
    twin.sharpen(1 / math.exp(rng.uniform(math.log(least), math.log(most))))
    return twin


def _covering(variants: Sequence[Rules], options: Iterable[str]) -> set[Rules]:
    """A few of the variants, in which each of these options has all its values."""
    return {*{(n, getattr(rules, n)): rules for n in options for rules in variants}.values()}


def opponent_figures(names: Sequence[str], played: Iterable[tuple[Ints, Floats]]) -> Figures:
    """Each opponent's share of the opponents' seats, and what the learner won where it sat.

    `names` are a matchmaker's. `played` has each shard's seating, and by table the mean winnings
    of the learner's seats.
    """
    seats, won = np.zeros((2, len(names)))
    for seating, winnings in played:
        is_met = (seating != OPEN_SEAT) & (seating < len(names))
        seats += np.bincount(seating[is_met], minlength=len(names))
        won += np.bincount(seating[is_met], winnings[is_met.nonzero()[0]], len(names))
    figures = {}
    for name, count, total in zip(names, seats.tolist(), won.tolist(), strict=True):
        figures[f"met/{name}"] = count / max(float(seats.sum()), 1)
        figures |= {f"won_from/{name}": total / count} if count else {}
    return figures
