"""Where jobs run: in this process, on Ray, or on the other cores of this machine."""

from sevens_training.workers.pools import RayWorkers, Workers, start_workers

__all__ = ["RayWorkers", "Workers", "start_workers"]
