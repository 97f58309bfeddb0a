"""Pass schedules: the default at each table size, and the check on a user's own."""

from collections.abc import Set
from itertools import islice
from typing import Any

from sevens_env.errors import SevensError, brief, whole_number
from sevens_env.rules.structure import MAX_PASSED, MAX_ROUNDS

Passes = tuple[tuple[int, int], ...]
"""For each round: how many cards, and how many seats to the left."""

_FULL_TABLE: Passes = ((3, 1), (2, 2), (1, 3), (1, -3))
_SMALLEST_FULL_TABLE = 6


def default_passes(num_players: int) -> Passes:
    """Under six seats the rounds go to each other seat in turn, clockwise.

    >>> default_passes(4)
    ((3, 1), (2, 2), (1, 3), (1, 1))
    """
    if num_players >= _SMALLEST_FULL_TABLE:
        return _FULL_TABLE
    in_turn = tuple((cards, seats) for seats, (cards, _) in enumerate(_FULL_TABLE, 1))
    return wrapped_passes(in_turn, num_players)


def wrapped_passes(passes: Passes, num_players: int) -> Passes:
    """A schedule at a smaller table: a count that goes all the way round skips the sender.

    >>> wrapped_passes(((3, 1), (2, 3), (1, -4)), 3)
    ((3, 1), (2, 1), (1, -2))
    """
    return tuple(
        (cards, ((abs(seats) - 1) % (num_players - 1) + 1) * (1 if seats > 0 else -1))
        for cards, seats in passes
    )


def checked_passes(value: Any, num_players: int, hand_size: int) -> Passes:
    try:
        if isinstance(value, Set):  # It has no order.
            raise TypeError
        pairs = [(cards, seats) for cards, seats in islice(value, MAX_ROUNDS + 1)]
    except (TypeError, ValueError):
        raise SevensError(
            f"passes must be a list of (cards, seats to the left), such as [(3, 1), (2, -1)], "
            f"not {brief(value)}"
        ) from None
    farthest = num_players - 1
    passes = tuple(
        (
            whole_number("the cards in each of passes (up to hand_size)", cards, 1, hand_size),
            whole_number("the seats to the left in each of passes", seats, -farthest, farthest),
        )
        for cards, seats in pairs
    )
    if any(seats == 0 for _, seats in passes):
        raise SevensError(
            f"passes must go to another seat, not 0 seats to the left: {brief(value)}"
        )
    if len(passes) > MAX_ROUNDS or sum(cards for cards, _ in passes) > MAX_PASSED:
        raise SevensError(
            f"passes may have at most {MAX_ROUNDS} rounds and {MAX_PASSED} cards, "
            f"not {brief(value)}"
        )
    return passes
