"""Jobs on several cores: their order, their failures, and the scores that they give."""

import importlib
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from sevens_env import SevensError
from sevens_training import evaluate_policy, play_table
from sevens_training.evaluation import scores
from sevens_training.evaluation.tournament import play_tournament
from sevens_training.workers import JobPool, RayPool, local
from sevens_training.workers.pickling import pickled_with_code

RAISES = False


@pytest.fixture(autouse=True)
def _small_jobs(monkeypatch):
    monkeypatch.setattr(scores, "ROTATIONS_PER_JOB", 8)


def test_a_pool_keeps_the_order_and_submits_only_a_few_jobs_ahead():
    jobs = iter(range(100))
    with ThreadPoolExecutor(3) as executor:
        results = JobPool(executor, 3).map(pow, 2, jobs)
        assert [next(results) for _ in range(4)] == [1, 2, 4, 8]
    assert next(jobs) == 7


def test_threads_run_at_once_and_an_error_is_raised_as_it_is():
    meeting = threading.Barrier(2, timeout=60)
    assert sorted(local.in_threads(2, lambda at, _: at.wait(), meeting, range(2))) == [0, 1]
    with pytest.raises(ZeroDivisionError):
        list(local.in_threads(2, divmod, 1, range(-3, 3)))


class ReadsAConstant:
    def act(self, observation, mask, rng):
        return 58 - mask[:, ::-1].argmax(1) if RAISES else mask.argmax(1)


@pytest.mark.parametrize("declares", [True, False])
def test_a_constant_that_was_changed_after_import_gives_one_process_s_score(monkeypatch, declares):
    def score(processes):
        policy = ReadsAConstant()
        return evaluate_policy(policy, game="stud", hands=300, duplicate=True, processes=processes)

    monkeypatch.setattr(ReadsAConstant, "has_memory", not declares, raising=False)
    before = score(1)
    monkeypatch.setattr(sys.modules[__name__], "RAISES", True)
    assert score(2) == score(1) != before


@pytest.mark.slow
def test_a_worker_gets_the_users_modules_as_they_are_now(empty_folder):
    (empty_folder / "my_limits.py").write_text("RARE = 1")
    (empty_folder / "my_job.py").write_text(
        "import my_limits\nSTEP = 1\nclass Job:\n  def run(self): return STEP, my_limits.RARE"
    )
    job = importlib.import_module("my_job")
    try:
        job.STEP, job.my_limits.RARE = 2, 3
        pickled = pickled_with_code(job.Job())
        job.STEP = threading.Lock()
        with pytest.raises(SevensError, match="globals that it reads must be picklable"):
            pickled_with_code(job.Job())
    finally:
        del sys.modules["my_job"], sys.modules["my_limits"]
    worker = "import pickle, sys; print(pickle.load(sys.stdin.buffer).run())"
    assert (
        subprocess.check_output([sys.executable, "-c", worker], input=pickled).strip() == b"(2, 3)"
    )


def test_a_policy_that_may_remember_stays_in_the_callers_thread():
    class Notes:
        def act(self, observation, mask, rng):
            threads.append(threading.get_ident())
            return mask.argmax(1)

    threads = []
    evaluate_policy(Notes(), game="stud", hands=300, duplicate=True, processes=3)
    play_table([Notes(), "caller"], game="stud", hands=1, evenings=600, processes=3)
    assert set(threads) == {threading.get_ident()}


@pytest.mark.parametrize("policy", ["reader", "champion", "equity"])
def test_scores_are_the_same_on_any_number_of_cores(policy):
    one, three = (evaluate_policy(policy, game="spit", hands=300, processes=n) for n in (1, 3))
    assert one == three


def test_a_tournament_is_the_same_on_any_number_of_cores():
    names = ["reader", "random", "caller"]
    one, two = (play_tournament(names, game="stud", hands=100, processes=n) for n in (1, 2))
    assert one == two


@pytest.mark.parametrize(
    ("options", "message"),
    [({"processes": 0}, "processes must be"), ({"processes": 2, "workers": RayPool()}, "both")],
)
def test_a_bad_number_of_processes_is_refused(options, message):
    with pytest.raises(SevensError, match=message):
        evaluate_policy("random", "random", **options)


@pytest.fixture
def eager(monkeypatch):
    """Processes are started for any amount of work."""
    monkeypatch.setattr(local, "WORTH_STARTING_SECONDS", -1)


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
def test_processes_take_over_and_only_the_caller_hears_ctrl_c(eager):
    def square(caller, job):
        if os.getpid() != caller:
            signal.raise_signal(signal.SIGINT)
        return job * job, os.getpid() != caller

    results = list(local.in_processes(2, square, os.getpid(), range(6)))
    assert results == [(job * job, job > 0) for job in range(6)]
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


@pytest.mark.slow
def test_the_caller_takes_over_from_a_process_that_dies(eager):
    def square(caller, job):
        if job == 3 and os.getpid() != caller:
            os._exit(1)
        return job * job

    with pytest.warns(UserWarning, match="going on in one process"):
        assert list(local.in_processes(2, square, os.getpid(), range(6))) == [0, 1, 4, 9, 16, 25]


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
def test_new_processes_play_with_a_constant_as_it_is_now(monkeypatch, eager):
    monkeypatch.setattr(scores, "ROTATIONS_PER_JOB", 512)  # As it is in the new processes.
    monkeypatch.setattr(sys.modules[__name__], "RAISES", True)
    one, two = (
        evaluate_policy(ReadsAConstant(), game="stud", hands=8000, duplicate=True, processes=n)
        for n in (1, 2)
    )
    assert one == two
    assert two.raise_rate > 0
