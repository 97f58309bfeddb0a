"""Our own format: JSON Lines, a hand to a line."""

import json
import operator
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel

from sevens_env.actions import Action, action_name
from sevens_env.cards import parse_card
from sevens_env.errors import SevensError
from sevens_env.histories.error_context import located, quoted
from sevens_env.histories.replayer import check_record
from sevens_env.rules.games import game_rules
from sevens_env.views.hand_record import HandRecord, standard_name

VERSION = 1
_WORDS = {action_name(action): int(action) for action in Action if action != Action.WAIT}


class _Versioned(BaseModel, strict=True):
    version: int


class _Line(_Versioned, extra="forbid"):
    game: str
    options: dict[str, Any]
    hand_number: int = 0
    dealer: int
    stacks: tuple[int, ...]
    cards: tuple[tuple[str, ...], ...]
    shared: str | None = None
    actions: tuple[tuple[int, str], ...]
    mucked: tuple[int, ...] = ()
    payoffs: tuple[int, ...]


def format_jsonl(hands: Sequence[HandRecord]) -> str:
    encoder = json.JSONEncoder(separators=(",", ":"), default=operator.index)  # NumPy's integers
    return "".join(encoder.encode(_fields(hand)) + "\n" for hand in hands)


def _fields(hand: HandRecord) -> dict[str, Any]:
    fields = vars(hand) | {"actions": [(seat, action_name(move)) for seat, move in hand.actions]}
    rules = fields.pop("rules")
    # All the options, so that a new default changes no old hand.
    return {"version": VERSION, "game": rules.game, "options": rules.options, **fields}


def parse_jsonl(text: str) -> list[HandRecord]:
    hands = []
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if line and not line.startswith(("#", "//")):
            with located(f"line {number}"):
                hands.append(_parse_line(line))
    return hands


def check_version(version: int) -> None:
    if version != VERSION:
        raise SevensError(
            f"the hand is in format version {version}, and this Sevens reads version {VERSION}"
        )


def _parse_line(text: str) -> HandRecord:
    check_version(_Versioned.model_validate_json(text).version)
    line = _Line.model_validate_json(text)
    hand = HandRecord(
        rules=game_rules(line.game).with_options(**line.options),
        cards=tuple(tuple(map(standard_name, cards)) for cards in line.cards),
        shared=None if line.shared is None else standard_name(line.shared),
        actions=tuple(
            (seat, _action(name, number)) for number, (seat, name) in enumerate(line.actions, 1)
        ),
        **line.model_dump(include={"hand_number", "dealer", "stacks", "mucked", "payoffs"}),
    )
    check_record(hand)
    return hand


def _action(name: str, number: int) -> int:
    try:
        return _WORDS.get(name.strip().lower()) or parse_card(name)
    except SevensError:
        raise SevensError(
            f"action {number}: {quoted(name)} is neither a card nor one of {', '.join(_WORDS)}"
        ) from None
