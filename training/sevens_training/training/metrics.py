"""A run's figures, as JSON Lines and as TensorBoard events."""

import io
import itertools
import json
import time
from pathlib import Path
from typing import Any

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

Figures = dict[str, float]


def read_metrics(path: Path) -> list[Figures]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


class MetricsLog:
    """Appends to a file of lines, and to an events file beside it.

    What was logged after `updates` and `steps` is forgotten. Events are written here and now,
    because the thread of a `SummaryWriter` dies with a traceback on a full disk.
    """

    def __init__(self, path: Path, updates: int, steps: int) -> None:
        self._lines = path
        self._events = path.with_name(f"events.out.tfevents.{time.time_ns()}")
        with path.open("a+b") as lines:
            lines.seek(0)
            lines.truncate(sum(map(len, itertools.islice(lines, updates))))
        self._add_event(file_version="brain.Event:2")
        self._add_event(step=steps + 1, session_log=SessionLog(status=SessionLog.START))

    def add(self, figures: Figures) -> None:
        _append(self._lines, json.dumps(figures).encode() + b"\n")
        values = [{"tag": tag, "simple_value": figures[tag]} for tag in figures if "/" in tag]
        self._add_event(step=figures["steps"], summary=Summary(value=values))

    def _add_event(self, **contents: Any) -> None:
        record = io.BytesIO()
        RecordWriter(record).write(Event(wall_time=time.time(), **contents).SerializeToString())
        _append(self._events, record.getvalue())


def _append(path: Path, contents: bytes) -> None:
    try:
        with path.open("ab") as file:
            file.write(contents)
    except OSError as error:  # A failed write does not name its file.
        raise OSError(error.errno, error.strerror, str(path)) from error
