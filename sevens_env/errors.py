"""Errors and warnings for bad input, and the checks that most arguments share."""

import inspect
import numbers
import operator
import reprlib
import warnings
from collections.abc import Collection
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Choice = TypeVar("Choice")

MAX_SEED = 2**64 - 1

_LONGEST_QUOTE = 200
_SHORT = reprlib.Repr()
_SHORT.maxlevel, _SHORT.maxlist, _SHORT.maxtuple = 3, 10, 10
_SHORT.maxstring = _SHORT.maxother = _LONGEST_QUOTE


class SevensError(ValueError):
    """Bad input. The message names the value and what is allowed, and nothing was changed."""


class IllegalActionError(SevensError):
    """An action that the seat may not take now, or that is no action at all."""


def brief(value: Any) -> str:
    """`repr(value)` for a message: short, and quick however long a list it is.

    >>> brief([0] * 1000)
    '[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, ...]'
    """
    try:
        return _SHORT.repr(value)[:_LONGEST_QUOTE]
    except ValueError:  # Python refuses to print an int of thousands of digits.
        return "a huge number"


def warn(message: str) -> None:
    """Give a warning that points at the first caller outside Sevens."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith("sevens_"):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, stacklevel=level)


def whole_number(name: str, value: Any, low: int, high: int | None = None) -> int:
    """`value` as an int, provided that it is a whole number within the bounds."""
    try:
        number = None if isinstance(value, bool) else operator.index(value)
    except TypeError:
        number = None
    if number is None or number < low or (high is not None and number > high):
        span = f"of at least {low:,}" if high is None else f"from {low:,} to {high:,}"
        raise SevensError(f"{name} must be a whole number {span}, not {brief(value)}")
    return number


def whole_numbers(
    name: str, values: Any, low: int, high: int, shape: tuple[int, ...] | None = None
) -> NDArray[np.int64]:
    """`values` as a new array, provided that all are within the bounds and broadcast to `shape`."""
    try:
        given = np.asarray(values) if shape is None else np.broadcast_to(values, shape)
    except ValueError:
        wanted = "be an array" if shape is None else f"have the shape {shape}"
        raise SevensError(f"{name} must {wanted}, not {brief(values):.60}") from None
    if given.size and (given.dtype.kind not in "iu" or given.min() < low or given.max() > high):
        raise SevensError(
            f"{name} must be whole numbers from {low:,} to {high:,}, not {brief(values):.60}"
        )
    return given.astype(np.int64, order="C")


def scale_factor(name: str, value: Any) -> float:
    """`value` as a float, provided that float32 can hold any number of chips times it."""
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if not is_number or not 1e-20 <= value <= 1e20:
        raise SevensError(
            f"{name} must be a number above zero, from 1e-20 to 1e20, not {brief(value)}"
        )
    return float(value)


def one_of(name: str, value: Any, choices: Collection[Choice]) -> Choice:
    """The member of `choices` that equals `value`."""
    value = value.item() if isinstance(value, np.generic) else value
    for choice in choices:
        kind = str if isinstance(choice, str) else type(choice)
        if isinstance(value, kind) and value == choice:
            return choice
    raise SevensError(f"{name} must be one of {', '.join(map(repr, choices))}, not {brief(value)}")
