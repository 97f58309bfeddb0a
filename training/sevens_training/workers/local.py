"""Runs jobs in threads on this machine's cores, and has the guards for processes that we start."""

import contextlib
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import Connection

from threadpoolctl import threadpool_limits

from sevens_env.errors import SevensError
from sevens_training.workers.pools import JobPool, Result, Shared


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
