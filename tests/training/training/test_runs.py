"""A run can be stopped at any point, and nothing that it saved is ever lost."""

import errno
import importlib.metadata
import json
import os
import shutil
import signal
import subprocess
import sys

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from sevens_agents import load_policy
from sevens_agents.neural.tensor_file import read_tensor_file
from sevens_env import SevensError
from sevens_training.learning import learner
from sevens_training.learning.matchmaking import Matchmaker, Shard
from sevens_training.ppo.learner import PPOLearner
from sevens_training.run_folder import CHECKPOINT_VERSION, RunFolder
from sevens_training.training import TrainConfig, read_config, resume, train
from sevens_training.training import runs as training
from sevens_training.workers import JobPool

CONFIG = TrainConfig(steps=5000, tables=16, shards=2, width=16, past_share=0.25, magnet=0.1)


def at_update(number, action):
    return lambda _, figures: figures["update"] == number and action()


def interrupt(number=signal.SIGINT):
    signal.raise_signal(number)


def learned(folder):
    """All of a run but its timings."""
    tensors, _ = read_tensor_file(
        folder / "checkpoint.safetensors", "checkpoint", CHECKPOINT_VERSION
    )
    _, policy_facts = read_tensor_file(folder / "policy.safetensors", "policy", 3)
    lines = map(json.loads, (folder / "metrics.jsonl").read_text().splitlines())
    return (
        {name: tensor.reshape(-1).view(torch.uint8).tolist() for name, tensor in tensors.items()},
        policy_facts,
        [{name: line[name] for name in line if not name.startswith("time/")} for line in lines],
    )


@pytest.fixture(scope="module")
def whole_run(tmp_path_factory):
    return train(CONFIG, tmp_path_factory.mktemp("whole")).folder


def test_a_run_folder_holds_the_config_metrics_events_and_policy(whole_run):
    assert read_config(whole_run / "config.toml") == CONFIG
    _, facts, lines = learned(whole_run)
    events = EventAccumulator(str(whole_run)).Reload().Scalars("ppo/kl")
    assert [(each.step, each.value) for each in events] == [
        (line["steps"], pytest.approx(line["ppo/kl"])) for line in lines
    ]
    assert facts["table_sizes"] == "[6, 7]"
    assert (facts["game"], facts["observation_version"]) == ("passing", "0")
    assert json.loads(facts["rules"])["bet_cap"] == 25
    assert len(lines) >= 4
    assert lines[-1]["steps"] >= CONFIG.steps
    assert {"ppo/kl", "entropy/picking", "play/folds_per_episode"} <= lines[0].keys()


@pytest.mark.slow
def test_two_updates_then_the_rest_in_a_new_process_equal_one_run(whole_run, tmp_path):
    stopped = train(CONFIG, tmp_path, on_update=at_update(2, interrupt))
    assert not stopped.finished
    assert len(learned(tmp_path)[2]) == 2
    flags = ["train", "--resume", str(tmp_path), "--threads", "1", "--eval-hands", "0"]
    subprocess.run([sys.executable, "-m", "sevens_cli", *flags], check=True)
    assert learned(tmp_path) == learned(whole_run)


def test_a_full_disk_leaves_the_last_checkpoint_whole(whole_run, tmp_path, monkeypatch):
    def no_space(descriptor):
        os.ftruncate(descriptor, 100)
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(training, "CHECKPOINT_SECONDS", 0)
        fill_disk = at_update(2, lambda: patch.setattr(os, "fsync", no_space))
        with pytest.raises(OSError, match=r"No space left.*checkpoint"):
            train(CONFIG, tmp_path, on_update=fill_disk)
    assert not list(tmp_path.glob(".*.partial"))
    assert resume(tmp_path).finished
    assert learned(tmp_path) == learned(whole_run)


@pytest.mark.slow
def test_a_kill_in_mid_save_leaves_the_last_checkpoint_whole(whole_run, tmp_path):
    train(CONFIG, tmp_path, on_update=at_update(1, lambda: interrupt(signal.SIGTERM)))
    dies_saving = f"""
import os, signal, torch
from sevens_training.training import resume
torch.set_num_threads(1)
os.fsync = lambda file: (os.ftruncate(file, 100), signal.raise_signal(signal.SIGKILL))
resume({str(tmp_path)!r})"""
    assert subprocess.run([sys.executable, "-c", dies_saving]).returncode == -signal.SIGKILL
    assert resume(tmp_path).finished
    assert learned(tmp_path) == learned(whole_run)


def test_an_existing_run_is_never_overwritten(whole_run):
    before = {path: path.read_bytes() for path in whole_run.iterdir()}
    with pytest.raises(SevensError, match="is not empty"):
        train(CONFIG, whole_run)
    assert {path: path.read_bytes() for path in whole_run.iterdir()} == before


def test_a_run_without_its_checkpoint_keeps_its_policy(whole_run, tmp_path):
    folder = shutil.copytree(whole_run, tmp_path / "run")
    (folder / "checkpoint.safetensors").unlink()
    with pytest.raises(SevensError, match="is gone"):
        resume(folder)
    for name in ("policy.safetensors", "metrics.jsonl"):
        assert (folder / name).read_bytes() == (whole_run / name).read_bytes()


def test_of_a_runs_settings_only_its_length_may_change(whole_run, tmp_path):
    folder = shutil.copytree(whole_run, tmp_path / "run")
    (folder / "config.toml").write_text(CONFIG.model_copy(update={"seed": 5}).to_toml())
    with pytest.raises(SevensError, match="seed was 0"):
        resume(folder)
    (folder / "config.toml").write_text(CONFIG.model_copy(update={"steps": 8000}).to_toml())
    assert resume(folder).steps >= 8000


def test_a_run_takes_anothers_weights_and_then_needs_it_no_more(whole_run, empty_folder):
    shutil.copytree(whole_run, "first")
    config = TrainConfig(steps=2000, tables=8, start_from="first", learning_rate=1e-9)
    run = train(config, "second", on_update=at_update(1, interrupt))
    assert (run.config.width, run.config.start_from) == (16, str(empty_folder / "first"))
    shutil.rmtree("first")
    assert resume("second").finished
    first, second = (load_policy(each).network.state_dict() for each in (whole_run, "second"))
    torch.testing.assert_close(first, second)


@pytest.mark.parametrize("shards", [1, 32, 256])
def test_shards_keep_the_share_of_tables_with_opponents(shards):
    matchmaker = Matchmaker(TrainConfig(game="stud", tables=256, shards=shards, opponent_share=0.6))
    rng = np.random.default_rng(0)
    seatings = [
        matchmaker.seat_tables(Shard(turn, 256 // shards), [], rng)[1] for turn in range(shards)
    ]
    assert (np.concatenate(seatings) >= 0).any(axis=1).sum() == int(0.6 * 256)


def test_a_run_that_diverges_saves_nothing(tmp_path):
    with pytest.raises(SevensError, match="diverged"):
        train(TrainConfig(steps=1, tables=4, width=4, entropy=1e300), tmp_path)
    assert not list(tmp_path.glob("*.safetensors"))


def test_a_network_too_large_to_save_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(learner, "MAX_BYTES", 100_000)
    with pytest.raises(SevensError, match="need a checkpoint of"):
        train(CONFIG, tmp_path)


def test_a_broken_link_in_place_of_the_runs_folder_is_an_error(empty_folder):
    (empty_folder / "runs").symlink_to("unmounted")
    with pytest.raises(FileExistsError, match="runs"):
        RunFolder.create(None, CONFIG)


def test_runs_without_a_folder_get_the_next_free_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folders = [RunFolder.create(None, CONFIG).path.as_posix() for _ in range(2)]
    assert folders == ["runs/passing-1", "runs/passing-2"]


def test_a_run_cannot_be_resumed_twice_at_once(whole_run):
    with RunFolder(whole_run).lock(), pytest.raises(SevensError, match="another process"):
        resume(whole_run)


def test_a_folder_that_holds_no_run_is_refused(tmp_path):
    with pytest.raises(SevensError, match="not a run folder"):
        resume(tmp_path)


def test_a_bad_opponent_is_refused_before_a_folder_is_made(tmp_path):
    with pytest.raises(SevensError, match="no policy 'raeder'"):
        train(TrainConfig(opponents="raeder"), tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without a GPU")
def test_a_missing_gpu_is_named(tmp_path):
    with pytest.raises(SevensError, match="'cuda' is not available"):
        train(CONFIG, tmp_path, device="cuda")


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("processes", [1, 2])
def test_a_run_moves_between_devices(tmp_path, processes):
    config = CONFIG.model_copy(update={"processes": processes})
    train(config, tmp_path, device="cuda", on_update=at_update(1, interrupt))
    assert resume(tmp_path, device="cpu").steps >= CONFIG.steps


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_on_a_gpu_the_network_plays_there():
    on_gpu, devices = PPOLearner(CONFIG, Matchmaker(CONFIG), torch.device("cuda")), set()
    on_gpu.network.register_forward_hook(lambda _, __, outputs: devices.add(outputs[0].device.type))
    (rollout, _) = on_gpu._play(JobPool())
    assert devices == {rollout.batch.context.device.type} == {"cuda"}


@pytest.mark.parametrize(
    ("damage", "lost"),
    [
        (lambda text: text[:-40], [2]),
        (lambda text: text[:-1], []),
        (lambda text: text + '{"update": 3, "st', []),
        (lambda text: text.splitlines(keepends=True)[1], [1]),
        (lambda text: None, [1, 2]),
    ],
    ids=["cut", "no final newline", "cut after the checkpoint", "fewer lines", "missing"],
)
@pytest.mark.slow
def test_a_damaged_log_does_not_stop_a_resume(whole_run, tmp_path, recwarn, damage, lost):
    train(CONFIG, tmp_path, on_update=at_update(2, interrupt))
    log = tmp_path / "metrics.jsonl"
    text = damage(log.read_text())
    log.unlink() if text is None else log.write_text(text)
    (tmp_path / ".checkpoint.safetensors.partial").write_text("half")
    assert resume(tmp_path).finished
    *state, lines = learned(whole_run)
    assert learned(tmp_path) == (*state, [line for line in lines if line["update"] not in lost])
    assert [f"lacks {len(lost)} of" in str(each.message) for each in recwarn] == [True] * any(lost)
    assert not list(tmp_path.glob(".*.partial"))


def test_the_folder_of_a_run_that_was_killed_before_its_first_file_can_be_used(tmp_path):
    (tmp_path / ".lock").touch()
    (tmp_path / ".config.toml.partial").write_text("game = ")
    with pytest.raises(SevensError, match="start it again"):
        resume(tmp_path)
    assert train(TrainConfig(steps=1, tables=4, width=4), tmp_path).finished


MY_OPPONENT = """
class First:
    def act(self, observation, action_mask, rng):
        return action_mask.argmax(axis=1)
"""


def test_a_resume_says_what_has_changed(empty_folder, monkeypatch, recwarn):
    def trained(seed, folder):
        shutil.rmtree(folder, ignore_errors=True)
        train(TrainConfig(steps=1, tables=4, width=4, seed=seed), folder)

    (empty_folder / "my_opponent.py").write_text(MY_OPPONENT)
    trained(1, "rival")
    opponents = "rival", "my_opponent:First", "caller"
    train(TrainConfig(steps=1, tables=4, width=4, opponents=opponents), "run")
    trained(1, "rival")
    resume("run")
    assert not recwarn

    trained(2, "rival")
    with pytest.raises(SevensError, match="rival is no longer the policy"):
        resume("run")
    trained(1, "rival")
    (empty_folder / "my_opponent.py").write_text(MY_OPPONENT.replace("argmax", "argmin"))
    monkeypatch.setattr(importlib.metadata, "version", lambda name: "99")
    with pytest.warns(UserWarning, match=r"Sevens \(.* to 99.*my_opponent:First") as notes:
        assert resume("run").finished
    assert "caller" not in str(notes[0].message)


@pytest.mark.parametrize(
    "table",
    [{"game": "spit", "num_players": 3, "rules": {"ante": 3}}, {"rules": {"wild_ranks": "2"}}],
)
def test_a_run_takes_the_rules_of_the_policy_that_it_starts_from(tmp_path, table):
    first = train(TrainConfig(steps=1, tables=4, width=4, **table), tmp_path / "first")
    second = train(TrainConfig(steps=1, tables=4, start_from=first.folder), tmp_path / "second")
    assert second.config.table_rules() == first.config.table_rules()


def test_a_run_without_a_checkpoint_says_that_its_first_weights_have_changed(empty_folder):
    train(TrainConfig(steps=1, tables=4, width=4), "first")
    train(TrainConfig(steps=1, tables=4, start_from="first"), "run")
    for path in (empty_folder / "run").glob("*.safetensors"):  # As if killed before it saved.
        path.unlink()
    shutil.rmtree("first")
    train(TrainConfig(steps=1, tables=4, width=8), "first")
    with pytest.warns(UserWarning, match="start_from"):
        resume("run")
    assert resume("run").config.width == 8


def test_training_leaves_the_callers_generators_alone(tmp_path, monkeypatch):
    reseeded, before = [], torch.get_rng_state()
    monkeypatch.setattr(torch.cuda, "manual_seed_all", reseeded.append)
    monkeypatch.setattr(torch.mps, "manual_seed", reseeded.append)
    train(TrainConfig(steps=1, tables=4, width=4), tmp_path)
    assert not reseeded
    assert torch.equal(torch.get_rng_state(), before)


def test_a_tilde_is_the_home_folder_in_every_path(whole_run, empty_folder, monkeypatch):
    home = shutil.copytree(whole_run, empty_folder / "home/first").parent
    monkeypatch.setenv("HOME", str(home))
    (home / "my.toml").write_text('steps = 1\nopponents = "~/first"\nstart_from = "~/first"')
    train(read_config("~/my.toml"), "~/second")
    assert resume("~/second").folder == home / "second"
    assert RunFolder("~/second").config().opponents == (str(home / "first"),)
    assert not (empty_folder / "~").exists()
