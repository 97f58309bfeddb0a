"""A .jsonl file that is appended to as hands are played."""

import contextlib
import os
import secrets
import time
from dataclasses import replace
from pathlib import Path
from typing import Self

import platformdirs

from sevens_env.errors import SevensError
from sevens_env.files import user_path, write_atomically
from sevens_env.histories.files import MAX_FILE_BYTES, TOO_LARGE
from sevens_env.histories.jsonl import format_jsonl
from sevens_env.views.hand_record import MAX_NAME, MAX_POLICY, HandRecord

DATA_FOLDER = "SEVENS_DATA_DIR"
"""The variable that moves the user's data folder."""


class HandLog:
    """Saves each hand as it ends. Use it in a `with` block, which removes a file left empty.

    Args:
        path: A .jsonl file, by default a new one in the user's data folder. A bad one fails now.
        overwrite: Whether the first hand may replace a file that exists.
    """

    def __init__(self, path: Path | None = None, *, overwrite: bool = False) -> None:
        self.path = _new_path() if path is None else user_path(path)
        if self.path.suffix.lower() != ".jsonl":
            raise SevensError(
                f"{self.path}: the name must end in .jsonl; `sevens replay --export` converts"
            )
        self._lines: list[bytes] = []
        self._saved = 0
        try:
            self.path.open("ab" if overwrite else "xb").close()
        except FileExistsError:
            raise SevensError(
                f"{self.path}: it exists: choose another name, or overwrite it (--overwrite)"
            ) from None

    def add(self, hand: HandRecord) -> None:
        """Save a hand. After an `OSError` the file holds whole hands, and this one waits."""
        names, policies = _storable(hand.names, MAX_NAME), _storable(hand.policies, MAX_POLICY)
        self._lines.append(format_jsonl([replace(hand, names=names, policies=policies)]).encode())
        self._flush()

    @property
    def num_added(self) -> int:
        return len(self._lines)

    def summary(self) -> str:
        """What has been saved, and where."""
        saved, played = self._saved, self.num_added
        count = f"{saved:,}" if saved == played else f"{saved:,} of {played:,}"
        hands = f"{count} finished hand{'' if played == 1 else 's'}"
        return f"Saved {hands} to {self.path}" if saved else "Nothing was saved."

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with contextlib.suppress(OSError, SevensError):  # `add` has raised it.
            self._flush()
        if self.path.is_file() and not self.path.stat().st_size:
            self.path.unlink()

    def _flush(self) -> None:
        if not (data := b"".join(self._lines[self._saved :])):
            return
        size = sum(map(len, self._lines[: self._saved]))
        if size + len(data) > MAX_FILE_BYTES:
            raise SevensError(f"{self.path}: {TOO_LARGE}")
        if size and self.path.exists():
            _append(self.path, size, data)
        else:
            write_atomically(self.path, b"".join(self._lines))
        self._saved = len(self._lines)


def _append(path: Path, size: int, data: bytes) -> None:
    """Write after the first `size` bytes, so that it is safe to repeat after an interruption."""
    try:
        with path.open("r+b") as file:
            file.seek(size)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        os.truncate(path, size)
        raise OSError(error.errno, error.strerror, str(path)) from error


def _new_path() -> Path:
    folder = user_path(os.environ.get(DATA_FOLDER) or platformdirs.user_data_dir("sevens", False))
    try:
        (folder / "hands").mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SevensError(f"cannot save hands: {error}: give --save or set {DATA_FOLDER}") from None
    return folder / "hands" / f"{time.strftime('%Y-%m-%d-%H%M%S')}-{secrets.token_hex(2)}.jsonl"


def _storable(texts: tuple[str, ...], limit: int) -> tuple[str, ...]:
    """A run folder's name may be too long for a record, or not UTF-8. That must lose no hand."""
    return tuple(text.encode(errors="backslashreplace").decode()[:limit] for text in texts)
