"""A JSON Lines file of prompts and replies, from which an evaluation resumes."""

import contextlib
import hashlib
import json
import os
from collections.abc import Sequence
from typing import Any

from sevens_env import SevensError
from sevens_env.errors import brief
from sevens_env.files import user_path, write_atomically

FORMAT, VERSION = "sevens-transcript", 1
MAX_MODEL_NAME = 1000
_LONGEST_HEADER = 20_000

Key = tuple[str, int]
"""A prompt, and the random number that was drawn for its decision."""


class Transcript:
    """A header names the model. Each later line has a `prompt`, a `draw` and a `reply`.

    A reply is given again only for the same prompt and draw, so one file can serve many
    evaluations. Lines are only ever added. A damaged one is skipped, and its prompt asked again.
    """

    def __init__(self, path: str | os.PathLike[str], model: str | None) -> None:
        if not isinstance(model, str) or not 0 < len(model) <= MAX_MODEL_NAME:
            raise SevensError(
                f"a transcript needs model=, a name of up to {MAX_MODEL_NAME:,} characters, so "
                f"that another model never takes its replies: not {brief(model):.60}"
            )
        self._path, self._replies = user_path(path).absolute(), dict[bytes, str]()
        if not self._path.exists() or (self._path.is_file() and not self._path.stat().st_size):
            header = {"format": FORMAT, "format_version": VERSION, "model": model}
            write_atomically(self._path, f"{json.dumps(header)}\n".encode())
        with self._path.open("rb") as file:
            self._check_header(_parsed(file.readline(_LONGEST_HEADER)), model)
            for entry in map(_parsed, file):
                match entry:
                    case {"prompt": str(prompt), "draw": int(draw), "reply": str(reply)}:
                        self._replies.setdefault(_digest((prompt, draw)), reply)

    def reply(self, key: Key) -> str | None:
        return self._replies.get(_digest(key))

    def add(self, keys: Sequence[Key], replies: Sequence[str]) -> None:
        pairs = list(zip(keys, replies, strict=True))
        entries = ({"prompt": text, "draw": draw, "reply": reply} for (text, draw), reply in pairs)
        lines = "".join(f"{json.dumps(entry)}\n" for entry in entries).encode()
        with self._path.open("rb") as file:
            file.seek(-1, os.SEEK_END)
            is_torn = file.read(1) != b"\n"
        with self._path.open("ab") as file:
            file.write(b"\n" * is_torn + lines)
            file.flush()
            os.fsync(file.fileno())
        for key, reply in pairs:
            self._replies.setdefault(_digest(key), reply)

    def _check_header(self, header: Any, model: str) -> None:
        if not isinstance(header, dict) or header.get("format") != FORMAT:
            raise SevensError(f"{self._path} is not a transcript in UTF-8: give another file")
        if (version := header.get("format_version")) != VERSION:
            raise SevensError(
                f"{self._path} has format_version {brief(version)}, and this Sevens reads {VERSION}"
            )
        if header.get("model") != model:
            raise SevensError(
                f"{self._path} holds the replies of {brief(header.get('model'))}, "
                f"not of {brief(model)}: give another file"
            )


def _parsed(line: bytes) -> Any:
    with contextlib.suppress(ValueError, RecursionError):
        return json.loads(line.decode("utf-8-sig"))
    return None


def _digest(key: Key) -> bytes:
    """Prompts are kilobytes, so they are not kept."""
    return hashlib.sha256(json.dumps(key).encode()).digest()
