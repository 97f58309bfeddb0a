"""The scripted players as policies: the checks that stand between a caller and the kernels."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sevens_agents.archetypes.calibration import book_for
from sevens_agents.archetypes.kernels import NO_ACTION, play_at_random, play_styles
from sevens_agents.archetypes.opponent_model import RIVAL
from sevens_agents.archetypes.styles import ARCHETYPES, style_records
from sevens_agents.batch_checks import checked_batch
from sevens_agents.policy import Policy
from sevens_env import ObservationLayout, Rules, SevensError, game_rules
from sevens_env.errors import one_of
from sevens_env.rules.records import engine_rules
from sevens_env.rules.structure import MAX_SEATS

SCRIPTED = (*ARCHETYPES, "caller", "random")


def scripted_policy(name: str, rules: str | Rules) -> Policy:
    """One of `SCRIPTED`, for a game with these rules."""
    return ScriptedPolicy(one_of("a scripted policy", name, SCRIPTED), game_rules(rules))


class ScriptedPolicy:
    """Keeps nothing between decisions, so one can serve any number of seats, tables and threads."""

    def __init__(self, name: str, rules: Rules) -> None:
        self.name, self.rules = name, rules
        self._observation_size = ObservationLayout(rules).size
        self._knowledge = (
            None
            if name == "random"
            else (engine_rules(rules), style_records([name]), book_for(rules))
        )

    def __repr__(self) -> str:
        return f"scripted_policy({self.name!r}, {self.rules!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return scripted_policy, (self.name, self.rules)  # The book is megabytes, and is remade.

    def act(
        self,
        observation: NDArray[np.float32],
        action_mask: NDArray[np.int8],
        rng: np.random.Generator,
    ) -> NDArray[np.int64]:
        rows, masks = checked_batch(
            observation, action_mask, self.rules.game, self._observation_size
        )
        luck, actions = rng.random(len(rows), np.float32), np.empty(len(rows), np.int64)
        if self._knowledge is None:
            play_at_random(masks, luck, actions)
        else:
            play_styles(rows, masks, luck, *self._knowledge, np.empty(MAX_SEATS, RIVAL), actions)
        if len(actions) and actions.min() == NO_ACTION:
            row = actions.argmin()
            raise SevensError(
                f"row {row} of action_mask allows only {np.flatnonzero(masks[row]).tolist()}: "
                "a mask must allow a card, a call, a high declaration or wait"
            )
        return actions
