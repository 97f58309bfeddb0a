"""Where jobs run: in this thread, on this machine's cores, or on Ray."""

from sevens_training.workers.pools import JobPool
from sevens_training.workers.ray_pool import RayPool, start_workers

__all__ = ["JobPool", "RayPool", "start_workers"]
