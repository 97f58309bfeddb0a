"""Ray as an executor. It runs a job again if its worker dies."""

import contextlib
import importlib.util
from collections.abc import Iterator
from concurrent.futures import Executor, Future
from functools import partial
from typing import Any

from sevens_env import SevensError
from sevens_env.errors import whole_number
from sevens_env.runtime.memory import require_memory
from sevens_training.workers.pickling import pickled_with_code, run_pickled
from sevens_training.workers.pools import MAX_WORKERS, JobPool

_RETRIES = 5
_BYTES_PER_WORKER = 300_000_000


class RayPool(JobPool):
    """A pool whose jobs run on the CPUs of Ray's workers."""


class _RayExecutor(Executor):
    def __init__(self) -> None:
        import ray

        self._ray: Any = ray
        self._task = self._ray.remote(num_cpus=1, max_retries=_RETRIES)(run_pickled)
        self._work = self._stored = None

    def submit(self, work: Any, /, *args: Any, **kwargs: Any) -> Future[Any]:
        if work is not self._work:  # Jobs in a row share one copy in Ray's store.
            self._work, self._stored = work, self._ray.put(pickled_with_code(work))
        future: Future[Any] = Future()
        remote = self._task.remote(self._stored, *args, **kwargs).future()
        remote.add_done_callback(partial(self._settle, future))
        return future

    def _settle(self, future: Future[Any], remote: Future[Any]) -> None:
        if (error := remote.exception()) is None:
            future.set_result(remote.result())
        elif isinstance(error, self._ray.exceptions.RayTaskError):
            future.set_exception(error.cause if isinstance(error.cause, SevensError) else error)
        else:
            future.set_exception(SevensError(f"Ray could not finish a job: {error}"))


@contextlib.contextmanager
def start_workers(count: int = 0, ray_address: str | None = None) -> Iterator[JobPool]:
    """Start workers for the length of a `with` block, to pass to `evaluate_policy` or `train`.

    Args:
        count: How many Ray workers to start on this machine. With 0, Ray is not used.
        ray_address: A running Ray cluster to use instead. With no `count`, all its CPUs are used.
    """
    count = whole_number("workers", count, 0, MAX_WORKERS)
    if ray_address in ("", "local"):  # To Ray these mean a new instance, with its defaults.
        raise SevensError(
            f"{ray_address!r} is no cluster's address: for this machine, give workers"
        )
    if not count and ray_address is None:
        yield JobPool()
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
        yield RayPool(_RayExecutor(), count or max(int(ray.cluster_resources().get("CPU", 0)), 1))
