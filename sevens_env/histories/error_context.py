"""Error messages that say where in a file the problem is."""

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
    """Prefix the message of any error raised inside with `place`. These blocks can be nested."""
    try:
        yield
    except SevensError as error:
        raise SevensError(f"{place}: {error}") from None
    except ValidationError as error:
        raise SevensError(f"{place}: {_describe(error)}") from None


def _describe(error: ValidationError) -> str:
    first = error.errors()[0]
    field = quoted(".".join(map(str, first["loc"])))
    if first["type"] == "missing":
        return f"the field {field} is missing"
    if first["type"] == "extra_forbidden":
        return f"there is no such field as {field}"
    if first["type"] == "json_invalid":
        reason = first["ctx"]["error"].replace("line 1 ", "")
        return f"each line must be one hand in JSON: {reason} of {quoted(first['input'])}"
    if not first["loc"]:
        return f"{first['msg']}: {quoted(first['input'])}"
    return f"the field {field} is {quoted(first['input'])}: {first['msg']}"
