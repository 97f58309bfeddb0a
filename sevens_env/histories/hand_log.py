"""A .jsonl file that is appended to as hands are played."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path

from sevens_env.errors import SevensError
from sevens_env.files import user_path
from sevens_env.histories.jsonl import format_jsonl
from sevens_env.views.hand_record import HandRecord


@contextlib.contextmanager
def open_hand_log(path: Path) -> Iterator[Callable[[HandRecord], None]]:
    """Make a new .jsonl file, and give a function that adds a hand to it at once.

    A bad path fails before any play, and a crash loses no hand. An empty file is removed.
    """
    path = user_path(path)
    if path.suffix.lower() != ".jsonl":
        raise SevensError(f"{path}: the name must end in .jsonl; `sevens replay --export` converts")
    try:
        file = path.open("xb")
    except FileExistsError:
        raise SevensError(f"{path}: it exists: choose another name") from None

    def add(hand: HandRecord) -> None:
        file.write(format_jsonl([hand]).encode())
        file.flush()

    try:
        yield add
    finally:
        is_empty = not file.tell()
        file.close()
        if is_empty:
            path.unlink(missing_ok=True)
