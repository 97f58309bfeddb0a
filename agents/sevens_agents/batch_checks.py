"""The base of our own policies, which checks a batch before compiled code reads it."""

import abc
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sevens_env import NUM_ACTIONS, ObservationLayout, Rules, SevensError
from sevens_env.runtime.kernels import Floats, Ints, Masks

NO_ACTION = -1
"""What a kernel chooses for a row that no table could have produced."""


class CheckedPolicy(abc.ABC):
    """A policy with no memory, so that one object can serve many seats, tables and threads."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self._observation_size = ObservationLayout(rules).size

    def act(self, observation: Floats, action_mask: Masks, rng: np.random.Generator) -> Ints:
        """Choose a legal action for each row of a batch.

        Args:
            observation: Numbers of shape (rows, the game's observation size).
            action_mask: Shape (rows, 59), non-zero where an action is legal.
            rng: The source of all the policy's randomness.

        Raises:
            SevensError: If a shape is wrong, or a row cannot come from a table of this game.
        """
        rows, masks = self._checked(observation, action_mask)
        actions = self._choose(rows, masks, rng)
        if len(actions) and actions.min() == NO_ACTION:
            row = actions.argmin()
            raise SevensError(
                f"row {row} of action_mask allows only {np.flatnonzero(masks[row]).tolist()}, "
                f"which with its observation cannot come from a table of {self.rules.game}"
            )
        return actions

    @abc.abstractmethod
    def _choose(self, rows: Floats, masks: Masks, rng: np.random.Generator) -> Ints:
        """An action, or `NO_ACTION`, for each row of a checked batch."""

    def _checked(self, observation: Any, action_mask: Any) -> tuple[Floats, Masks]:
        """The batch with the dtypes and memory layout that kernels take."""
        game = self.rules.game
        rows = _matrix(f"observation in {game}", observation, self._observation_size, np.float32)
        masks = _matrix(f"action_mask in {game}", action_mask, NUM_ACTIONS, np.int8)
        if len(rows) != len(masks):
            raise SevensError(
                f"a policy needs a mask for each of {len(rows)} observations, not {len(masks)}"
            )
        return rows, masks


def _matrix(name: str, values: Any, width: int, dtype: type) -> NDArray[Any]:
    array = np.asarray(values)
    if array.ndim != 2 or array.shape[1] != width or array.dtype.kind not in "biuf":
        raise SevensError(
            f"{name} must be numbers of shape (rows, {width}), "
            f"not {array.dtype} values of shape {array.shape}"
        )
    return array if array.dtype == dtype and array.flags.carray else array.astype(dtype, "C")
