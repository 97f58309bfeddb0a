"""Histories on disk. A file's ending names its format."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from operator import length_hint
from pathlib import Path

from sevens_env.errors import SevensError, brief, one_of, warn, whole_number
from sevens_env.files import user_path, write_atomically
from sevens_env.histories.error_context import Fault, located
from sevens_env.histories.jsonl import format_jsonl, parse_jsonl
from sevens_env.histories.phh.reader import parse_phh, parse_phhs
from sevens_env.histories.phh.writer import format_phh, format_phhs
from sevens_env.histories.validation import checked_record
from sevens_env.rules.games import game_rules
from sevens_env.views.hand_record import HandRecord

MAX_FILE_BYTES = 32_000_000
MAX_FAULTS, _FAULTS_TOLD = 10_000, 10
TOO_LARGE = f"a history may have at most {MAX_FILE_BYTES // 10**6} MB: use several files"

Parser = Callable[[bytes], Iterable[HandRecord | Fault]]
Formatter = Callable[[Sequence[HandRecord]], str]
_FORMATS: dict[str, tuple[Parser, Formatter]] = {
    ".jsonl": (parse_jsonl, format_jsonl),
    ".phh": (parse_phh, format_phh),
    ".phhs": (parse_phhs, format_phhs),
}
_ROOM_TEXT = re.compile(
    rb"^(?!\s*#).{0,60}(?:(?:Hand|Game|Stage) ?(?:#|No\b|ID\b)|Hand History for|History for hand)"
    rb'|^Seat \d+: |<session\b|"ohh"\s*:',
    re.MULTILINE | re.IGNORECASE,
)


def read_hands(path: str | os.PathLike[str]) -> list[HandRecord]:
    """Read a hand history, and check each hand by playing it through the engine.

    Args:
        path: A `.jsonl`, `.phh` or `.phhs` file, in UTF-8 and of at most 32 MB.

    Returns:
        Its hands, in order. A warning names each that is left out: one that is malformed, breaks
        the rules or misstates its result, or in a `.phhs` file is of another game.

    Raises:
        SevensError: If no hand opens.
    """
    return list(opened(read_entries(path)).values())


def read_hand(path: str | os.PathLike[str], number: int) -> HandRecord:
    """The hand that `--hand` names."""
    return chosen(read_entries(path), number)


def read_entries(path: str | os.PathLike[str]) -> list[HandRecord | Fault]:
    """Each hand of a file, or why it cannot be taken, so that a fault renumbers no other hand."""
    path = user_path(path)
    with path.open("rb") as file, located(str(path)):
        if not path.is_file():
            _format_of(path.suffix)  # Before reading what may be a pipe that never ends.
        return parse_entries(file.read(MAX_FILE_BYTES + 1), path.suffix)


def opened(entries: Sequence[HandRecord | Fault]) -> dict[int, HandRecord]:
    """The hands that open, by their numbers from 1. A warning names the others."""
    numbered = dict(enumerate(entries, 1))
    if faults := [number for number, entry in numbered.items() if isinstance(entry, Fault)]:
        told = [f"hand {number}, at {numbered[number]}" for number in faults[:_FAULTS_TOLD]]
        if rest := faults[_FAULTS_TOLD:]:
            told.append(f"and {', '.join(map(str, rest))}")
        warn("\n  ".join([f"left out {len(faults):,} of {len(entries):,} hands:", *told]))
    return {number: entry for number, entry in numbered.items() if isinstance(entry, HandRecord)}


def chosen(entries: Sequence[HandRecord | Fault], number: int) -> HandRecord:
    if isinstance(entry := entries[whole_number("--hand", number, 1, len(entries)) - 1], Fault):
        raise SevensError(f"hand {number} cannot be opened: {entry}")
    return entry


def parse_entries(data: bytes, ending: str) -> list[HandRecord | Fault]:
    try:
        parse, _ = _format_of(ending)
        if len(data) > MAX_FILE_BYTES:
            raise SevensError(TOO_LARGE)
        entries, faults = [], 0
        for entry in parse(data):
            entries.append(entry)
            if (faults := faults + isinstance(entry, Fault)) > MAX_FAULTS:
                raise SevensError(f"more than {MAX_FAULTS:,} hands are faulty, such as {entry}")
        if faults == len(entries):
            raise SevensError(entries[0] if entries else "the file is empty: it has no hands")
    except SevensError:
        start = data[:4000].replace(b"\0", b"")  # Some rooms write UTF-16.
        if _ROOM_TEXT.search(start) and not re.search(rb'(?i)variant\s*=|"payoffs"', data):
            title = start.decode("utf-8-sig", "ignore").strip().partition("\n")[0].strip()
            raise SevensError(
                f"it is a card room's own hand history, which begins {brief(title[:60])}: "
                "convert it to PHH (.phh or .phhs) first"
            ) from None
        raise
    return entries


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
