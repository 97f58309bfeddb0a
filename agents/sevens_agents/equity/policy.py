"""`equity` as a `Policy` object."""

from typing import Any

import numpy as np

from sevens_agents.batch_checks import CheckedPolicy
from sevens_agents.equity.assumptions import ASSUMPTIONS, BY_GAME
from sevens_agents.equity.calibration import odds_tables_for
from sevens_agents.equity.kernels import play_equity
from sevens_agents.equity.sampling import SCRATCH
from sevens_env import Rules, game_rules
from sevens_env.arrays import Floats, Ints, Masks
from sevens_env.errors import one_of
from sevens_env.rules.records import engine_rules

EQUITY = "equity"


class EquityPolicy(CheckedPolicy):
    """Estimates its share of the pot by Monte Carlo sampling, and plays by pot odds."""

    def __init__(self, game: str | Rules) -> None:
        super().__init__(rules := game_rules(game))
        assumed = BY_GAME[one_of("the game of equity", rules.game, BY_GAME)]
        odds = odds_tables_for(rules, assumed.per_card_passed)
        self._records = (engine_rules(rules), np.array([tuple(assumed)], ASSUMPTIONS), odds)

    def __repr__(self) -> str:
        return f"EquityPolicy({self.rules!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return EquityPolicy, (self.rules,)  # The odds tables are large.

    def with_rules(self, rules: Rules) -> "EquityPolicy":
        return EquityPolicy(rules)

    def _choose(self, rows: Floats, masks: Masks, rng: np.random.Generator) -> Ints:
        seeds = rng.integers(2**64, size=len(rows), dtype=np.uint64)
        actions = np.empty(len(rows), np.int64)
        play_equity(rows, masks, seeds, *self._records, np.zeros(1, SCRATCH), actions)
        return actions
