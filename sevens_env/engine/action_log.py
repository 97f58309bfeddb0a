"""The public actions of a hand, in the table's `log`.

An entry's low byte is one action. Its high byte is the calls that came next in that round: bit 0
for the seat one place to the left, bit 1 for the seat two places to the left, and so on.
"""

import functools
from typing import NamedTuple

from sevens_env.actions import CALL, FOLD, LOW, Action
from sevens_env.compiled.bitsets import members_of
from sevens_env.compiled.decorators import Record, compiled
from sevens_env.engine.state import LOG_SIZE
from sevens_env.rules.structure import MAX_ROUNDS, MAX_SEATS

_CHOICE_SHIFT, _ROUND_SHIFT, _CALLS_SHIFT = 3, 5, 8


class PublicAction(NamedTuple):
    """A fold, call, raise or declaration that the whole table has seen.

    Attributes:
        round: The betting round, from 0, or None for a declaration.
        seat: Who acted.
        action: What it did.
    """

    round: int | None
    seat: int
    action: Action


@compiled
def log_action(table: Record, index: int, action: int) -> None:
    """Append a bet or a declaration."""
    log, length = table["log"], int(table["log_length"])
    round_ = MAX_ROUNDS if action >= LOW else int(table["round"])
    if action == CALL and length and log[length - 1] >> _ROUND_SHIFT & 7 == round_:
        places_left = (index - int(log[length - 1])) % MAX_SEATS
        caller = 1 << _CALLS_SHIFT - 1 + places_left
        if places_left and caller > log[length - 1]:
            log[length - 1] |= caller
            return
    if length < LOG_SIZE:  # Only a history without a cap on raises can get past it.
        log[length] = round_ << _ROUND_SHIFT | (action - FOLD) % 3 << _CHOICE_SHIFT | index
        table["log_length"] = length + 1


def public_actions(table: Record) -> tuple[PublicAction, ...]:
    """All that the log holds, in order."""
    entries = table["log"][: table["log_length"]].tolist()
    return tuple(action for entry in entries for action in _decoded(entry))


@functools.cache
def _decoded(entry: int) -> list[PublicAction]:
    seat, choice, round_ = entry % MAX_SEATS, entry >> _CHOICE_SHIFT & 3, entry >> _ROUND_SHIFT & 7
    if round_ == MAX_ROUNDS:
        return [PublicAction(None, seat, Action(LOW + choice))]
    callers = ((seat + 1 + bit) % MAX_SEATS for bit in members_of(entry >> _CALLS_SHIFT))
    calls = (PublicAction(round_, caller, Action.CALL) for caller in callers)
    return [PublicAction(round_, seat, Action(FOLD + choice)), *calls]
