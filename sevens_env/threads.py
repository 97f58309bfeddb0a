"""Running a few short jobs side by side, many times a second."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait


class Crew:
    """The calling thread and some helpers. A copy, pickle or fork starts helpers of its own."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._helpers: ThreadPoolExecutor | None = None
        self._process = 0

    def __reduce__(self) -> tuple[type["Crew"], tuple[int]]:
        return Crew, (self.size,)

    def run(self, jobs: Sequence[Callable[[], object]]) -> None:
        if len(jobs) == 1:
            jobs[0]()
            return
        if self._helpers is None or self._process != os.getpid():
            self._helpers, self._process = ThreadPoolExecutor(self.size - 1), os.getpid()
        futures = [self._helpers.submit(job) for job in jobs[1:]]
        try:
            jobs[0]()
        finally:
            wait(futures)
        for future in futures:
            future.result()
