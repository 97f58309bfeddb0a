"""Users' files: expanding their paths, reading TOML within limits, and writing atomically."""

import itertools
import os
import re
import shutil
import tomllib
from pathlib import Path
from typing import Any

from sevens_env.errors import SevensError, brief

REAL_HOME = "SEVENS_REAL_HOME"
"""The variable that names the user's home in local Ray workers, whose `HOME` is temporary."""
MAX_KEY_PARTS, MAX_KEY_DOTS, MAX_WORD = 16, 100_000, 255
MAX_SETTINGS_BYTES = 100_000

# Closing quotes are optional, so that an unclosed string is scanned only once.
_STRING_OR_COMMENT = re.compile(
    r'"""(?:[^"\\]++|\\.|""?(?!"))*+"{0,5}'
    r"|'''(?:[^']++|''?(?!'))*+'{0,5}"
    r'|"(?:[^"\\\n]++|\\.)*+"?'
    r"|'[^'\n]*+'?|#[^\n]*+",
    re.DOTALL,
)
_KEY_PART = r"\.[ \t]*+[\w-]++[ \t]*+"
_LONG_KEY = re.compile(_KEY_PART * MAX_KEY_PARTS, re.ASCII)
_KEY_DOT = re.compile(_KEY_PART + "(?=[.=])", re.ASCII)
_LONG_WORD = re.compile(rf"\W\w{{{MAX_WORD + 1}}}", re.ASCII)


def parse_toml(contents: bytes, source: object) -> dict[str, Any]:
    """Parse UTF-8 TOML, with or without a byte-order mark. Errors start with `source`.

    What `tomllib` would spend gigabytes on is refused first. The caller limits the length.
    """
    try:
        text = contents.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:  # UTF-16 without a byte-order mark decodes, to text with NULs.
        raise SevensError(
            f"{source} is not UTF-8 text: if it is in UTF-16 or another encoding, save it as UTF-8"
        )
    bare = _STRING_OR_COMMENT.sub("_", text)
    if any(itertools.islice(_KEY_DOT.finditer(bare), MAX_KEY_DOTS, None)):
        raise SevensError(f"{source} has more than {MAX_KEY_DOTS:,} dots in its keys")
    if _LONG_KEY.search(bare):
        raise SevensError(f"{source} has a dotted key of more than {MAX_KEY_PARTS} parts")
    if _LONG_WORD.search(bare):
        raise SevensError(f"{source} has a number or a key of more than {MAX_WORD} characters")
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise SevensError(f"{source} has lists or tables that are nested too deeply") from None
    except ValueError as error:
        raise SevensError(f"{source} is not TOML: {error}") from None


def settings_bytes(path: str | os.PathLike[str]) -> bytes:
    """Enough of a file for `parse_settings` to read it or refuse it."""
    with user_path(path).open("rb") as file:
        return file.read(MAX_SETTINGS_BYTES + 1)


def parse_settings(contents: bytes, source: object, kind: str) -> dict[str, Any]:
    """A small TOML file that people type. `kind` names it in errors, as in "a config"."""
    if len(contents) > MAX_SETTINGS_BYTES:
        raise SevensError(
            f"{source} is too large for {kind}: the limit is {MAX_SETTINGS_BYTES:,} bytes"
        )
    return with_plain_keys(parse_toml(contents, source), source)


def read_settings(path: str | os.PathLike[str], kind: str, version: int) -> dict[str, Any]:
    """The settings in a file. If it has a `format_version`, that must be `version`."""
    settings = parse_settings(settings_bytes(path), user_path(path), kind)
    if (stated := settings.pop("format_version", version)) != version:
        raise SevensError(
            f"{user_path(path)} has format_version {brief(stated)}, and this Sevens reads {version}"
        )
    return settings


def with_plain_keys(table: dict[str, Any], source: object) -> dict[str, Any]:
    """Keys may be in any letter case, and have hyphens as the flags do."""
    plain = {}
    for key, value in table.items():
        if (name := key.lower().replace("-", "_")) in plain:
            raise SevensError(f"{source}: {name} is given twice")
        plain[name] = value
    return plain


def write_atomically(path: Path, contents: bytes) -> None:
    """A file that is replaced keeps its permissions, and a link to it stays a link."""
    target = path.resolve()
    partial = target.with_name(f".{target.name}.partial")
    try:
        with partial.open("wb") as file:
            if target.exists():
                shutil.copymode(target, partial)
            file.write(contents)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        partial.unlink(missing_ok=True)


def user_path(path: str | os.PathLike[str]) -> Path:
    """With `~` expanded, which a shell leaves alone in `--flag=~/name`."""
    home, parts = os.environ.get(REAL_HOME), Path(path).parts
    if home and parts[:1] == ("~",):
        return Path(home, *parts[1:])
    return Path(os.path.expanduser(path))  # noqa: PTH111 - Path's own raises for an unknown user
