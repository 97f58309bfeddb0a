"""Runs of several real processes: killed, interrupted, timed, and started by torchrun."""

import contextlib
import os
import shlex
import shutil
import signal
import sys
import time

import psutil
import pytest

from sevens_agents import load_policy
from sevens_env import SevensError
from sevens_training.run_folder import RunFolder
from sevens_training.training import TrainConfig, train
from sevens_training.training.exploiter import exploit, resume_exploit
from tests.integration.isolation import loopback_only
from tests.integration.processes import TIME_LIMIT, finish, run, start
from tests.training.training.test_leagues import (
    FIELD,
    TINY,
    assert_a_stopped_run_resumes,
    stop_at,
    weights,
)
from tests.training.training.test_runs import at_update, interrupt, learned

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's process tools")

SEVENS = [sys.executable, "-m", "sevens_cli"]
TRAIN = ["train", "--eval-hands", "0", "--device", "cpu"]
SETTINGS = shlex.split(
    "--method ppo --game stud8 --steps 40000 --tables 16 --minibatch 64 --width 16 "
    "--past-share 0.25 --keep-every 5000 --processes 2"
)
STOP_SECONDS = 30


@pytest.fixture(scope="module")
def whole_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    run([*SEVENS, *TRAIN, *SETTINGS, "--run-dir", folder])
    return learned(folder)


def ranks_of(launcher):
    """Its children in order of rank, without the resource tracker of `multiprocessing`."""
    ranks = [each for each in launcher.children() if "--multiprocessing-fork" in each.cmdline()]
    return sorted(ranks, key=lambda each: (each.create_time(), each.pid))


@contextlib.contextmanager
def running(folder, is_far_enough):
    """The command's process and its two children, in order of rank."""
    command = start(["setsid", *SEVENS, *TRAIN, *SETTINGS, "--run-dir", folder])
    launcher, deadline = psutil.Process(command.pid), time.monotonic() + TIME_LIMIT
    try:
        while len(ranks_of(launcher)) < 2 or not is_far_enough():
            assert command.poll() is None, command.communicate()
            assert time.monotonic() < deadline
            time.sleep(0.01)
        yield command, ranks_of(launcher)
    finally:
        command.kill()


def has_a_checkpoint(folder):
    return (folder / "checkpoint.safetensors").exists


def is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.parametrize(
    ("victim", "is_starting", "message"),
    [
        (0, False, "process 1 of 2 was killed by signal 9"),
        *(
            pytest.param(*case, marks=pytest.mark.exhaustive)
            for case in [
                (1, False, "process 2 of 2 was killed by signal 9"),
                (1, True, "process 2 of 2 was killed by signal 9"),
                ("launcher", True, "the process that started the run has died"),
                ("launcher", False, "the process that started the run has died"),
            ]
        ),
    ],
)
def test_any_kill_stops_all_and_the_run_resumes_bit_for_bit(
    whole_run, tmp_path, victim, is_starting, message
):
    moment = (lambda: True) if is_starting else has_a_checkpoint(tmp_path)
    with running(tmp_path, moment) as (command, children):
        (command if victim == "launcher" else children[victim]).kill()
        _, errors = command.communicate(timeout=STOP_SECONDS)  # All of them hold its stderr open.
    assert command.returncode
    assert message in errors
    assert "--resume" in errors
    assert "Traceback" not in errors
    psutil.wait_procs(children, timeout=1)
    assert not any(map(is_alive, children))
    one_core = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    run([*one_core, *SEVENS, *TRAIN, "--resume", tmp_path])
    assert learned(tmp_path) == whole_run


@pytest.mark.parametrize(
    "how", ["Ctrl-C", pytest.param("SIGTERM to one process", marks=pytest.mark.exhaustive)]
)
def test_an_interruption_saves_and_only_loopback_was_used(whole_run, tmp_path, how):
    with running(tmp_path, has_a_checkpoint(tmp_path)) as (command, children):
        sockets = [each for child in children for each in child.net_connections()]
        os.killpg(command.pid, signal.SIGINT) if how == "Ctrl-C" else children[1].terminate()
        _, errors = command.communicate(timeout=STOP_SECONDS)
    assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}
    assert (command.returncode, "Stopped and saved" in errors) == (130, True)
    logged = RunFolder(tmp_path).metrics()
    run([*SEVENS, *TRAIN, "--resume", tmp_path])
    assert RunFolder(tmp_path).metrics()[: len(logged)] == logged  # Even their timings.
    assert learned(tmp_path) == whole_run


def test_a_hang_up_saves_and_leaves_no_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(temporary := tmp_path / "temporary"))
    temporary.mkdir()
    usual = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # The tests may run under `nohup`.
    try:
        with running(tmp_path / "run", has_a_checkpoint(tmp_path / "run")) as (command, _):
            assert list(temporary.glob("sevens-*"))
            os.killpg(command.pid, signal.SIGHUP)
            _, errors = command.communicate(timeout=STOP_SECONDS)
    finally:
        signal.signal(signal.SIGHUP, usual)
    assert errors.splitlines()[-1].startswith("Stopped and saved")
    assert "resource_tracker" not in errors
    assert not list(temporary.glob("sevens-*"))


def test_processes_save_before_an_error_in_on_update_is_raised(tmp_path):
    config = TrainConfig(game="stud8", processes=2, tables=4, width=4)
    with pytest.raises(ZeroDivisionError):
        train(config, tmp_path, on_update=lambda *_: 1 / 0)
    assert learned(tmp_path)[2]


@pytest.mark.exhaustive
def test_a_run_of_several_processes_that_a_callback_stopped_resumes_exactly(tmp_path):
    config = TrainConfig(**TINY | {"steps": 800}, opponents=FIELD, processes=2)
    assert_a_stopped_run_resumes(config, tmp_path)


def test_a_callback_in_this_process_sees_the_policy_of_several_and_stops_them(tmp_path):
    seen, config = [], TrainConfig(**TINY | {"steps": 10**6}, processes=2)
    stopped = train(config, tmp_path, on_update=stop_at(2, seen))
    assert (stopped.stopped, len(seen), len(RunFolder(tmp_path).metrics())) == (True, 2, 2)
    assert weights(seen[0]) != weights(seen[1]) == weights(load_policy(tmp_path))


@pytest.mark.exhaustive
def test_three_processes_agree_when_a_timed_run_is_over(tmp_path):
    config = TrainConfig(game="stud", minutes=0.05, processes=3, tables=2, minibatch=4, width=4)
    shares = []
    result = train(config, tmp_path, on_update=lambda share, _: shares.append(share))
    assert result.finished
    assert (shares[-1], len(shares)) == (1, len(RunFolder(tmp_path).metrics()))


SCRIPT = """
import torch
from sevens_agents.neural import RecurrentNetwork
from sevens_training import evaluate_policy
from sevens_training.training import TrainConfig, train

class Mine(RecurrentNetwork):
    observation = "raw"

config = TrainConfig(game="stud", steps=1500, tables=8, width=8, processes=2, network=Mine)
finished = train(config, "run")
print(evaluate_policy("run", game="stud", hands=8).hands, torch.distributed.is_initialized())
"""


def test_a_scripts_own_recurrent_network_trains_in_two_processes(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    hands, is_initialized = run([sys.executable, "script.py"], cwd=tmp_path)[0].split()
    assert (int(hands) >= 8, is_initialized) == (True, "False")


@pytest.mark.exhaustive
def test_a_network_is_found_in_every_process_under_a_modules_second_name_for_it(tmp_path):
    (tmp_path / "nets.py").write_text("from sevens_agents.neural import RecurrentNetwork as Mine")
    flags = "--network nets:Mine --game stud --steps 1 --tables 4 --width 4 --processes 2"
    run([*SEVENS, *TRAIN, *flags.split(), "--run-dir", "run"], cwd=tmp_path)
    assert len(RunFolder(tmp_path / "run").metrics()) == 1


FAILING = """
import sevens_env, torch.distributed as dist

class Failing:
    def act(self, observation, action_mask, rng):
        print("what an opponent prints is no message")
        if dist.get_rank() == 1:
            raise sevens_env.SevensError("only the second process fails")
        return action_mask.argmax(axis=1)
"""


def test_the_caller_gets_the_error_of_the_process_that_failed(empty_folder):
    (empty_folder / "failing.py").write_text(FAILING)
    config = TrainConfig(game="stud", processes=2, opponents="failing:Failing")
    with pytest.raises(SevensError, match="only the second process fails"):
        train(config, "run")
    assert not ranks_of(psutil.Process())


@pytest.mark.skipif(
    sys.platform != "linux" or os.geteuid() != 0 or not shutil.which("unshare"),
    reason="torchrun listens on every address, so it needs a network namespace of its own",
)
@pytest.mark.exhaustive
def test_two_torchrun_nodes_train_one_run_and_only_the_first_needs_its_folder(whole_run, tmp_path):
    def two_nodes(*flags):
        nodes = []
        for rank in "01":
            (tmp_path / rank).mkdir(exist_ok=True)
            torchrun = [sys.executable, "-m", "torch.distributed.run", "--nnodes", "2"]
            torchrun += ["--node-rank", rank, "--master-addr", "127.0.0.1", "-m", "sevens_cli"]
            nodes.append(f"(cd {rank} && exec {shlex.join([*torchrun, *TRAIN, *flags])})")
        script = f"{nodes[1]} & {nodes[0]} && wait $!"
        job = start(loopback_only(["sh", "-c", script]), cwd=tmp_path, GLOO_SOCKET_IFNAME="lo")
        return finish(job)[0]

    assert two_nodes(*SETTINGS[:-2], "--run-dir", "run").count("Learned from") == 1
    assert learned(tmp_path / "0/run") == whole_run
    config = RunFolder(tmp_path / "0/run").config_file
    config.write_text(config.read_text().replace("steps = 40000", "steps = 45000"))
    two_nodes("--resume", "run")
    assert RunFolder(tmp_path / "0/run").metrics()[-1]["steps"] >= 45_000
    assert not list((tmp_path / "1").iterdir())


@pytest.mark.exhaustive
def test_an_exploiter_of_two_processes_is_stopped_and_resumes_bit_for_bit(tmp_path):
    settings = {"game": "stud8", "steps": 30_000, "hands": 70, "processes": 2}
    whole = exploit("caller", run_dir=tmp_path / "whole", **settings)
    with pytest.raises(KeyboardInterrupt, match="sevens exploit --resume"):
        exploit("caller", run_dir=tmp_path / "cut", on_update=at_update(1, interrupt), **settings)
    assert resume_exploit(tmp_path / "cut").result == whole.result
    assert learned(tmp_path / "cut") == learned(tmp_path / "whole")
