"""A run's figures, as JSON Lines and as TensorBoard events."""

import contextlib
import itertools
import json
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

from torch.utils.tensorboard import SummaryWriter

Figures = dict[str, float]


def read_metrics(path: Path) -> list[Figures]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


@contextlib.contextmanager
def metrics_log(path: Path, updates: int, steps: int) -> Iterator[Callable[[Figures], None]]:
    """Yields a function that logs an update to `path` and to a TensorBoard file beside it.

    Whatever an earlier process logged after `updates` and `steps` is discarded.
    """

    def log(figures: Figures) -> None:
        with _writing(path), path.open("ab") as lines:
            lines.write(json.dumps(figures).encode() + b"\n")
        with _writing(path.parent):
            for tag in figures:
                if "/" in tag:
                    events.add_scalar(tag, figures[tag], figures["steps"])
            events.flush()

    with path.open("a+b") as lines:
        lines.seek(0)
        lines.truncate(sum(map(len, itertools.islice(lines, updates))))
    with _writing(path.parent):
        events = SummaryWriter(path.parent, purge_step=steps + 1)
        events.flush()
    try:
        yield log
    finally:
        with contextlib.suppress(OSError):  # `log` has flushed everything, or raised.
            events.close()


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
