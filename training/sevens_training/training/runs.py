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

from sevens_agents import load_policy
from sevens_agents.neural.policy import TrainedPolicy
from sevens_agents.registry import absolute_name
from sevens_env import SevensError
from sevens_env.errors import whole_number
from sevens_training.learning.config import TrainConfig, make_config
from sevens_training.learning.fingerprints import (
    network_fingerprints,
    policy_fingerprint,
    software_fingerprints,
)
from sevens_training.learning.learner import Learner
from sevens_training.learning.matchmaking import Matchmaker
from sevens_training.learning.metrics import Figures, metrics_log
from sevens_training.policy_iteration.learner import ValueLearner
from sevens_training.ppo.learner import PPOLearner
from sevens_training.ranks.hardware import Device, choose_device
from sevens_training.ranks.launcher import launch
from sevens_training.ranks.process_group import ALONE, ProcessGroup, join_torchrun, torchrun_size
from sevens_training.run_folder import RunFolder
from sevens_training.training.scaling import require_memory_for_processes
from sevens_training.training.snapshots import is_due, score
from sevens_training.workers import RayWorkers, Workers
from sevens_training.workers.cores import usable_cores

CHECKPOINT_SECONDS = 30
_LEARNERS = {"ppo": PPOLearner, "policy_iteration": ValueLearner}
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

    def require_finished(self, command: str = "train") -> None:
        """Pass on the interruption that the run held back while it saved."""
        if not self.finished:
            folder = shlex.quote(str(self.folder))
            go_on = f"sevens {command} --resume {folder}"
            raise KeyboardInterrupt(f"Stopped and saved. To go on: {go_on}")


def train(
    config: TrainConfig,
    run_dir: str | os.PathLike[str] | None = None,
    *,
    device: Device = "auto",
    workers: Workers | None = None,
    on_update: OnUpdate | None = None,
    threads: int | None = None,
) -> Run:
    """Train a policy. Ctrl-C or SIGTERM finishes the update, saves and returns.

    Args:
        config: What to learn. With `processes` above 1, that many are started and this one waits
            for them. Under `torchrun` it must be the job's size, and every process calls this.
        run_dir: A new or empty folder; by default the next free `runs/GAME-N`.
        device: Where the network plays and learns.
        workers: From `start_workers`, to play on. Processes that are started do not use them.
        on_update: Is told the share that is done and the logged figures, after each update.
        threads: PyTorch's threads in each process that is started; by default 1 on the CPU.
    """
    # The stored config must find its policy files from any folder.
    opponents = tuple(map(absolute_name, config.opponents))
    start_from = config.start_from and absolute_name(config.start_from)
    config = config.model_copy(update={"opponents": opponents, "start_from": start_from})
    if config.num_processes == 1 or torchrun_size() > 1:
        group = ALONE if config.num_processes == 1 else join_torchrun(device)
        return _train_here(group, config, run_dir, device, workers, on_update)
    threads = _check_launch(config, device, workers, threads)
    with warnings.catch_warnings(action="ignore"):  # The leader gives the same warnings.
        # Bad settings are refused before there is a folder.
        config = _new_learner(config, "cpu", ALONE, is_new=True)[0].config
    return _launch(RunFolder.create(run_dir, config), device, threads, on_update)


def resume(
    run_dir: str | os.PathLike[str],
    *,
    device: Device = "auto",
    workers: Workers | None = None,
    on_update: OnUpdate | None = None,
    threads: int | None = None,
) -> Run:
    """Go on from a run's checkpoint, exactly as if it had never stopped.

    It has as many processes as it had before, on any number of cores. The arguments are `train`'s.
    """
    if torchrun_size() > 1:
        return _train_here(join_torchrun(device), None, run_dir, device, workers, on_update)
    config = RunFolder(run_dir).config()
    if config.num_processes == 1:
        return _train_here(ALONE, None, run_dir, device, workers, on_update)
    threads = _check_launch(config, device, workers, threads)
    return _launch(RunFolder(run_dir), device, threads, on_update)


def _check_launch(
    config: TrainConfig, device: Device, workers: Workers | None, threads: int | None
) -> int:
    """Refuse processes that could not run. Returns the threads of each."""
    require_memory_for_processes(config)
    if isinstance(workers, RayWorkers):
        text = f"the run's {config.num_processes} processes play their own tables, not the workers"
        warnings.warn(text, stacklevel=3)
    spare = usable_cores() // config.num_processes if choose_device(device).type == "cuda" else 1
    return whole_number("threads", min(max(spare, 1), 4) if threads is None else threads, 1, 1024)


def _launch(folder: RunFolder, device: Device, threads: int, on_update: OnUpdate | None) -> Run:
    def job(group: ProcessGroup, stop: threading.Event, report: OnUpdate) -> Run:
        return _train_here(group, None, folder.path, device, None, report, stop)

    with _stop_request() as stop:
        size = folder.config().num_processes
        return launch(job, size, device, threads, stop, on_update or (lambda *_: None))


def _train_here(
    group: ProcessGroup,
    config: TrainConfig | None,
    run_dir: str | os.PathLike[str] | None,
    device: Device,
    workers: Workers | None,
    on_update: OnUpdate | None,
    stop: threading.Event | None = None,
) -> Run:
    """This process's part in a new run or, without a config, in the run that is in `run_dir`."""
    workers = workers or Workers()
    with _stop_request() if stop is None else contextlib.nullcontext(stop) as stop:
        if group.rank:
            return _follow(group, device, workers, stop)
        if config is None:
            assert run_dir is not None
            folder = RunFolder(run_dir)
            is_new = not folder.checkpoint_file.exists()
            learner, fingerprints = _new_learner(folder.config(), device, group, is_new=is_new)
        else:
            learner, fingerprints = _new_learner(config, device, group, is_new=True)
            folder = RunFolder.create(run_dir, learner.config)
        with folder.lock():
            folder.restore(learner)
            folder.check_fingerprints(fingerprints)
            return _lead(learner, folder, workers, on_update, stop)


def _new_learner(
    config: TrainConfig, device: Device, group: ProcessGroup, *, is_new: bool
) -> tuple[Learner, dict[str, str]]:
    """A learner, and the fingerprints of all that it read. Only a new run reads `start_from`."""
    if group.size not in (1, config.num_processes):
        raise SevensError(
            f"the run has processes={config.num_processes}, and torchrun started {group.size}"
        )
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
        config = make_config(dict(config) | shape)
    group.broadcast(config)  # Now, so that the followers get ready at the same time.
    matchmaker = Matchmaker(config)
    learner = _LEARNERS[config.method](config, matchmaker, choose_device(device), group)
    if first is not None:
        learner.start_from(first)
    return learner, fingerprints | matchmaker.fingerprints() | network_fingerprints(learner.network)


def _lead(
    learner: Learner,
    folder: RunFolder,
    workers: Workers,
    on_update: OnUpdate | None,
    stop: threading.Event,
) -> Run:
    """Train, and keep the run's files."""
    config = learner.config
    if workers.count > config.shards:
        idle = f"shards={config.shards} leaves some of {workers.count} workers idle"
        warnings.warn(f"{idle} in training: give as many shards as workers", stacklevel=4)
    saved_at, before = learner.seconds, learner.steps
    with metrics_log(folder.metrics_file, learner.updates, learner.steps) as log:
        for figures in _updates(learner, workers, stop):
            if is_due(config.eval_every, before, learner.steps) or (
                config.eval_every and learner.progress >= 1
            ):
                figures |= score(learner, workers)
            log(figures)
            # A checkpoint goes with each kept policy, so that a resume never goes back past one.
            if is_kept := is_due(config.keep_every, before, learner.steps):
                folder.keep_policy(learner)
            if is_kept or learner.seconds - saved_at >= CHECKPOINT_SECONDS:
                folder.save(learner)
                saved_at = learner.seconds
            before = learner.steps
            if on_update:
                on_update(learner.progress, figures)
    folder.save(learner)
    counters = learner.steps, learner.seconds, learner.progress >= 1
    run: Run = learner.group.broadcast(Run(folder.path, folder.policy_file, config, *counters))
    return run


def _follow(group: ProcessGroup, device: Device, workers: Workers, stop: threading.Event) -> Run:
    """Train, with the settings and the state that the leader sends: only it needs the folder."""
    config = group.broadcast()
    learner = _LEARNERS[config.method](config, Matchmaker(config), choose_device(device), group)
    for _ in _updates(learner, workers, stop):
        pass
    run: Run = group.broadcast()
    return run


def _updates(learner: Learner, workers: Workers, stop: threading.Event) -> Iterator[Figures]:
    """Update in step with the other processes, until the end or until any is asked to stop."""
    learner.follow_leader()
    while learner.progress < 1 and not learner.group.largest(stop.is_set()):
        yield learner.update(workers)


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
