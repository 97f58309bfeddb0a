"""Our own format: JSON Lines, a hand to a line."""

import io
import json
from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import BaseModel

from sevens_env.actions import Action, action_name
from sevens_env.cards import parse_card
from sevens_env.errors import SevensError, brief
from sevens_env.histories.error_context import Fault, located
from sevens_env.histories.validation import RecordFields, checked_record
from sevens_env.rules.games import game_rules
from sevens_env.views.hand_record import HandRecord

VERSION = 3
MAX_HAND_BYTES = 200_000
"""In any format. The longest hand that the rules allow takes less than a tenth of this."""
_WORDS = {action_name(action): int(action) for action in Action if action != Action.WAIT}


class _Versioned(BaseModel, strict=True):
    version: int


class _Line(_Versioned, RecordFields, strict=True, extra="forbid"):
    game: str
    options: dict[str, Any]
    actions: tuple[tuple[int, str], ...]


def format_jsonl(hands: Sequence[HandRecord]) -> str:
    return "".join(json.dumps(_fields(hand), separators=(",", ":")) + "\n" for hand in hands)


def _fields(hand: HandRecord) -> dict[str, Any]:
    fields = vars(hand) | {"actions": [(seat, action_name(move)) for seat, move in hand.actions]}
    del fields["rules"]
    return {"version": VERSION, "game": hand.rules.game, "options": hand.rules.options, **fields}


def parse_jsonl(data: bytes) -> Iterator[HandRecord | Fault]:
    try:
        lines = io.StringIO(data.decode("utf-8-sig"), newline=None)
    except UnicodeDecodeError as error:
        raise SevensError(f"byte {error.start} is not UTF-8: save the file as UTF-8") from None
    for number, line in enumerate(map(str.strip, lines), 1):
        if line and not line.startswith(("#", "//")):
            try:
                with located(f"line {number}"):
                    yield _parse_line(line)
            except SevensError as error:
                yield str(error)


def check_version(version: int, newest: int) -> None:
    if not 1 <= version <= newest:
        raise SevensError(
            f"the hand is in format version {version}, and this Sevens reads up to version {newest}"
        )


def _parse_line(text: str) -> HandRecord:
    if len(text) > MAX_HAND_BYTES:
        raise SevensError(f"a line holds one hand, of at most {MAX_HAND_BYTES // 1000} KB")
    check_version(_Versioned.model_validate_json(text).version, VERSION)
    line = _Line.model_validate_json(text)
    hand = HandRecord(
        rules=game_rules(line.game.strip().lower()).with_options(**line.options),
        actions=tuple(
            (seat, _action(name, number)) for number, (seat, name) in enumerate(line.actions, 1)
        ),
        **{name: getattr(line, name) for name in RecordFields.model_fields},
    )
    return checked_record(hand)


def _action(name: str, number: int) -> int:
    try:
        return _WORDS.get(name.strip().lower()) or parse_card(name)
    except SevensError:
        raise SevensError(
            f"action {number}: {brief(name)} is neither a card nor one of {', '.join(_WORDS)}"
        ) from None
