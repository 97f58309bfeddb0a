import errno
import time

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tensorboard.summary.writer.record_writer import RecordWriter

from sevens_env import SevensError
from sevens_training.learning.metrics import metrics_log, read_metrics


def test_resuming_discards_what_was_logged_after_the_checkpoint(tmp_path):
    path = tmp_path / "metrics.jsonl"
    with metrics_log(tmp_path) as log:
        for steps in (10, 20, 30):
            log({"steps": steps, "ppo/kl": 1.0})
    with metrics_log(tmp_path, resume_at=10) as log:
        log({"steps": 25, "ppo/kl": 2.0})
    events = EventAccumulator(str(tmp_path)).Reload().Scalars("ppo/kl")
    assert [(each.step, each.value) for each in events] == [(10, 1), (25, 2)]
    assert [line["steps"] for line in read_metrics(path)] == [10, 25]


def test_events_are_read_in_the_order_of_writing_whatever_the_clock_says(tmp_path, monkeypatch):
    (tmp_path / "events.out.tfevents.1700000000.zebra.99.9").touch()
    for turn in range(12):
        monkeypatch.setattr(time, "time", lambda turn=turn: 1_700_000_000.0 - turn // 11)
        with metrics_log(tmp_path, resume_at=0) as log:
            log({"steps": 1, "ppo/kl": turn})
    assert "zebra" in min(tmp_path.glob("events*")).name
    assert [each.value for each in EventAccumulator(str(tmp_path)).Reload().Scalars("ppo/kl")] == [
        11
    ]


def test_a_full_disk_is_one_error_that_names_the_folder(tmp_path, monkeypatch):
    def no_space(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with metrics_log(tmp_path) as log:
        monkeypatch.setattr(RecordWriter, "write", no_space)
        with pytest.raises(OSError, match=f"No space left.*{tmp_path.name}"):
            log({"steps": 1, "ppo/kl": 1.0})


def test_a_log_needs_steps_and_is_never_overwritten(tmp_path):
    with metrics_log(tmp_path) as log:
        log({"steps": 1})
        with pytest.raises(SevensError, match="steps must be"):
            log({"loss": 1.0})
    with pytest.raises(SevensError, match="never overwritten"), metrics_log(tmp_path):
        pass
    assert [line["steps"] for line in read_metrics(tmp_path / "metrics.jsonl")] == [1]
