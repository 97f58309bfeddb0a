"""The check that stands between a policy's caller and compiled code, which checks nothing."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sevens_env import NUM_ACTIONS, SevensError
from sevens_env.runtime.kernels import Floats, Masks


def checked_batch(observation: Any, action_mask: Any, game: str, size: int) -> tuple[Floats, Masks]:
    """Observations of `size` values and their masks, in the one form that kernels take."""
    rows = _matrix(f"observation in {game}", observation, size, np.float32)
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
