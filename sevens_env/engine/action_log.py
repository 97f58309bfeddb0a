"""The public actions of a hand, a byte each, in the table's `actions`."""

from typing import NamedTuple

from sevens_env.actions import FOLD, LOW, Action
from sevens_env.compiled.decorators import Record, compiled
from sevens_env.engine.state import MAX_ACTIONS
from sevens_env.rules.structure import MAX_ROUNDS, MAX_SEATS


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


DECODED = [
    PublicAction(round_, seat, Action((LOW if round_ is None else FOLD) + choice))
    for round_ in (*range(MAX_ROUNDS), None)
    for seat in range(MAX_SEATS)
    for choice in range(3)
]
"""What each byte stands for."""


@compiled
def log_action(table: Record, index: int, action: int) -> None:
    """Append a bet or a declaration."""
    round_ = MAX_ROUNDS if action >= LOW else table["round"]
    if table["num_actions"] < MAX_ACTIONS:  # Only a table that was edited can get past it.
        code = (round_ * MAX_SEATS + index) * 3 + (action - FOLD) % 3
        table["actions"][table["num_actions"]] = code
        table["num_actions"] += 1
