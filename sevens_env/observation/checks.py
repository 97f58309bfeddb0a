"""The check on a batch of observations from outside, before compiled code reads it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sevens_env.actions import NUM_ACTIONS
from sevens_env.errors import SevensError
from sevens_env.observation.layout import ObservationLayout


def checked_batch(
    observation: Any, action_mask: Any, layout: ObservationLayout
) -> tuple[NDArray[np.float32], NDArray[np.int8]]:
    """Raw observations and their masks, with the dtypes and memory layout that kernels take."""
    layout.refuse_other_encoding(np.shape(observation))
    rows = _matrix(f"observation in {layout.game}", observation, layout.size, np.float32)
    masks = _matrix(f"action_mask in {layout.game}", action_mask, NUM_ACTIONS, np.int8)
    if len(rows) != len(masks):
        raise SevensError(
            f"a mask is needed for each of {len(rows)} observations, not {len(masks)}"
        )
    if not np.isfinite(rows).all():
        row, place = np.argwhere(~np.isfinite(rows))[0]
        raise SevensError(f"observation {row} holds {rows[row, place]} at index {place}")
    return rows, masks


def _matrix(name: str, values: Any, width: int, dtype: type) -> NDArray[Any]:
    array = np.asarray(values)
    if array.ndim != 2 or array.shape[1] != width or array.dtype.kind not in "biuf":
        raise SevensError(
            f"{name} must be numbers of shape (rows, {width}), "
            f"not {array.dtype} values of shape {array.shape}"
        )
    return array if array.dtype == dtype and array.flags.carray else array.astype(dtype, "C")
