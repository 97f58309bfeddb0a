"""Runs jobs on this machine's cores: in threads, or in loky's processes."""

import contextlib
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import Connection

import psutil
from threadpoolctl import threadpool_limits

from sevens_env.errors import SevensError, warn
from sevens_env.runtime.memory import require_memory
from sevens_training.workers.pools import JobPool, Result, Shared

WORTH_STARTING_SECONDS = 15.0
"""Processes take seconds to start, so less work than this is finished without them."""
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def in_threads(
    count: int, function: Callable[[Shared, int], Result], shared: Shared, jobs: range
) -> Iterator[Result]:
    """Like `JobPool.map`. Threads start at once, and our kernels release the GIL."""
    with contextlib.ExitStack() as stack:
        # With a job on every core, a library's own threads would only wait for each other.
        if torch := sys.modules.get("torch"):
            stack.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(1)
        stack.enter_context(threadpool_limits(1))
        executor = ThreadPoolExecutor(count)
        stack.callback(executor.shutdown, cancel_futures=True)
        yield from JobPool(executor, 2 * count).map(function, shared, jobs)


def in_processes(
    count: int, function: Callable[[Shared, int], Result], shared: Shared, jobs: range
) -> Iterator[Result]:
    """Like `JobPool.map`. This process runs the first jobs, and all that the others cannot.

    A new process lacks whatever was changed in a module after its import. So the last job that
    ran here is run there too, and the processes are used only if they get the same result.
    """
    import joblib

    while jobs:
        started = time.monotonic()
        result, seconds = function(shared, jobs[0]), time.monotonic() - started
        yield result
        with_repeat, jobs = jobs, jobs[1:]
        if len(jobs) > 1 and seconds * len(jobs) > WORTH_STARTING_SECONDS:
            break
    else:
        return
    try:
        with _processes(min(count, len(with_repeat))) as pool:
            results = pool.map(function, shared, with_repeat)
            if joblib.hash(next(results)) != joblib.hash(result):
                raise SevensError("a policy plays differently in a new process")
            for result in results:
                yield result
                jobs = jobs[1:]
    except Exception as error:  # A policy's own error is raised again below, with its traceback.
        warn(f"going on in one process: {type(error).__name__}: {error}")
    yield from JobPool().map(function, shared, jobs)


@contextlib.contextmanager
def _processes(count: int) -> Iterator[JobPool]:
    from joblib.externals.loky import ProcessPoolExecutor

    size = psutil.Process().memory_info().rss
    count = most_that_fit(count, lambda n: require_memory(n * size, "more processes"))
    theirs, ours = multiprocessing.Pipe(duplex=False)
    executor = ProcessPoolExecutor(
        count, initializer=end_with_parent, initargs=(theirs,), env=_ONE_THREAD
    )
    with theirs, ours:
        try:
            with ctrl_c_ignored():
                executor.submit(int)  # The first job starts them all.
            yield JobPool(executor, 2 * count)
        finally:
            executor.shutdown(kill_workers=True)


def most_that_fit(wanted: int, require: Callable[[int], object]) -> int:
    """The largest count up to `wanted` for which `require` raises no `SevensError`, or else 1."""
    for count in range(wanted, 1, -1):
        with contextlib.suppress(SevensError):
            require(count)
            return count
    return 1


@contextlib.contextmanager
def ctrl_c_ignored() -> Iterator[None]:
    """Processes that start in this block inherit it, so that only their parent hears Ctrl-C."""
    with contextlib.ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            before = signal.signal(signal.SIGINT, signal.SIG_IGN)
            stack.callback(signal.signal, signal.SIGINT, before)
        yield


def end_with_parent(
    pipe: Connection,
    on_message: Callable[[], object] = tuple,
    on_death: Callable[[], object] = tuple,
) -> None:
    """Exit this process as soon as the other end of `pipe`, which its parent holds, closes."""

    def watch() -> None:
        try:
            with contextlib.suppress(EOFError, OSError):
                while True:
                    pipe.recv_bytes()
                    on_message()
            on_death()
        finally:
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
