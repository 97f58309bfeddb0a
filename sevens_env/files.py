"""Writing a file so that a kill or a full disk leaves the old one whole."""

import os
import shutil
from pathlib import Path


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
    return Path(os.path.expanduser(path))  # noqa: PTH111 - Path's own raises for an unknown user
