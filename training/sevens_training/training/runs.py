"""Training runs: start one, stop it safely, and go on with it."""

import contextlib
import os
import shlex
import signal
import threading
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from sevens_agents.neural.policy import TrainedPolicy
from sevens_agents.registry import absolute_name, load_policy
from sevens_env import SevensError
from sevens_training.training.config import TrainConfig
from sevens_training.training.fingerprints import policy_fingerprint, software_fingerprints
from sevens_training.training.hardware import Device, choose_device
from sevens_training.training.learner import Learner
from sevens_training.training.matchmaking import SevensArena
from sevens_training.training.metrics import metrics_log
from sevens_training.training.run_folder import RunFolder
from sevens_training.workers import Workers

CHECKPOINT_SECONDS = 30
OnUpdate = Callable[[float, dict[str, float]], object]
"""Is told the share of the run that is done, and the figures that were logged."""


@dataclass(frozen=True)
class Run:
    folder: Path
    policy_file: Path
    config: TrainConfig
    steps: int
    seconds: float
    finished: bool
    """False if it was interrupted."""

    def require_finished(self) -> None:
        """Pass on the interruption that the run held back while it saved."""
        if not self.finished:
            folder = shlex.quote(str(self.folder))
            raise KeyboardInterrupt(f"Stopped and saved. To go on: sevens train --resume {folder}")


def train(
    config: TrainConfig,
    run_dir: str | os.PathLike[str] | None = None,
    *,
    device: Device = "auto",
    workers: Workers | None = None,
    on_update: OnUpdate | None = None,
) -> Run:
    """Train in a new folder. Ctrl-C or SIGTERM finishes the update, saves and returns."""
    # The stored config must find its policy files from any folder.
    opponents = tuple(map(absolute_name, config.opponents))
    start_from = config.start_from and absolute_name(config.start_from)
    config = config.model_copy(update={"opponents": opponents, "start_from": start_from})
    learner, fingerprints = _new_learner(config, device, is_new=True)
    folder = RunFolder.create(run_dir, learner.config)
    return _run(learner, fingerprints, folder, workers or Workers(), on_update)


def resume(
    run_dir: str | os.PathLike[str],
    *,
    device: Device = "auto",
    workers: Workers | None = None,
    on_update: OnUpdate | None = None,
) -> Run:
    """Go on from a run's checkpoint, exactly as if it had never stopped."""
    folder = RunFolder(run_dir)
    is_new = not folder.checkpoint_file.exists()
    learner, fingerprints = _new_learner(folder.config(), device, is_new=is_new)
    return _run(learner, fingerprints, folder, workers or Workers(), on_update)


def _new_learner(
    config: TrainConfig, device: Device, *, is_new: bool
) -> tuple[Learner, dict[str, str]]:
    """A learner, and the fingerprints of all that it read. Only a new run reads `start_from`."""
    fingerprints, first = software_fingerprints(), None
    if is_new and config.start_from is not None:
        policy = load_policy(config.start_from, config.table_rules()[-1])
        if not isinstance(policy, TrainedPolicy):
            raise SevensError(
                f"{config.start_from!r} has no weights to start from: it is not trained"
            )
        fingerprints["start_from"] = policy_fingerprint(config.start_from, policy)
        first = policy.network
        shape = {"network": first.architecture, "width": first.width, "depth": first.depth}
        config = config.model_copy(update=shape)
    arena = SevensArena(config)
    learner = Learner(config, arena, choose_device(device))
    if first is not None:
        learner.start_from(first)
    return learner, fingerprints | arena.fingerprints()


def _run(
    learner: Learner,
    fingerprints: dict[str, str],
    folder: RunFolder,
    workers: Workers,
    on_update: OnUpdate | None,
) -> Run:
    if workers.count > learner.config.shards:
        idle = f"shards={learner.config.shards} leaves some of {workers.count} workers idle"
        warnings.warn(f"{idle} in training: give as many shards as workers", stacklevel=3)
    with folder.lock(), _stop_request() as stop:
        folder.restore(learner)
        folder.check_fingerprints(fingerprints)
        saved_at = learner.seconds
        with metrics_log(folder.metrics_file, learner.updates, learner.steps) as log:
            while learner.progress < 1 and not stop.is_set():
                figures = learner.update(workers)
                log(figures)
                if learner.seconds - saved_at >= CHECKPOINT_SECONDS:
                    folder.save(learner)
                    saved_at = learner.seconds
                if on_update:
                    on_update(learner.progress, figures)
        folder.save(learner)
    return Run(
        folder=folder.path,
        policy_file=folder.policy_file,
        config=learner.config,
        steps=learner.steps,
        seconds=learner.seconds,
        finished=learner.progress >= 1,
    )


@contextlib.contextmanager
def _stop_request() -> Iterator[threading.Event]:
    """Turns the first Ctrl-C or SIGTERM into an event. A second acts as it did before."""
    stop = threading.Event()
    is_main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if is_main else ()
    before = {number: signal.getsignal(number) for number in numbers}

    def put_back() -> None:
        for number, handler in before.items():
            signal.signal(number, handler)

    def request(*_: object) -> None:
        stop.set()
        put_back()

    for number in numbers:
        signal.signal(number, request)
    try:
        yield stop
    finally:
        put_back()
