"""Writing a file so that a kill or a full disk leaves the old one whole."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path


def write_atomically(path: Path, contents: bytes) -> None:
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            file.write(contents)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        partial.unlink(missing_ok=True)


@contextlib.contextmanager
def naming_errors(path: Path) -> Iterator[None]:
    """A failed write does not say where it went. This adds the path."""
    try:
        yield
    except OSError as error:
        error.filename = error.filename or str(path)
        raise


def user_path(path: str | os.PathLike[str]) -> Path:
    """With `~` expanded, which a shell leaves alone in `--flag=~/name`."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 - Path's own raises for an unknown user
