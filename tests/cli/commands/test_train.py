"""How `sevens train` turns its flags and files into a config."""

import pytest

from sevens_cli.commands import train as command
from sevens_cli.terminal import training
from sevens_env import SevensError
from sevens_training.training import scaling


@pytest.mark.parametrize(
    ("cores", "flags", "processes"),
    [
        (1, "", 1),
        (8, "", 8),
        (64, "", 16),
        (64, "--batch-growth 8", 64),
        (8, "--tables 8", 1),
        (8, "--processes 3", 3),
        (8, "--threads 1 --workers 0", 8),
        (8, "--workers 2", None),
        (8, "--config typed.toml", 8),
        (8, "--config stored.toml", None),
    ],
)
def test_the_command_uses_the_cores_that_it_has_work_for(
    cores, flags, processes, monkeypatch, empty_folder
):
    (empty_folder / "typed.toml").write_text("seed = 1")
    (empty_folder / "stored.toml").write_text("format_version = 1")
    chosen = []
    monkeypatch.setattr(scaling, "usable_cores", lambda: cores)
    monkeypatch.setattr(scaling, "_BYTES_PER_PROCESS", 0)
    monkeypatch.setattr(scaling, "update_bytes", lambda *_: 0)
    monkeypatch.setattr(training, "train_and_report", lambda run, _ray, **_: chosen.append(run[0]))
    sizes = [] if "--tables" in flags else ["--tables", "256"]
    command.parse_and_run("train", ["--device", "cpu", *sizes, *flags.split()])
    assert chosen[0].processes == processes


@pytest.mark.parametrize(
    ("flags", "share"),
    [("", 0.25), ("--game stud", 0), ("--game stud --learner-seat-share 0.25", 0.25)],
)
def test_a_default_may_depend_on_the_game(monkeypatch, flags, share):
    chosen = []
    monkeypatch.setattr(training, "train_and_report", lambda run, _ray, **_: chosen.append(run[0]))
    command.parse_and_run("train", ["--method", "ppo", *flags.split()])
    assert chosen[0].learner_seat_share == share


def test_a_file_and_flags_equal_the_same_settings_as_flags(monkeypatch, empty_folder):
    chosen = []
    monkeypatch.setattr(training, "train_and_report", lambda run, _ray, **_: chosen.append(run[0]))
    for text, typed, flags in (
        ('method = "policy_iteration"', "--method policy_iteration", "--start-from champion"),
        ('game = "stud"', "--game stud", "--method policy_iteration --minutes 1"),
        ("temperature = 0.5", "--temperature 0.5", "--method policy_iteration --game spit"),
    ):
        (empty_folder / "my.toml").write_text(text)
        for first in ("--config my.toml", typed):
            command.parse_and_run("train", f"{first} {flags} --processes 1".split())
        assert chosen[-1] == chosen[-2]
        assert chosen[-1].no_fold_steps == 0


def test_torchrun_sets_the_processes_of_a_new_run_alone(monkeypatch):
    chosen = []
    monkeypatch.setenv("TORCHELASTIC_RUN_ID", "job")
    monkeypatch.setenv("WORLD_SIZE", "1024")  # More than a default update has tables.
    monkeypatch.setattr(training, "train_and_report", lambda run, _ray, **_: chosen.append(run))
    command.parse_and_run("train", ["--batch-growth", "64"])
    command.parse_and_run("train", ["--resume", "earlier"])
    assert (chosen[0][0].processes, chosen[1].name) == (1024, "earlier")
    with pytest.raises(SevensError, match="--processes is 1, and torchrun started 1024"):
        command.parse_and_run("train", ["--processes", "1"])
