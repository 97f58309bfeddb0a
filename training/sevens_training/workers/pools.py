"""`JobPool`: runs jobs on an executor, and gives their results in order.

A job is a pure function of its arguments, seed included, so it may run anywhere, or run again.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

Shared = TypeVar("Shared")
Job = TypeVar("Job")
Result = TypeVar("Result")

MAX_WORKERS = 4096


@dataclass(frozen=True)
class JobPool:
    """Keeps up to `count` jobs on an executor. Without one, jobs run in the caller's thread."""

    executor: Executor | None = None
    count: int = 1

    def map(
        self, function: Callable[[Shared, Job], Result], shared: Shared, jobs: Iterable[Job]
    ) -> Iterator[Result]:
        """`function(shared, job)` for each job, in order."""
        work = partial(function, shared)
        if self.executor is None:
            yield from map(work, jobs)
            return
        # `Executor.map` would submit every job at once, and there may be millions.
        running: deque[Future[Result]] = deque()
        for job in jobs:
            if len(running) == self.count:
                yield running.popleft().result()
            running.append(self.executor.submit(work, job))
        yield from (future.result() for future in running)
