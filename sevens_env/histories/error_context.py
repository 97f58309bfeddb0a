"""Saying where in a history a fault lies."""

import reprlib
from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import ValidationError

from sevens_env.errors import SevensError

_BRIEF = reprlib.Repr()
_BRIEF.maxstring = 60


def quoted(value: object) -> str:
    """A value from a file, short and with its control characters escaped."""
    return _BRIEF.repr(value)


@contextmanager
def located(place: str) -> Iterator[None]:
    """Begin the message of any fault inside with its place. Places nest."""
    try:
        yield
    except SevensError as error:
        raise SevensError(f"{place}: {error}") from None
    except ValidationError as error:
        raise SevensError(f"{place}: {_first_fault(error)}") from None


def _first_fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    field = quoted(".".join(map(str, fault["loc"])))
    if fault["type"] == "missing":
        return f"the field {field} is missing"
    if fault["type"] == "extra_forbidden":
        return f"there is no such field as {field}"
    if fault["type"] == "json_invalid":
        reason = fault["ctx"]["error"].replace("line 1 ", "")
        return f"each line must be one hand in JSON: {reason} of {quoted(fault['input'])}"
    if not fault["loc"]:
        return f"{fault['msg']}: {quoted(fault['input'])}"
    return f"the field {field} is {quoted(fault['input'])}: {fault['msg']}"
