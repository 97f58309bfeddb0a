"""The scripted players as `Policy` objects."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sevens_agents.archetypes.calibration import odds_tables_for
from sevens_agents.archetypes.kernels import play_at_random, play_styles
from sevens_agents.archetypes.opponent_model import RIVAL
from sevens_agents.archetypes.styles import ARCHETYPES, STYLES, Style, style_records
from sevens_agents.batch_checks import CheckedPolicy, CompiledForm, Kernel
from sevens_agents.policy import Policy
from sevens_env import GAMES, Rules, game_rules
from sevens_env.arrays import Floats, Ints, Masks, Records
from sevens_env.errors import one_of
from sevens_env.rules.records import engine_rules
from sevens_env.rules.structure import MAX_SEATS

SCRIPTED = (*ARCHETYPES, "caller", "random")
"""The names of the scripted players: the five archetypes and two baselines."""


def scripted_policy(name: str, rules: str | Rules) -> Policy:
    """The scripted player with this name, for a game's name or its rules."""
    return ScriptedPolicy(one_of("a scripted policy", name, SCRIPTED), game_rules(rules))


class ScriptedPolicy(CheckedPolicy):
    """Plays a `Style`, given as itself or by its name, or else uniformly at random."""

    def __init__(self, style: str | Style, rules: Rules) -> None:
        super().__init__(rules)
        self._given, self.name = style, style if isinstance(style, str) else "style"
        self.style = STYLES.get(style) if isinstance(style, str) else style
        if self.style:
            one_of("the game of a scripted player", rules.game, GAMES)

    @functools.cached_property
    def _records(self) -> tuple[Records, Records, Records]:
        """Made on first use, since the odds take a second and need the engine compiled."""
        assert self.style
        return engine_rules(self.rules), style_records([self.style]), odds_tables_for(self.rules)

    def __repr__(self) -> str:
        return f"load_policy({self._given!r}, {self.rules!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return ScriptedPolicy, (self._given, self.rules)  # The odds tables are megabytes.

    def with_rules(self, rules: Rules) -> "ScriptedPolicy":
        return ScriptedPolicy(self._given, rules)

    def compiled_form(self, rules: Rules) -> CompiledForm:
        if rules != self.rules:
            return CompiledForm()
        if self.style is None:
            return CompiledForm(Kernel.RANDOM)
        return CompiledForm(Kernel.STYLE, *self._records[1:])

    @property
    def probabilities(self) -> Callable[[Floats, Masks], NDArray[np.float64]] | None:
        """Only `random` has them. A style's are found by sampling."""
        return None if self.style else self._uniform

    def _uniform(self, observation: Floats, action_mask: Masks) -> NDArray[np.float64]:
        is_legal = self._checked(observation, action_mask)[1] != 0
        return np.asarray(is_legal / is_legal.sum(axis=1, keepdims=True))

    def _choose(self, rows: Floats, masks: Masks, rng: np.random.Generator) -> Ints:
        uniform, actions = rng.random(len(rows), np.float32), np.empty(len(rows), np.int64)
        if self.style is None:
            play_at_random(masks, uniform, actions)
        else:
            play_styles(rows, masks, uniform, *self._records, np.empty(MAX_SEATS, RIVAL), actions)
        return actions
