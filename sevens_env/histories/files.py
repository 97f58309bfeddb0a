"""Histories on disk. A file's ending names its format."""

import os
from collections.abc import Callable, Iterable, Sequence
from operator import length_hint
from pathlib import Path

from sevens_env.errors import SevensError, brief, one_of
from sevens_env.files import user_path, write_atomically
from sevens_env.histories.error_context import located
from sevens_env.histories.jsonl import format_jsonl, parse_jsonl
from sevens_env.histories.phh.reader import parse_phh, parse_phhs
from sevens_env.histories.phh.writer import format_phh, format_phhs
from sevens_env.histories.validation import checked_record
from sevens_env.rules.games import game_rules
from sevens_env.views.hand_record import HandRecord

MAX_FILE_BYTES = 32_000_000
TOO_LARGE = f"a history may have at most {MAX_FILE_BYTES // 10**6} MB: use several files"

Parser = Callable[[bytes], list[HandRecord]]
Formatter = Callable[[Sequence[HandRecord]], str]
_FORMATS: dict[str, tuple[Parser, Formatter]] = {
    ".jsonl": (parse_jsonl, format_jsonl),
    ".phh": (parse_phh, format_phh),
    ".phhs": (parse_phhs, format_phhs),
}


def read_hands(path: str | os.PathLike[str]) -> list[HandRecord]:
    """Read a hand history, and check each hand by playing it through the engine.

    Args:
        path: A `.jsonl`, `.phh` or `.phhs` file, in UTF-8 and of at most 32 MB.

    Returns:
        Its hands, in order. Those of other games in a `.phhs` file are skipped, with a warning.

    Raises:
        SevensError: If the file is malformed, or a hand breaks the rules or misstates its result.
    """
    path = user_path(path)
    with path.open("rb") as file, located(str(path)):
        _format_of(path.suffix)  # Before reading what may be a pipe that never ends.
        return parse_hands(file.read(MAX_FILE_BYTES + 1), path.suffix)


def parse_hands(data: bytes, ending: str) -> list[HandRecord]:
    """`read_hands` for the contents of a file with this ending, such as ".jsonl"."""
    parse, _ = _format_of(ending)
    if len(data) > MAX_FILE_BYTES:
        raise SevensError(TOO_LARGE)
    if not (hands := parse(data)):
        raise SevensError("the file is empty: there are no hands in it")
    return hands


def write_hands(
    path: str | os.PathLike[str], hands: Iterable[HandRecord], *, overwrite: bool = False
) -> None:
    """Write a hand history. A write that fails leaves any old file whole.

    Args:
        path: Its ending chooses the format: `.jsonl` for any game, or for `stud` and `stud8`
            also `.phh` (one hand) and `.phhs` (many).
        hands: One or more records, such as those of `env.hand_records()`.
        overwrite: Whether to replace a file that exists.

    Raises:
        SevensError: If the file exists, or `read_hands` would refuse what is written.
    """
    path = user_path(path)
    with located(str(path)):
        _, format_hands = _format_of(path.suffix)
        listed = list(hands) if isinstance(hands, Iterable) else None
        if not listed or not all(isinstance(hand, HandRecord) for hand in listed):
            raise SevensError(f"hands must be a list of one or more records, not {brief(hands)}")
        _require_free(path, overwrite)
        # Checking is slow, so first refuse what is sure to be too large.
        if sum(_least_bytes(hand) for hand in listed) > MAX_FILE_BYTES:
            raise SevensError(TOO_LARGE)
        for number, hand in enumerate(listed, 1):
            with located(f"hand {number}"):
                listed[number - 1] = _writable(hand)
        data = format_hands(listed).encode()
        if len(data) > MAX_FILE_BYTES:
            raise SevensError(TOO_LARGE)
        _require_free(path, overwrite)  # Some time has passed.
        write_atomically(path, data)


def _require_free(path: Path, overwrite: bool) -> None:
    if path.exists() and not overwrite:
        raise SevensError("it exists: choose another name, or overwrite it (--overwrite)")


def _format_of(ending: str) -> tuple[Parser, Formatter]:
    return _FORMATS[one_of("the file's ending", ending.lower(), _FORMATS)]


def _least_bytes(hand: HandRecord) -> int:
    """A lower bound on the size of a hand in any format."""
    return 250 + 20 * length_hint(hand.stacks) + 9 * length_hint(hand.actions)


def _writable(hand: HandRecord) -> HandRecord:
    hand = checked_record(hand)
    if hand.rules != game_rules(hand.rules.game, **hand.rules.options):
        raise SevensError("a file holds a game's name and options, and these rules differ in more")
    return hand
