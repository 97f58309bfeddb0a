"""A run's figures, as JSON Lines and as TensorBoard events."""

import contextlib
import json
import os
import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, SupportsFloat

from sevens_env import SevensError
from sevens_env.errors import whole_number
from sevens_env.files import user_path, write_atomically

Figures = dict[str, float]
METRICS_FILE = "metrics.jsonl"
_EVENTS = "events.out.tfevents"


def read_metrics(path: Path) -> list[Figures]:
    """The figures of each logged update. A line that a kill or a full disk cut is left out."""
    updates = []
    for line in path.read_bytes().splitlines() if path.exists() else []:
        with contextlib.suppress(ValueError, RecursionError):
            if isinstance(figures := json.loads(line), dict) and type(figures.get("steps")) is int:
                updates.append(figures)
    return updates


def short_names(names: Sequence[str]) -> dict[str, str]:
    """Each with as few folders as tell them all apart, so that it survives a move of the runs."""
    paths, size = {name: Path(name).parts for name in names}, 1
    while len({parts[-size:] for parts in paths.values()}) < len(set(paths.values())):
        size += 1
    return {name: "/".join(parts[-size:]) for name, parts in paths.items()}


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
    from tensorboard.compat.proto.event_pb2 import SessionLog

    def log(given: Mapping[str, SupportsFloat]) -> None:
        figures = {"time/seconds": time.perf_counter() - started}
        figures |= {name: n if type(n) is int else float(n) for name, n in given.items()}
        figures["steps"] = whole_number("steps", given.get("steps"), 0)
        with _writing(path), path.open("ab") as lines:
            lines.write(_line(figures))
        scalars = [{"tag": tag, "simple_value": n} for tag, n in figures.items() if "/" in tag]
        _append_event(events, step=figures["steps"], summary={"value": scalars})

    path = user_path(folder) / METRICS_FILE
    if resume_at is None and path.exists() and path.stat().st_size:
        raise SevensError(f"{path} is never overwritten: name a new folder, or give resume_at")
    steps = 0 if resume_at is None else whole_number("resume_at", resume_at, 0)
    kept = [figures for figures in read_metrics(path) if figures["steps"] <= steps]
    started = time.perf_counter() - (kept[-1].get("time/seconds", 0) if kept else 0)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, b"".join(map(_line, kept)))
    events = _next_events_file(path.parent)
    _append_event(events, file_version="brain.Event:2")
    # This makes TensorBoard discard what it has read from this step on.
    _append_event(events, step=steps + 1, session_log=SessionLog(status=SessionLog.START))
    yield log


def _next_events_file(folder: Path) -> Path:
    """TensorBoard reads files in order of name, so its time is later than any other's."""
    names = (re.match(rf"{_EVENTS}\.([0-9]{{10}})", each.name) for each in folder.iterdir())
    second = max([int(time.time()), *(int(name[1]) + 1 for name in names if name)])
    return folder / f"{_EVENTS}.{second:010d}.sevens"


def _append_event(path: Path, **fields: Any) -> None:
    from tensorboard.compat.proto.event_pb2 import Event
    from tensorboard.summary.writer.record_writer import RecordWriter

    with _writing(path), path.open("ab") as file:
        RecordWriter(file).write(Event(wall_time=time.time(), **fields).SerializeToString())


def _line(figures: Figures) -> bytes:
    return json.dumps(figures).encode() + b"\n"


@contextlib.contextmanager
def _writing(path: Path) -> Iterator[None]:
    """Turns a failed write into one error that names `path`."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
