"""Where rollouts and evaluations run: in this process, or on Ray.

A job is a pure function of its arguments, seed included. One that dies with its worker is simply
run again, so no batch is lost or counted twice.
"""

import contextlib
import importlib.util
import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from sevens_env import SevensError
from sevens_env.errors import whole_number
from sevens_env.runtime.memory import require_memory

Shared = TypeVar("Shared")
Job = TypeVar("Job")
Result = TypeVar("Result")

MAX_WORKERS = 4096
_RETRIES = 5
_BYTES_PER_WORKER = 300_000_000


class Workers:
    """Runs jobs in this process, one after another."""

    count = 1

    def map(
        self, function: Callable[[Shared, Job], Result], shared: Shared, jobs: Iterable[Job]
    ) -> Iterator[Result]:
        """`function(shared, job)` for each job, in order."""
        return (function(shared, job) for job in jobs)


class RayWorkers(Workers):
    """Runs up to `count` jobs at a time on a Ray that is already started."""

    def __init__(self, count: int) -> None:
        self.count = count

    def map(
        self, function: Callable[[Shared, Job], Result], shared: Shared, jobs: Iterable[Job]
    ) -> Iterator[Result]:
        import ray

        task: Any = ray.remote(num_cpus=1, max_retries=_RETRIES)(_run_on_worker)
        dumps: Callable[[object], bytes] = ray.cloudpickle.dumps
        try:
            stored = ray.put(dumps((function, shared)))
        except (TypeError, pickle.PicklingError) as error:
            raise SevensError(f"a policy must be picklable to play on workers: {error}") from error
        running: deque[Any] = deque()
        try:
            for job in jobs:
                if len(running) == self.count:
                    yield ray.get(running.popleft())
                running.append(task.remote(stored, job))
            while running:
                yield ray.get(running.popleft())
        except ray.exceptions.RayTaskError as error:
            if isinstance(error.cause, SevensError):
                raise error.cause from None
            raise
        except ray.exceptions.RayError as error:
            raise SevensError(f"Ray could not finish a job: {error}") from error


def _run_on_worker(pickled: bytes, job: object) -> Any:
    """Unpickled here, the arguments are the job's own. Ray would share their arrays, read-only."""
    function, shared = pickle.loads(pickled)
    return function(shared, job)


@contextlib.contextmanager
def start_workers(count: int = 0, ray_address: str | None = None) -> Iterator[Workers]:
    """Start workers for the length of a `with` block, to pass to `evaluate_policy` or `train`.

    Args:
        count: How many Ray workers to start on this machine. With 0, jobs run in this process.
        ray_address: A running Ray cluster to use instead. With no `count`, all its CPUs are used.
    """
    count = whole_number("workers", count, 0, MAX_WORKERS)
    if ray_address in ("", "local"):  # To Ray these mean a new instance, with its defaults.
        raise SevensError(
            f"{ray_address!r} is no cluster's address: for this machine, give workers"
        )
    if not count and ray_address is None:
        yield Workers()
        return
    if importlib.util.find_spec("ray") is None:
        raise SevensError("workers need Ray, which is not installed: install the `ray` extra")
    import ray

    from sevens_training.local_ray import local_ray

    with contextlib.ExitStack() as stack:
        if ray_address is None:
            require_memory(count * _BYTES_PER_WORKER, f"workers={count:,}")
            stack.enter_context(local_ray(num_cpus=count))
        elif not ray.is_initialized():
            try:
                ray.init(address=ray_address)
            except (ConnectionError, ValueError) as error:
                raise SevensError(f"cannot reach Ray at {ray_address!r}: {error}") from error
            stack.callback(ray.shutdown)
        yield RayWorkers(count or max(int(ray.cluster_resources().get("CPU", 0)), 1))
