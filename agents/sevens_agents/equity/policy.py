"""`equity` as a policy: the checks that stand between a caller and the kernel."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sevens_agents.archetypes.kernels import NO_ACTION
from sevens_agents.batch_checks import checked_batch
from sevens_agents.equity.assumptions import BY_GAME, Beliefs, belief_records
from sevens_agents.equity.calibration import almanac_for
from sevens_agents.equity.kernels import play_equity
from sevens_agents.equity.sampling import DESK
from sevens_env import ObservationLayout, Rules, SevensError, game_rules
from sevens_env.rules.records import engine_rules

EQUITY = "equity"


class EquityPolicy:
    """Keeps nothing between decisions, so one can serve any number of seats, tables and threads."""

    def __init__(self, game: str | Rules, beliefs: Beliefs | None = None) -> None:
        self.rules = rules = game_rules(game)
        self.beliefs = beliefs = beliefs or BY_GAME[rules.game]
        self._observation_size = ObservationLayout(rules).size
        almanac = almanac_for(rules, beliefs.per_card_passed)
        self._knowledge = (engine_rules(rules), belief_records(beliefs), almanac)

    def __repr__(self) -> str:
        return f"EquityPolicy({self.rules!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return EquityPolicy, (self.rules, self.beliefs)  # The almanac is large, and is remade.

    def act(
        self,
        observation: NDArray[np.float32],
        action_mask: NDArray[np.int8],
        rng: np.random.Generator,
    ) -> NDArray[np.int64]:
        rows, masks = checked_batch(
            observation, action_mask, self.rules.game, self._observation_size
        )
        seeds = rng.integers(2**64, size=len(rows), dtype=np.uint64)
        actions = np.empty(len(rows), np.int64)
        play_equity(rows, masks, seeds, *self._knowledge, np.zeros(1, DESK), actions)
        if len(actions) and actions.min() == NO_ACTION:
            row = actions.argmin()
            raise SevensError(
                f"row {row} comes from no table of {self.rules.game}: a hand has at most "
                f"{self.rules.hand_size} cards, and a mask allows some of them, a call, a high "
                f"declaration or wait, not {np.flatnonzero(masks[row]).tolist()}"
            )
        return actions
