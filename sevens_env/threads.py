"""Helper threads for a job that shares itself out."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor


class Crew:
    """The calling thread and some helpers. A copy, pickle or fork starts helpers of its own."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._helpers: ThreadPoolExecutor | None = None
        self._process = 0

    def __reduce__(self) -> tuple[type["Crew"], tuple[int]]:
        return Crew, (self.size,)

    def run(self, job: Callable[..., object], *args: object) -> None:
        """Every thread calls `job(*args, is_helper)`, which returns when all the work is done."""
        for _ in range(self.size - 1):
            if self._helpers is None or self._process != os.getpid():
                self._helpers, self._process = ThreadPoolExecutor(self.size - 1), os.getpid()
            self._helpers.submit(job, *args, True)
        job(*args, False)
