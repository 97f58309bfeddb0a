"""A run's figures, as JSON Lines and as TensorBoard events."""

import contextlib
import json
import threading
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

from torch.utils.tensorboard import SummaryWriter

from sevens_env.files import write_atomically

Figures = dict[str, float]


def read_metrics(path: Path) -> list[Figures]:
    """The figures of each logged update. A line that a kill or a full disk cut is left out."""
    updates = []
    for line in path.read_bytes().splitlines() if path.exists() else []:
        with contextlib.suppress(ValueError, RecursionError):
            if isinstance(figures := json.loads(line), dict) and type(figures.get("steps")) is int:
                updates.append(figures)
    return updates


@contextlib.contextmanager
def metrics_log(path: Path, updates: int, steps: int) -> Iterator[Callable[[Figures], None]]:
    """Yields a function that logs an update to `path` and to a TensorBoard file beside it.

    Whatever an earlier process logged after `updates` and `steps` is discarded.
    """

    def log(figures: Figures) -> None:
        with _writing(path), path.open("ab") as lines:
            lines.write(_line(figures))
        with _writing(path.parent):
            for tag in figures:
                if "/" in tag:
                    events.add_scalar(tag, figures[tag], figures["steps"])
            events.flush()

    kept = [figures for figures in read_metrics(path) if figures["steps"] <= steps]
    if len(kept) < updates:
        missing = f"{path} lacks {updates - len(kept):,} of the {updates:,} updates so far"
        warnings.warn(f"{missing}: training goes on, with a gap in the log", stacklevel=1)
    write_atomically(path, b"".join(map(_line, kept)))
    with _writing(path.parent):
        events = SummaryWriter(path.parent, purge_step=steps + 1)
        events.flush()
    try:
        yield log
    finally:
        with contextlib.suppress(OSError):  # `log` has flushed everything, or raised.
            events.close()


def _line(figures: Figures) -> bytes:
    return json.dumps(figures).encode() + b"\n"


@contextlib.contextmanager
def _writing(path: Path) -> Iterator[None]:
    """Turns a failed write into one error that names `path`."""
    # TensorBoard's thread would print a traceback for the error that it also raises in this one.
    hook = threading.excepthook
    threading.excepthook = lambda failure: issubclass(failure.exc_type, OSError) or hook(failure)
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        threading.excepthook = hook
