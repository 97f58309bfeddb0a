from dataclasses import replace
from pathlib import Path

import platformdirs
import pytest

from sevens_env import SevensError
from sevens_env.histories import read_hands
from sevens_env.histories.hand_log import DATA_FOLDER, HandLog

SAMPLE = Path(__file__).parents[2] / "formats" / "hands_v3.jsonl"


@pytest.fixture
def hand():
    return read_hands(SAMPLE)[0]


def test_each_log_has_a_new_file_in_the_data_folder(hand, tmp_path, monkeypatch):
    monkeypatch.delenv(DATA_FOLDER)
    monkeypatch.setattr(platformdirs, "user_data_dir", lambda *_: tmp_path)
    with HandLog() as one, HandLog() as other, HandLog():
        one.add(hand)
        other.add(hand)
        assert read_hands(one.path) == read_hands(other.path) == [hand]
    assert set((tmp_path / "hands").iterdir()) == {one.path, other.path}


def test_a_file_is_replaced_only_when_asked_and_only_by_a_hand(hand, tmp_path):
    (path := tmp_path / "h.jsonl").write_text("mine" * 1000)
    with pytest.raises(SevensError, match="--overwrite"):
        HandLog(path)
    with HandLog(path, overwrite=True):
        pass
    assert path.read_text() == "mine" * 1000
    with HandLog(path, overwrite=True) as log:
        log.add(hand)
    assert read_hands(path) == [hand]


def test_a_full_disk_leaves_whole_hands_and_a_true_count(hand, tmp_path):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with HandLog(tmp_path / "h.jsonl") as log:
        log.add(hand)
        line = log.path.read_bytes()
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(line) * 5 // 2, limits[1]))
        try:
            log.add(hand)
            with pytest.raises(OSError, match=r"h\.jsonl"):
                log.add(hand)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert log.path.read_bytes() == line * 2
        assert log.summary() == f"Saved 2 of 3 finished hands to {log.path}"
    assert read_hands(log.path) == [hand] * 3  # There was room again.


def test_a_name_that_no_record_could_hold_loses_no_hand(hand, tmp_path):
    with HandLog(tmp_path / "h.jsonl") as log:
        log.add(replace(hand, policies=("", "runs/\udcff", "a" * 2000)))
    assert read_hands(log.path)[0].policies == ("", r"runs/\udcff", "a" * 1000)
