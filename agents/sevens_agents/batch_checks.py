"""The base of our own policies, which checks a batch before compiled code reads it."""

import abc
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sevens_env import NUM_ACTIONS, ObservationLayout, Rules, SevensError
from sevens_env.compiled.decorators import kernel
from sevens_env.runtime.kernels import Floats, Ints, Masks

NO_ACTION = -1
"""What a kernel chooses for a row that no table could have produced."""
_INFINITY = np.float32(np.inf)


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
            SevensError: If a shape is wrong, a value is NaN or infinite, or a row cannot come
                from a table of this game.
        """
        rows, masks = self._checked(observation, action_mask)
        actions = self._choose(rows, masks, rng)
        if (row := _first_illegal(masks, actions)) >= 0:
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
        if (row := _first_not_finite(rows)) >= 0:
            raise SevensError(f"row {row} of observation holds a NaN or an infinity")
        return rows, masks


def _matrix(name: str, values: Any, width: int, dtype: type) -> NDArray[Any]:
    array = np.asarray(values)
    if array.ndim != 2 or array.shape[1] != width or array.dtype.kind not in "biuf":
        raise SevensError(
            f"{name} must be numbers of shape (rows, {width}), "
            f"not {array.dtype} values of shape {array.shape}"
        )
    if array.dtype == dtype and array.flags.carray:
        return array
    with np.errstate(over="ignore"):  # What float32 cannot hold is refused as an infinity.
        return (array != 0 if dtype is np.int8 else array).astype(dtype, "C")


@kernel
def _first_not_finite(rows: Floats) -> int:
    for row in range(len(rows)):
        is_finite = True
        for place in range(rows.shape[1]):  # With no early exit, this loop is vectorised.
            is_finite &= abs(rows[row, place]) < _INFINITY
        if not is_finite:
            return row
    return -1


@kernel
def _first_illegal(masks: Masks, actions: Ints) -> int:
    for row in range(len(actions)):
        if actions[row] == NO_ACTION or not masks[row, actions[row]]:
            return row
    return -1
