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
from typing import cast

import joblib

from sevens_agents import absolute_name, load_policy
from sevens_agents.exact import exact_exploitability, tree_size
from sevens_agents.neural import TrainedPolicy
from sevens_env import SevensError
from sevens_env.errors import warn, whole_number
from sevens_training.evaluation.scores import evaluate_policy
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
from sevens_training.workers import JobPool, RayPool

CHECKPOINT_SECONDS = 30
CURVE_SEED = 2**40
"""Every point of a curve is scored on the same deals, which are not those of a final score."""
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
    workers: JobPool | None = None,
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
    return _start(config, run_dir, device, workers, on_update, threads)


def resume(
    run_dir: str | os.PathLike[str],
    *,
    device: Device = "auto",
    workers: JobPool | None = None,
    on_update: OnUpdate | None = None,
    threads: int | None = None,
) -> Run:
    """Go on from a run's checkpoint, exactly as if it had never stopped.

    It has as many processes as it had before, on any number of cores. The arguments are `train`'s.
    """
    return _start(None, run_dir, device, workers, on_update, threads)


def _start(
    new: TrainConfig | None,
    run_dir: str | os.PathLike[str] | None,
    device: Device,
    workers: JobPool | None,
    on_update: OnUpdate | None,
    threads: int | None,
) -> Run:
    """Start a `new` run or else the one in `run_dir`, here or in processes of its own."""
    report, pool = on_update or (lambda *_: None), workers or JobPool()
    joins = torchrun_size() > 1 and (new is None or new.num_processes > 1)
    if joins or (config := new or RunFolder(run_dir or "").config()).num_processes == 1:
        group = join_torchrun(device) if joins else ALONE
        with _stop_request() as stop:
            return _Rank(group, stop, report, device, pool).train(new, run_dir)

    require_memory_for_processes(config)
    size = config.num_processes
    if isinstance(pool, RayPool):
        warn(f"the run's {size} processes play their own tables, not the workers")
    spare = joblib.cpu_count() // size if choose_device(device).type == "cuda" else 1
    threads = whole_number(
        "threads", min(max(spare, 1), 4) if threads is None else threads, 1, 1024
    )
    if new:  # Bad settings are refused before there is a folder.
        with warnings.catch_warnings(action="ignore"):  # The leader gives the same warnings.
            new = _new_learner(new, "cpu", ALONE, is_new=True)[0].config
        run_dir = RunFolder.create(run_dir, new).path

    def job(group: ProcessGroup, stop: threading.Event, report: OnUpdate) -> Run:
        return _Rank(group, stop, report, device, JobPool()).train(None, run_dir)

    with _stop_request() as stop:
        return launch(job, size, device, threads, stop, report)


@dataclass(frozen=True)
class _Rank:
    """One process's part in a run. Only the leader, rank 0, reads and writes the folder."""

    group: ProcessGroup
    stop: threading.Event
    on_update: OnUpdate
    device: Device
    workers: JobPool

    def train(self, new: TrainConfig | None, run_dir: str | os.PathLike[str] | None) -> Run:
        if self.group.rank == 0:
            return cast(Run, self.group.broadcast(self._lead(new, run_dir)))
        config, device = self.group.broadcast(), choose_device(self.device)
        learner = _LEARNERS[config.method](config, Matchmaker(config), device, self.group)
        for _ in self._updates(learner):
            pass
        return cast(Run, self.group.broadcast())

    def _lead(self, new: TrainConfig | None, run_dir: str | os.PathLike[str] | None) -> Run:
        folder = RunFolder(run_dir or "")
        is_new = bool(new) or not folder.checkpoint_file.exists()
        config = new or folder.config()
        learner, fingerprints = _new_learner(config, self.device, self.group, is_new=is_new)
        if new:
            folder = RunFolder.create(run_dir, learner.config)
        if self.workers.count > config.shards:
            idle = f"shards={config.shards} leaves some of {self.workers.count} workers idle"
            warn(f"{idle} in training: give as many shards as workers")
        with folder.lock():
            folder.restore(learner)
            folder.check_fingerprints(fingerprints)
            self._train_and_save(learner, folder)
        counters = learner.steps, learner.seconds, learner.progress >= 1
        return Run(folder.path, folder.policy_file, learner.config, *counters)

    def _train_and_save(self, learner: Learner, folder: RunFolder) -> None:
        def is_due(every: int | None) -> bool:
            return every is not None and learner.steps // every > before // every

        config, saved_at, before = learner.config, learner.seconds, learner.steps
        with metrics_log(folder.path, resume_at=learner.steps) as log:
            for figures in self._updates(learner):
                if is_due(config.eval_every) or (config.eval_every and learner.progress >= 1):
                    figures |= self._score(learner)
                log(figures)
                # A checkpoint goes with each kept policy, so that no resume goes back past one.
                if is_kept := is_due(config.keep_every):
                    folder.keep_policy(learner)
                if is_kept or learner.seconds - saved_at >= CHECKPOINT_SECONDS:
                    folder.save(learner)
                    saved_at = learner.seconds
                before = learner.steps
                self.on_update(learner.progress, figures)
        folder.save(learner)

    def _updates(self, learner: Learner) -> Iterator[Figures]:
        """Update in step with the other processes, until the end or until any is asked to stop."""
        learner.follow_leader()
        while learner.progress < 1 and not self.group.largest(self.stop.is_set()):
            yield learner.update(self.workers)

    def _score(self, learner: Learner) -> Figures:
        """What the policy that would be saved now wins from the archetypes."""
        policy, hands = learner.policy(), learner.config.curve_hands
        rules = policy.rules.with_options(hands=1)
        # A network's only memory is its state, so copies of it may replay deals.
        score = evaluate_policy(
            policy, game=rules, hands=hands, seed=CURVE_SEED, duplicate=True, workers=self.workers
        )
        names = "eval/tokens_per_hand", "eval/ci95_low", "eval/ci95_high"
        figures = dict(zip(names, (score.tokens_per_hand, *score.ci95), strict=True))
        if learner.config.exact:
            figures["eval/exploitability"] = exact_exploitability(policy, rules).tokens_per_hand
        return figures


def _new_learner(
    config: TrainConfig, device: Device, group: ProcessGroup, *, is_new: bool
) -> tuple[Learner, dict[str, str]]:
    """A learner, and the fingerprints of all that it read. Only a new run reads `start_from`."""
    if group.size not in (1, config.num_processes):
        raise SevensError(
            f"the run has processes={config.num_processes}, and torchrun started {group.size}"
        )
    if config.exact:
        tree_size(config.table_rules()[-1])
    fingerprints, first = software_fingerprints(), None
    if is_new and config.start_from is not None:
        policy = load_policy(config.start_from, config.table_rules()[-1])
        if not isinstance(policy, TrainedPolicy):
            raise SevensError(
                f"{config.start_from!r} has no weights to start from: it is not trained"
            )
        fingerprints["start_from"] = policy_fingerprint(config.start_from, policy)
        first = policy.network
        made = first.made_with
        shape = {"network": made.name, "width": made.width, "depth": made.depth}
        config = make_config(config.model_dump() | shape)
    group.broadcast(config)  # Now, so that the followers get ready at the same time.
    matchmaker = Matchmaker(config)
    learner = _LEARNERS[config.method](config, matchmaker, choose_device(device), group)
    if first is not None:
        learner.start_from(first)
    return learner, fingerprints | matchmaker.fingerprints() | network_fingerprints(learner.network)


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
