"""A run's figures, as JSON Lines and as TensorBoard events."""

import contextlib
import json
import os
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import SupportsFloat

from sevens_env import SevensError
from sevens_env.errors import whole_number
from sevens_env.files import user_path, write_atomically

Figures = dict[str, float]
METRICS_FILE = "metrics.jsonl"


def read_metrics(path: Path) -> list[Figures]:
    """The figures of each logged update. A line that a kill or a full disk cut is left out."""
    updates = []
    for line in path.read_bytes().splitlines() if path.exists() else []:
        with contextlib.suppress(ValueError, RecursionError):
            if isinstance(figures := json.loads(line), dict) and type(figures.get("steps")) is int:
                updates.append(figures)
    return updates


@contextlib.contextmanager
def metrics_log(
    folder: str | os.PathLike[str], resume_at: int | None = None
) -> Iterator[Callable[[Mapping[str, SupportsFloat]], None]]:
    """Log a learner's figures, for `sevens plot FOLDER` and TensorBoard, in a `with` block.

    It gives a function that takes a dict of numbers. "steps" is required: the decisions so far.
    `sevens plot` draws "eval/exploitability", "eval/tokens_per_hand" or, failing those,
    "play/tokens_against_others". Unless it is given, "time/seconds" counts from the start of the
    block. TensorBoard gets each name with a "/".

    Args:
        folder: Where `metrics.jsonl` and the events go. It is made if need be.
        resume_at: Go on with the folder's log from so many steps, and discard its later lines.
            Without this, a folder that has a log is refused.
    """
    from torch.utils.tensorboard import SummaryWriter

    def log(given: Mapping[str, SupportsFloat]) -> None:
        figures = {"time/seconds": time.perf_counter() - started}
        figures |= {name: n if type(n) is int else float(n) for name, n in given.items()}
        figures["steps"] = whole_number("steps", given.get("steps"), 0)
        with _writing(path), path.open("ab") as lines:
            lines.write(_line(figures))
        with _writing(path.parent):
            for tag in figures:
                if "/" in tag:
                    events.add_scalar(tag, figures[tag], figures["steps"])
            events.flush()

    path = user_path(folder) / METRICS_FILE
    if resume_at is None and path.exists() and path.stat().st_size:
        raise SevensError(f"{path} is never overwritten: name a new folder, or give resume_at")
    steps = 0 if resume_at is None else whole_number("resume_at", resume_at, 0)
    kept = [figures for figures in read_metrics(path) if figures["steps"] <= steps]
    started = time.perf_counter() - (kept[-1].get("time/seconds", 0) if kept else 0)
    path.parent.mkdir(parents=True, exist_ok=True)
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
