"""`equity` as a policy: the checks that stand between a caller and the kernel."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sevens_agents.equity.almanac import almanac_for
from sevens_agents.equity.beliefs import BY_GAME, Beliefs, belief_records
from sevens_agents.equity.kernels import NO_ACTION, play_equity
from sevens_agents.equity.sampling import DESK
from sevens_env import NUM_ACTIONS, ObservationLayout, Rules, SevensError, game_rules
from sevens_env.rules import engine_rules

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
        rows = self._batch("observation", observation, self._observation_size, np.float32)
        masks = self._batch("action_mask", action_mask, NUM_ACTIONS, np.int8)
        if len(rows) != len(masks):
            raise SevensError(
                f"{EQUITY} needs a mask for each of {len(rows)} observations, not {len(masks)}"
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

    def _batch(self, name: str, values: Any, width: int, dtype: type) -> NDArray[Any]:
        """The values in the one form that the kernel is compiled for."""
        array = np.asarray(values)
        if array.ndim != 2 or array.shape[1] != width or array.dtype.kind not in "biuf":
            raise SevensError(
                f"{name} in {self.rules.game} must be numbers of shape (rows, {width}), "
                f"not {array.dtype} values of shape {array.shape}"
            )
        return array if array.dtype == dtype and array.flags.carray else array.astype(dtype, "C")
