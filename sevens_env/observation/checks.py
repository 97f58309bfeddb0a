"""The checks on a batch of observations from outside, before compiled code reads it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sevens_env.actions import NUM_ACTIONS
from sevens_env.compiled.bitsets import count
from sevens_env.compiled.decorators import kernel
from sevens_env.errors import SevensError
from sevens_env.hands.best import best_values
from sevens_env.hands.values import category_of, rank_at
from sevens_env.observation import decoder
from sevens_env.observation import fields as f
from sevens_env.observation.layout import ObservationLayout
from sevens_env.rules.options import Rules
from sevens_env.rules.records import engine_rules

_INFINITY = np.float32(np.inf)
_ROWS_VALUED = 256
"""Other rules show in most hands, so these are enough."""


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


def by_table_size(rows: NDArray[np.float32], rules: Rules) -> list[tuple[Rules, Any]]:
    """These rules at each table size that a checked batch shows, with an index of its rows.

    Raises:
        SevensError: If the observations value their hands otherwise than the rules do.
    """
    if (row := _first_misvalued(rows[:_ROWS_VALUED], engine_rules(rules))) >= 0:
        raise SevensError(
            f"row {row} of observation comes from other rules than {rules}: "
            "give the table's own rules to `features` or `load_policy`"
        )
    seated = rows[:, f.COMMON_SIZE + f.SEATED :: f.SEAT_SIZE][:, : rules.max_players]
    sizes = (seated != 0).sum(axis=1)
    if (sizes == rules.num_players).all():
        return [(rules, slice(None))]
    sizes[sizes < rules.min_players] = rules.num_players  # As in a blank row, given as a trial.
    return [(rules.at_table_size(size), sizes == size) for size in np.unique(sizes).tolist()]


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


@kernel
def _first_misvalued(rows: NDArray[np.float32], rules: NDArray[np.void]) -> int:
    for index in range(len(rows)):
        hand, stated = decoder.plane_cards(rows[index]), rows[index, f.HAND_STRENGTH :]
        if 0 < count(hand) <= rules[0]["hand_size"]:
            high, _, wilds = best_values(hand, rules[0])
            if (
                category_of(high) != decoder.unscaled(stated[f.CATEGORY], f.CATEGORY_SCALE)
                or rank_at(high, 0) != decoder.unscaled(stated[f.RANK], f.RANK_SCALE)
                or wilds != decoder.unscaled(stated[f.WILDS], f.WILDS_SCALE)
            ):
                return index
    return -1
