"""Error messages that say where in a file the problem is."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import ValidationError

from sevens_env.errors import SevensError, brief

Fault = str
"""Why one hand of a file cannot be taken. It stands in that hand's place among the others."""


@contextmanager
def located(place: str = "") -> Iterator[None]:
    """Prefix the message of any error raised inside with `place`. These blocks can be nested."""
    prefix = place and f"{place}: "
    try:
        yield
    except SevensError as error:
        raise SevensError(f"{prefix}{error}") from None
    except ValidationError as error:
        raise SevensError(f"{prefix}{_describe(error)}") from None


def _describe(error: ValidationError) -> str:
    first = error.errors()[0]
    field = brief(".".join(map(str, first["loc"])))
    if first["type"] == "missing":
        return f"the field {field} is missing"
    if first["type"] == "extra_forbidden":
        return f"there is no such field as {field}"
    if first["type"] == "json_invalid":
        reason = first["ctx"]["error"].replace("line 1 ", "")
        return f"each line must be one hand in JSON: {reason} of {brief(first['input'])}"
    if not first["loc"]:
        return f"{first['msg']}: {brief(first['input'])}"
    return f"the field {field} is {brief(first['input'])}: {first['msg']}"
