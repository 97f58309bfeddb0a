"""Runs jobs on several cores of this machine, without Ray.

The caller's process works too, and a new one takes a job only once it is ready. So a short task
never waits for a process to start. The caller runs again any job that fails elsewhere: a real
error is then raised with its own traceback, and a process that dies costs only time.
"""

import contextlib
import importlib
import multiprocessing
import os
import pickle
import queue
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, NamedTuple

import cloudpickle
import psutil
from threadpoolctl import threadpool_limits

from sevens_env.errors import SevensError, warn
from sevens_env.runtime.memory import require_memory
from sevens_training.workers.pools import Job, Result, Shared, Workers

PRELOAD: list[str] = []
"""Modules that each new process imports first: those of `--import`."""

_BYTES_PER_JOB = 100_000_000


class _Failure(NamedTuple):
    cause: str


_Inbox = queue.SimpleQueue[tuple[int | None, Any]]
"""A job's index and its result or `_Failure`. A failure to start has no index."""


class ProcessWorkers(Workers):
    """Runs jobs in this process and in up to `count - 1` others, which last for one `map`.

    A forked process is ready at once and shares this one's memory, but it is not safe where jobs
    use threads, connections or a GPU. A spawned one takes seconds to start, and calls `prepare`.
    """

    def __init__(self, count: int, *, fork: bool, prepare: Callable[[], object] = tuple) -> None:
        self.count, self._fork, self._prepare = count, fork, prepare

    def map(
        self, function: Callable[[Shared, Job], Result], shared: Shared, jobs: Iterable[Job]
    ) -> Iterator[Result]:
        jobs = jobs if isinstance(jobs, Sequence) else list(jobs)
        unclaimed, inbox = iter(range(len(jobs))), _Inbox()  # A range's `next` is atomic.
        results: dict[int, Result] = {}
        with contextlib.ExitStack() as stack:
            if others := _how_many_fit(min(self.count, len(jobs)) - 1):
                try:
                    task = cloudpickle.dumps((PRELOAD, self._prepare))
                    work = cloudpickle.dumps((function, shared))
                    started = [stack.enter_context(self._process()) for _ in range(others)]
                except Exception as error:  # A user's policy may refuse to be pickled in any way.
                    inbox.put((None, _failure(error)))
                else:
                    stack.enter_context(_one_thread())
                    for each in started:  # Only now, since a fork must not copy these threads.
                        feeding = *each, (task, work), jobs, unclaimed, inbox
                        threading.Thread(target=_feed, args=feeding, daemon=True).start()
            for due in range(len(jobs)):
                while due not in results:
                    if inbox.empty() and (index := next(unclaimed, None)) is not None:
                        results[index] = function(shared, jobs[index])
                        continue
                    index, outcome = inbox.get()
                    has_failed = isinstance(outcome, _Failure)
                    if index is not None:
                        results[index] = function(shared, jobs[index]) if has_failed else outcome
                    if has_failed:
                        warn(f"going on with fewer cores, as a process failed: {outcome.cause}")
                yield results.pop(due)

    @contextlib.contextmanager
    def _process(self) -> Iterator[tuple[BaseProcess, Connection]]:
        context: Any = multiprocessing.get_context("fork" if self._fork else "spawn")
        ours, theirs = context.Pipe()
        process = context.Process(target=_serve, args=(theirs,), daemon=True)
        with theirs, _ctrl_c_ignored():
            process.start()
        try:
            yield process, ours
        finally:
            process.kill()
            process.join()


def _how_many_fit(wanted: int) -> int:
    """As many more processes as memory has room for, each taken to be as large as this one."""
    for count in range(wanted, 0, -1):
        size = psutil.Process().memory_info().rss + _BYTES_PER_JOB
        with contextlib.suppress(SevensError):
            require_memory(count * size, "more processes")
            return count
    return 0


@contextlib.contextmanager
def _ctrl_c_ignored() -> Iterator[None]:
    """A new process inherits this, so only the caller hears Ctrl-C, and it ends the others."""
    with contextlib.ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            before = signal.signal(signal.SIGINT, signal.SIG_IGN)
            stack.callback(signal.signal, signal.SIGINT, before)
        yield


@contextlib.contextmanager
def _one_thread() -> Iterator[None]:
    """With a process on every core, a library's own threads would only wait for each other."""
    with contextlib.ExitStack() as stack:
        if torch := sys.modules.get("torch"):
            stack.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(1)
        stack.enter_context(threadpool_limits(1))
        yield


def _feed(
    process: BaseProcess,
    connection: Connection,
    set_up: tuple[bytes, bytes],
    jobs: Sequence[object],
    unclaimed: Iterator[int],
    inbox: _Inbox,
) -> None:
    """A thread of the caller's, which hands one process its jobs until it fails."""
    index = None
    with connection:
        try:
            connection.send(set_up)
            outcome = connection.recv()
            while not isinstance(outcome, _Failure):
                if index is not None:
                    inbox.put((index, outcome))
                if (index := next(unclaimed, None)) is None:
                    return
                connection.send(jobs[index])
                outcome = connection.recv()
        except (EOFError, OSError):
            outcome = _Failure(f"number {process.pid} died, perhaps for lack of memory")
        except Exception as error:  # The caller waits for every job that was claimed.
            outcome = _failure(error)
        inbox.put((index, outcome))


def _serve(connection: Connection) -> None:
    """What each new process does."""
    sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__  # Not a forked progress bar's.
    threading.Thread(target=_end_with_the_caller, daemon=True).start()
    try:
        task, work = connection.recv()
        modules, prepare = pickle.loads(task)
        for module in modules:
            importlib.import_module(module)
        prepare()
        function, shared = pickle.loads(work)
        connection.send("ready")
        with _one_thread():
            while True:
                result = function(shared, connection.recv())
                print(end="", flush=True)  # This process may be killed once it has answered.
                connection.send(result)
    except BaseException as error:
        with contextlib.suppress(OSError):
            connection.send(_failure(error))


def _end_with_the_caller() -> None:
    caller = multiprocessing.parent_process()
    assert caller
    caller.join()
    os._exit(1)


def _failure(error: BaseException) -> _Failure:
    return _Failure(f"{type(error).__name__}: {error}")
