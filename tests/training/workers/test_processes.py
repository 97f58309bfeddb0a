"""Jobs on several cores: their order, their failures, and the scores that they give."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from types import SimpleNamespace

import pytest

from sevens_agents import load_policy
from sevens_agents.neural.policy import TrainedPolicy
from sevens_env import SevensError, game_rules
from sevens_training import evaluate_policy
from sevens_training.evaluation import placement, scores
from sevens_training.evaluation.tournament import play_tournament
from sevens_training.workers import RayWorkers, cores, processes
from sevens_training.workers.processes import ProcessWorkers

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="these fork"),
    pytest.mark.filterwarnings("error:going on with fewer cores"),
]


@pytest.fixture(autouse=True)
def _no_process_is_left(monkeypatch):
    monkeypatch.setattr(processes, "PRELOAD", [])
    before = multiprocessing.active_children()
    yield
    assert set(multiprocessing.active_children()) <= set(before)


def square(shared, job):
    """The caller waits until another process has taken a job, where it does `elsewhere`."""
    caller, sign, elsewhere = shared
    if os.getpid() != caller:
        sign.touch()
        elsewhere()
    deadline = time.monotonic() + 60
    while not sign.exists():
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return job * job, os.getpid()


def squares(tmp_path, elsewhere, count=2):
    shared = os.getpid(), tmp_path / "sign", elsewhere
    return ProcessWorkers(count, fork=True).map(square, shared, range(20))


def test_results_come_in_order_from_several_processes(tmp_path):
    results, pids = zip(*squares(tmp_path, lambda: time.sleep(0.02), count=3), strict=True)
    assert results == tuple(job * job for job in range(20))
    assert len(set(pids)) > 1


@pytest.mark.parametrize(
    ("elsewhere", "cause"),
    [
        (lambda: os.kill(os.getpid(), signal.SIGKILL), r"number \d+ died"),
        (lambda: 1 / 0, "ZeroDivisionError"),
        (sys.exit, "SystemExit"),
    ],
)
def test_the_caller_takes_over_a_job_that_fails_elsewhere(tmp_path, elsewhere, cause):
    with pytest.warns(UserWarning, match=f"fewer cores.*{cause}"):
        assert list(squares(tmp_path, elsewhere)) == [(n * n, os.getpid()) for n in range(20)]


def test_an_error_that_happens_anywhere_is_raised_as_it_is():
    with pytest.raises(ZeroDivisionError):
        list(ProcessWorkers(2, fork=True).map(divmod, 1, [3, 2, 0, 1]))


def test_work_that_cannot_be_pickled_is_done_by_the_caller():
    with pytest.warns(UserWarning, match="fewer cores.*pickle"):
        results = list(ProcessWorkers(2, fork=True).map(lambda _, n: n, threading.Lock(), [1, 2]))
    assert results == [1, 2]


def test_the_caller_does_not_wait_for_a_process_to_be_ready():
    workers = ProcessWorkers(2, fork=True, prepare=lambda: time.sleep(3600))
    assert list(workers.map(pow, 2, [1, 2, 3])) == [2, 4, 8]


def test_only_the_caller_hears_ctrl_c(tmp_path):
    results = list(squares(tmp_path, lambda: os.kill(os.getpid(), signal.SIGINT)))
    assert len({pid for _, pid in results} - {os.getpid()}) == 1
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


@pytest.mark.parametrize("policy", ["reader", "champion"])
def test_scores_are_the_same_on_any_number_of_cores(monkeypatch, policy):
    monkeypatch.setattr(scores, "ROTATIONS_PER_JOB", 8)
    one, three = (evaluate_policy(policy, game="spit", hands=300, processes=n) for n in (1, 3))
    assert one == three


def test_a_tournament_is_the_same_on_any_number_of_cores(monkeypatch):
    monkeypatch.setattr(scores, "ROTATIONS_PER_JOB", 8)
    names = ["reader", "random", "caller"]
    one, two = (play_tournament(names, game="stud", hands=100, processes=n) for n in (1, 2))
    assert one == two


@pytest.mark.parametrize(
    ("is_ours", "self_contained", "count"), [(True, False, 5), (False, True, 5), (False, False, 1)]
)
def test_a_memory_outside_the_policy_stays_in_one_process(
    monkeypatch, is_ours, self_contained, count
):
    monkeypatch.setattr(placement, "usable_cores", lambda: 5)
    policies = [load_policy("random") if is_ours else object()]
    chosen = placement.choose_workers(
        None, None, game_rules(), [], policies, self_contained=self_contained
    )
    assert chosen.count == count


@pytest.mark.parametrize(
    ("options", "message"),
    [({"processes": 0}, "processes must be"), ({"processes": 2, "workers": RayWorkers(2)}, "both")],
)
def test_a_bad_number_of_processes_is_refused(options, message):
    with pytest.raises(SevensError, match=message):
        evaluate_policy("random", "random", **options)


@pytest.mark.parametrize(("architecture", "forks"), [("cardwise", True), ("mine:Net", False)])
def test_a_users_network_is_never_forked(monkeypatch, architecture, forks):
    monkeypatch.setattr(placement, "ProcessWorkers", lambda _, fork, prepare: fork)
    policy = TrainedPolicy(SimpleNamespace(architecture=architecture), game_rules())
    chosen = placement.choose_workers(None, 2, game_rules(), [], [policy], self_contained=True)
    assert chosen == forks


def test_a_containers_quota_limits_the_cores(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64))
    monkeypatch.setattr(cores, "_CPU_QUOTA", tmp_path / "cpu.max")
    for quota, usable in (("max 100000", 64), ("250000 100000", 3)):
        (tmp_path / "cpu.max").write_text(quota)
        assert cores.usable_cores() == usable
