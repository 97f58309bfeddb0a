"""A run's figures, as JSON Lines and as TensorBoard events."""

import contextlib
import itertools
import json
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from sevens_env.files import naming_errors

Figures = dict[str, float]


def read_metrics(path: Path) -> list[Figures]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


@contextlib.contextmanager
def metrics_log(path: Path, updates: int, steps: int) -> Iterator[Callable[[Figures], None]]:
    """Gives a function that logs an update. What was logged after these counts is forgotten.

    The events go beside the file. They are written here and now, because `SummaryWriter`'s thread
    dies with a traceback on a full disk.
    """
    events_file = path.with_name(f"events.out.tfevents.{time.time_ns()}")
    with naming_errors(path.parent), path.open("a+b") as lines, events_file.open("xb") as events:
        lines.seek(0)
        lines.truncate(sum(map(len, itertools.islice(lines, updates))))

        def write_event(**contents: Any) -> None:
            RecordWriter(events).write(Event(wall_time=time.time(), **contents).SerializeToString())
            events.flush()

        def log(figures: Figures) -> None:
            lines.write(json.dumps(figures).encode() + b"\n")
            lines.flush()
            values = [{"tag": tag, "simple_value": figures[tag]} for tag in figures if "/" in tag]
            write_event(step=figures["steps"], summary=Summary(value=values))

        write_event(file_version="brain.Event:2")
        write_event(step=steps + 1, session_log=SessionLog(status=SessionLog.START))
        yield log
