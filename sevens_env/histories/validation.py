"""Checks a `HandRecord` before it is used, since users can build their own."""

from dataclasses import replace
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field

from sevens_env.cards import NO_CARD
from sevens_env.errors import SevensError, brief
from sevens_env.histories.error_context import located
from sevens_env.histories.replayer import Replayer
from sevens_env.rules.games import game_rules
from sevens_env.views.hand_record import (
    MAX_DECIMALS,
    MAX_NAME,
    MAX_POLICY,
    HandRecord,
    cards_dealt,
    standard_name,
)

Card = Annotated[str, AfterValidator(standard_name)]
Name = Annotated[str, Field(max_length=MAX_NAME)]
PolicyName = Annotated[str, Field(max_length=MAX_POLICY)]


class RecordFields(BaseModel, from_attributes=True):
    """The types of a record's fields, other than its rules and its actions."""

    hand_number: int = 0
    dealer: int
    stacks: tuple[int, ...]
    cards: tuple[tuple[Card, ...], ...]
    shared: Card | None = None
    mucked: tuple[int, ...] = ()
    payoffs: tuple[int, ...]
    decimals: int = Field(default=0, ge=0, le=MAX_DECIMALS)
    room_rules: bool = False
    raises: tuple[tuple[int, int], ...] = ()
    names: tuple[Name, ...] = ()
    policies: tuple[PolicyName, ...] = ()


class _Record(RecordFields):
    actions: tuple[tuple[int, int], ...]


def checked_record(hand: HandRecord) -> HandRecord:
    """The record in plain tuples and ints. It must follow the rules and state the right result."""
    if not isinstance(hand, HandRecord):
        raise SevensError(f"a hand must be one HandRecord, not {brief(hand)}")
    with located("the record"):
        hand = replace(hand, rules=game_rules(hand.rules), **dict(_Record.model_validate(hand)))
    replayer, listed = Replayer(hand), list(map(len, hand.cards))
    for index, (seat, action) in enumerate(hand.actions):
        with located(f"action {index + 1}"):
            replayer.require_cards(listed, hand.shared is not None)
            replayer.play(seat, action)
    replayer.require_over()
    if tuple(replayer.raises) != hand.raises:
        raise SevensError(
            f"raises must list only the raises that our rules size otherwise, {replayer.raises}, "
            f"not {brief(hand.raises)}"
        )
    for seat, dealt in enumerate(cards_dealt(replayer.record, hand.rules)):
        if listed[seat] != dealt:
            raise SevensError(f"{replayer.names[seat]} is dealt {dealt} cards, not {listed[seat]}")
    if (replayer.record["shared"] == NO_CARD) != (hand.shared is None):
        which = "a" if hand.shared is None else "no"
        raise SevensError(f"shared is {hand.shared!r}, but {which} shared card is dealt")
    payoffs = replayer.finish(hand.mucked)
    if not replayer.accepts(hand.payoffs):
        raise SevensError(
            f"the payoffs are recorded as {brief(list(hand.payoffs))}, "
            f"but the rules give {list(payoffs)}"
        )
    return hand
