"""A thread pool whose workers claim chunks of tables from a shared counter."""

import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from sevens_env.arrays import Ints
from sevens_env.compiled.atomics import fetch_and_add
from sevens_env.compiled.decorators import inlined

_CLAIMED, _FINISHED, JOINED = range(3)
"""The counters in a job's `progress`, which start at zero."""
_WORKER_DELAY = 10_000
_MOST_QUEUED = 2
"""Jobs for each thread."""
_COMPILED: set[tuple[object, ...]] = set()
"""Each job that has run in this process, with the types of its arguments."""


class ThreadPool:
    """The calling thread and some workers. A copy, pickle or fork starts workers of its own."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._workers: ThreadPoolExecutor | None = None
        self._process = 0
        self._queued: list[Future[object]] = []

    def __reduce__(self) -> tuple[type["ThreadPool"], tuple[int]]:
        return ThreadPool, (self.size,)

    def run(self, job: Callable[..., object], *args: object) -> None:
        """Every thread calls `job(*args, is_worker)`, which returns when all the work is done."""
        # The first call of each kind runs alone: if a worker held Numba's lock at a fork, the child
        # would hang.
        kind = (job, *map(type, args)) if self.size > 1 else ()
        if kind and kind in _COMPILED:
            self._call_workers(job, args)
        job(*args, False)
        _COMPILED.add(kind)

    def _call_workers(self, job: Callable[..., object], args: tuple[object, ...]) -> None:
        if self._workers is None or self._process != os.getpid():
            self._workers, self._process = ThreadPoolExecutor(self.size - 1), os.getpid()
            self._queued = []
        # A worker that gets no processor must not pile up jobs.
        self._queued = [call for call in self._queued if not call.done()]
        for _ in range(min(self.size - 1, _MOST_QUEUED * self.size - len(self._queued))):
            self._queued.append(self._workers.submit(job, *args, True))


@inlined
def claim(progress: Ints, most: int, num_rows: int) -> tuple[int, int]:
    """The next rows that no thread has taken, as a range. It is empty once there are none."""
    first = fetch_and_add(progress, _CLAIMED, most)
    return first, min(first + most, num_rows)


@inlined
def finish(progress: Ints, num_rows: int) -> None:
    fetch_and_add(progress, _FINISHED, num_rows)


@inlined
def wait_for_all(progress: Ints, num_rows: int, is_worker: bool) -> None:
    # Spinning through another thread's last rows is quicker than being woken. Without this
    # loop and the next, a step on two threads takes 8-19% longer.
    while fetch_and_add(progress, _FINISHED, 0) < num_rows:
        pass
    # Let the caller take the GIL first. If it must sleep for it, a step takes 2-19% longer.
    for _ in range(_WORKER_DELAY * is_worker):
        fetch_and_add(progress, _FINISHED, 0)
