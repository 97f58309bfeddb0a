"""The check on a batch of observations from outside, before compiled code reads it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sevens_env.actions import NUM_ACTIONS
from sevens_env.compiled.decorators import kernel
from sevens_env.errors import SevensError
from sevens_env.observation.layout import ObservationLayout

_INFINITY = np.float32(np.inf)


def checked_batch(
    observation: Any, action_mask: Any, layout: ObservationLayout
) -> tuple[NDArray[np.float32], NDArray[np.int8]]:
    """Raw observations and their masks, with the dtypes and memory layout that kernels take."""
    observation = np.asarray(observation)
    if observation.shape[-1:] != (layout.size,):
        layout.refuse_other_encoding(observation.shape)
    rows = _matrix(f"observation in {layout.game}", observation, layout.size, np.float32)
    masks = _matrix(f"action_mask in {layout.game}", action_mask, NUM_ACTIONS, np.int8)
    if len(rows) != len(masks):
        raise SevensError(
            f"a mask is needed for each of {len(rows)} observations, not {len(masks)}"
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
def _first_not_finite(rows: NDArray[np.float32]) -> int:
    for row in range(len(rows)):
        is_finite = True
        for place in range(rows.shape[1]):  # With no early exit, this loop is vectorised.
            is_finite &= abs(rows[row, place]) < _INFINITY
        if not is_finite:
            return row
    return -1
