"""The simulations behind the findings: who plays, under which rules, and for how many deals."""

import itertools
import os
from collections.abc import Callable

from sevens_agents import BuiltIn, Field, load_field, load_policy, own_rules, typed_name
from sevens_env import Rules, SevensError
from sevens_env.errors import whole_number
from sevens_training.evaluation.options import Scoring
from sevens_training.findings.hands import Deals, Hands
from sevens_training.findings.ratios import Ratio, Tally

CHAMPION = BuiltIn("champion")
HAND_SIZE = 5
DEFAULT_DEALS = 20_000
MAX_DEALS = 10**9
SCRIPTED_TIMES = 3
"""Scripted tables are quicker to play, so they get more deals."""
_DEALS_PER_BATCH = 4096
_BATCHES_KEPT = 16


class Study:
    """Plays tables as questions ask for them. `deals` is for the policy's own.

    `game`, `seed` and `duplicate` are as in `evaluate_policy`.
    """

    def __init__(
        self,
        policy: str | os.PathLike[str] = CHAMPION,
        *,
        game: str | Rules | None = None,
        deals: int = DEFAULT_DEALS,
        seed: int = 0,
        duplicate: bool | None = None,
    ) -> None:
        if not isinstance(policy, str | os.PathLike):
            raise SevensError("the findings name their policy: give a built-in one, or a file")
        scoring = Scoring(
            own_rules(policy) if game is None else game, seed=seed, duplicate=duplicate
        )
        self.rules, self.seed, self.spec = scoring.rules, scoring.seed, typed_name(policy)
        if self.rules.game != "passing":
            raise SevensError(f"the findings are about passing, not {self.rules.game}")
        if self.rules.hand_size < HAND_SIZE:
            raise SevensError(f"the findings are about five-card hands, not {self.rules.hand_size}")
        self.deals = whole_number("deals", deals, 1, MAX_DEALS)
        self.policy = load_policy(policy, self.rules)
        self.duplicate = scoring.repeats_deals([self.policy])
        self.name = CHAMPION if self.spec == CHAMPION else "policy"
        """What the pages call the policy."""
        self.own_table = "champions" if self.spec == CHAMPION else "copies of the policy"
        self._plays = None if self.duplicate else itertools.count()
        self._kept: dict[int, Hands] = {}

    def total(self, count: Callable[[Deals], Tally], times: int = 1) -> Tally:
        """The sum of `count` over `times` as many deals as the policy's own table has."""
        total: Tally = {}
        for first in range(0, self.deals * times, _DEALS_PER_BATCH):
            size = min(_DEALS_PER_BATCH, self.deals * times - first)
            for key, ratio in count(Deals(self.seed, first, size, self._plays)).items():
                total[key] = total.get(key, Ratio()) + ratio
        return total

    def at_own_table(self, count: Callable[[Hands], Tally]) -> Tally:
        """With the policy in every seat."""
        return self.total(lambda deals: count(self._own_hands(deals)))

    def among(
        self,
        players: str,
        count: Callable[[Hands], Tally],
        rules: Rules | None = None,
        times: int = SCRIPTED_TIMES,
    ) -> Tally:
        """With every seat drawn from a scripted field."""
        table = rules or self.rules
        field = load_field(BuiltIn(players), table)
        return self.total(lambda deals: count(deals.play(table, field)), times)

    def at_both_tables(self, count: Callable[[Hands], Tally]) -> dict[str, Tally]:
        """The policy's own table and then the archetypes', by the heading of each."""
        return {
            f"Among {self.own_table}": self.at_own_table(count),
            "Among archetypes": self.among("archetypes", count),
        }

    def _own_hands(self, deals: Deals) -> Hands:
        hands = self._kept.get(deals.first) or deals.play(self.rules, Field([self.policy]))
        if len(self._kept) < _BATCHES_KEPT:
            self._kept[deals.first] = hands
        return hands
