"""Runs jobs on this machine's cores: in threads, or in loky's processes."""

import contextlib
import functools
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
from sevens_training.workers.pickling import pickled_with_code, run_pickled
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
    """Like `JobPool.map`. This process runs the first job, and all that the others cannot."""
    from joblib.externals.loky import ProcessPoolExecutor

    started = time.monotonic()
    yield function(shared, jobs[0])
    jobs, size = jobs[1:], psutil.Process().memory_info().rss
    if (time.monotonic() - started) * len(jobs) > WORTH_STARTING_SECONDS:
        count = most_that_fit(
            min(count, len(jobs)), lambda n: require_memory(n * size, "processes")
        )
        theirs, ours = multiprocessing.Pipe(duplex=False)
        executor = ProcessPoolExecutor(
            count, initializer=end_with_parent, initargs=(theirs,), env=_ONE_THREAD
        )
        try:
            work = pickled_with_code(functools.partial(function, shared))
            with ctrl_c_ignored():
                executor.submit(int)  # The first job starts them all.
            for result in JobPool(executor, 2 * count).map(run_pickled, work, jobs):
                yield result
                jobs = jobs[1:]
        except Exception as error:  # A policy's own error is raised again below.
            warn(f"going on in one process: {type(error).__name__}: {error}")
        finally:
            executor.shutdown(kill_workers=True)
            theirs.close()
            ours.close()
    yield from JobPool().map(function, shared, jobs)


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
