"""Helper threads for a job that shares itself out."""

import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

_MOST_QUEUED = 2
"""Jobs for each thread."""


class ThreadPool:
    """The calling thread and some helpers. A copy, pickle or fork starts helpers of its own."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._helpers: ThreadPoolExecutor | None = None
        self._process = 0
        self._has_run = False
        self._queued: list[Future[object]] = []

    def __reduce__(self) -> tuple[type["ThreadPool"], tuple[int]]:
        return ThreadPool, (self.size,)

    def run(self, job: Callable[..., object], *args: object) -> None:
        """Every thread calls `job(*args, is_helper)`, which returns when all the work is done."""
        # The first call loads compiled code under a lock, which a fork must not find a helper in.
        if self.size > 1 and self._has_run:
            self._call_helpers(job, args)
        job(*args, False)
        self._has_run = True

    def _call_helpers(self, job: Callable[..., object], args: tuple[object, ...]) -> None:
        if self._helpers is None or self._process != os.getpid():
            self._helpers, self._process = ThreadPoolExecutor(self.size - 1), os.getpid()
            self._queued = []
        # A helper that gets no processor must not pile up jobs.
        self._queued = [call for call in self._queued if not call.done()]
        for _ in range(min(self.size - 1, _MOST_QUEUED * self.size - len(self._queued))):
            self._queued.append(self._helpers.submit(job, *args, True))
