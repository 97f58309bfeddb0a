"""The action numbers beyond the 52 cards, and a request for one."""

from typing import NamedTuple

FOLD, CALL, RAISE, LOW, HIGH, BOTH, WAIT = range(52, 59)


class Turn(NamedTuple):
    seat: int
    legal: set[int]
