"""Training runs: start one, stop it safely, and go on with it."""

import contextlib
import os
import shlex
import threading
import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import cast

import torch

from sevens_agents import (
    Field,
    Policy,
    absolute_name,
    load_field,
    load_policy,
    own_rules,
)
from sevens_agents.compiling import compile_for_training
from sevens_agents.exact import exact_exploitability, tree_size
from sevens_agents.neural import TrainedPolicy
from sevens_env import SevensError, game_rules
from sevens_env.errors import warn, whole_number
from sevens_env.runtime.memory import usable_cores
from sevens_training.evaluation.scores import evaluate_policy
from sevens_training.learning.config import TrainConfig, make_config
from sevens_training.learning.fingerprints import (
    network_fingerprints,
    policy_fingerprint,
    software_fingerprints,
)
from sevens_training.learning.imports import named_modules, require_imported
from sevens_training.learning.learner import Learner
from sevens_training.learning.matchmaking import Matchmaker
from sevens_training.learning.metrics import Figures, metrics_log, short_names
from sevens_training.learning.network_trial import require_effect, try_network
from sevens_training.learning.settings import SHAPE
from sevens_training.policy_iteration.learner import ValueLearner
from sevens_training.ppo.learner import PPOLearner
from sevens_training.ranks.hardware import Device, choose_device, use_threads
from sevens_training.ranks.launcher import launch
from sevens_training.ranks.process_group import (
    ALONE,
    ProcessGroup,
    is_follower,
    join_torchrun,
    torchrun_may_restart,
    torchrun_size,
)
from sevens_training.run_folder import RunFolder
from sevens_training.training.callbacks import Callback, OnUpdate, Relay, Report
from sevens_training.training.scaling import device_for_processes, require_memory_for_processes
from sevens_training.training.signals import stop_request
from sevens_training.workers import JobPool, RayPool

CHECKPOINT_SECONDS = 30
CURVE_SEED = 2**40
"""Every point of a curve is scored on the same deals, which are not those of a final score."""
_LEARNERS = {"ppo": PPOLearner, "policy_iteration": ValueLearner}


@dataclass(frozen=True)
class Run:
    folder: Path
    policy_file: Path
    config: TrainConfig
    steps: int
    seconds: float
    finished: bool
    """False if it was interrupted or stopped before its end."""
    stopped: bool = False
    """Whether `on_update` stopped it."""

    def require_finished(self, command: str = "train") -> None:
        """Pass on the interruption that the run held back while it saved."""
        if not (self.finished or self.stopped):
            words = ["sevens", command, "--resume", str(self.folder)]
            modules = named_modules([self.config.network, *self.config.field_entries]).values()
            words += [word for module in dict.fromkeys(modules) for word in ("--import", module)]
            raise KeyboardInterrupt(f"Stopped and saved. To go on: {shlex.join(words)}")


def train(
    config: TrainConfig,
    run_dir: str | os.PathLike[str] | None = None,
    *,
    device: Device = "auto",
    workers: JobPool | None = None,
    on_update: OnUpdate | None = None,
    threads: int | None = None,
) -> Run:
    """Train a policy. Ctrl-C, SIGTERM or SIGHUP finishes the update, saves and returns.

    Args:
        config: What to learn. With `processes` above 1, that many are started and this one waits
            for them. Under `torchrun` every process calls this, and it is by default their number.
        run_dir: A new or empty folder; by default the next free `runs/GAME-N`.
        device: Where the network plays and learns.
        workers: From `start_workers`, to play on. Processes that are started do not use them.
        on_update: Called in this process after each update, with the share that is done and the
            logged figures. If it needs a third argument, that is a `Control`, which has the policy
            and can stop the run. If it raises, the run is saved first.
        threads: PyTorch's threads in each process. One that is started has 1 on the CPU by default.
    """
    return start(config, run_dir, device, workers, on_update, threads)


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
    return start(None, run_dir, device, workers, on_update, threads)


def start(
    new: TrainConfig | None,
    run_dir: str | os.PathLike[str] | None,
    device: Device,
    workers: JobPool | None,
    on_update: OnUpdate | None,
    threads: int | None,
    files: Mapping[str, bytes] | None = None,
) -> Run:
    """Start a `new` run, with any other `files` in its folder, or else the one in `run_dir`."""
    report, pool = Callback(on_update), workers or JobPool()
    if new:
        if run_dir is None and torchrun_may_restart():
            raise SevensError("with --max-restarts, give --run-dir, for a restart to find the run")
        new = config = _to_store(new)
    elif not is_follower():
        config = (folder := RunFolder(run_dir or "")).config()
        first = None if folder.checkpoint_file.exists() else config.start_from
        require_imported([*config.field_entries, first])
    joins = torchrun_size() > 1 and (new is None or new.num_processes > 1)
    if joins or config.num_processes == 1:
        group = join_torchrun(device) if joins else ALONE
        with stop_request() as stop, contextlib.ExitStack() as stack:
            if threads is not None:
                stack.callback(torch.set_num_threads, torch.get_num_threads())
                use_threads(threads)
            return _Rank(group, stop, report, device, pool, files).train(new, run_dir)

    require_memory_for_processes(config)
    device = device_for_processes(config, device)
    size = config.num_processes
    if isinstance(pool, RayPool):
        warn(f"the run's {size} processes play their own tables, not the workers")
    spare = usable_cores() // size if choose_device(device).type == "cuda" else 1
    threads = whole_number(
        "threads", min(max(spare, 1), 4) if threads is None else threads, 1, 1024
    )
    if new:  # Bad settings are refused before there is a folder.
        with warnings.catch_warnings(action="ignore"):  # The leader gives the same warnings.
            new = _new_learner(new, "cpu", ALONE)[0].config
        run_dir = RunFolder.create(run_dir, new, files).path

    relay = Relay(RunFolder(run_dir or "").path, config.table_rules()[-1], report.takes_control)

    def job(group: ProcessGroup, stop: threading.Event, tell: Callable[..., object]) -> Run:
        return _Rank(group, stop, partial(relay.send, tell), device, JobPool()).train(None, run_dir)

    with stop_request() as stop:
        return launch(job, size, device, threads, stop, partial(relay.receive, report))


def _to_store(config: TrainConfig) -> TrainConfig:
    """With paths that hold from any folder. It is checked again, since `model_copy` does not."""
    if config.is_from_file:
        require_imported([*config.field_entries, config.start_from])
    settings = {name: getattr(config, name) for name in config.model_fields_set} | {
        **config.renamed_fields(lambda n: absolute_name(n) if isinstance(n, str) else n),
        "start_from": config.start_from and absolute_name(config.start_from),
    }
    if config.processes is None and torchrun_size() > 1:
        settings["processes"] = torchrun_size()
    if config.start_from and "game" not in settings and not config.rules:
        own = own_rules([config.start_from])
        usual = game_rules(own.game).at_table_size(own.num_players).options
        rules = {name: value for name, value in own.options.items() if value != usual[name]}
        settings |= {"game": own.game, "rules": rules}
        if not config.num_players and own.num_players != game_rules(own.game).num_players:
            settings["num_players"] = own.num_players
    return make_config(settings)


@dataclass(frozen=True)
class _Rank:
    """One process's part in a run. Only the leader, rank 0, reads and writes the folder."""

    group: ProcessGroup
    stop: threading.Event
    report: Report
    device: Device
    workers: JobPool
    files: Mapping[str, bytes] | None = None

    def train(self, new: TrainConfig | None, run_dir: str | os.PathLike[str] | None) -> Run:
        if self.group.rank == 0:
            return cast(Run, self.group.broadcast(self._lead(new, run_dir)))
        config, device = self.group.broadcast(), choose_device(self.device)
        compile_for_training(self.group.rank)
        learner = _LEARNERS[config.method](config, Matchmaker(config), device, self.group)
        for _ in self._updates(learner):
            pass
        return cast(Run, self.group.broadcast())

    def _lead(self, new: TrainConfig | None, run_dir: str | os.PathLike[str] | None) -> Run:
        folder = RunFolder(run_dir or "")
        config = new or folder.config_to_resume()
        learner, fingerprints, field = _new_learner(
            config, self.device, self.group, None if new else folder
        )
        is_restart = torchrun_may_restart() and folder.config_file.exists()
        if new and not (is_restart and folder.config() == learner.config):
            folder = RunFolder.create(run_dir, learner.config, self.files)
        if self.workers.count > config.shards:
            idle = f"shards={config.shards} leaves some of {self.workers.count} workers idle"
            warn(f"{idle} in training: give as many shards as workers")
        with folder.lock():
            folder.restore(learner)
            folder.check_fingerprints(fingerprints)
            stopped = self._train_and_save(learner, folder, field)
        counters = learner.steps, learner.seconds, learner.progress >= 1, stopped
        return Run(folder.path, folder.policy_file, learner.config, *counters)

    def _train_and_save(
        self, learner: Learner, folder: RunFolder, field: Field[Policy] | None
    ) -> bool:
        """`field` is that of the curve's scores. Returns whether the callback stopped the run."""

        def is_due(every: int | None) -> bool:
            return every is not None and learner.steps // every > before // every

        config, saved_at, before = learner.config, learner.seconds, learner.steps
        stopped = False
        with metrics_log(folder.path, resume_at=learner.steps) as log:
            for figures in self._updates(learner):
                if field and (is_due(config.eval_every) or learner.progress >= 1):
                    figures |= self._score(learner, field)
                log(figures)
                # A checkpoint goes with each kept policy, so that no resume goes back past one.
                if is_kept := is_due(config.keep_every):
                    folder.keep_policy(learner)
                if is_kept or learner.seconds - saved_at >= CHECKPOINT_SECONDS:
                    folder.save(learner)
                    saved_at = learner.seconds
                before = learner.steps
                try:
                    if stopped := self.report(learner.progress, figures, learner.policy):
                        self.stop.set()
                except BaseException:
                    folder.save(learner)
                    raise
        folder.save(learner)
        return stopped

    def _updates(self, learner: Learner) -> Iterator[Figures]:
        """Update in step with the other processes, until the end or until any is asked to stop."""
        learner.follow_leader()
        while learner.progress < 1 and not self.group.largest(self.stop.is_set()):
            yield learner.update(self.workers)

    def _score(self, learner: Learner, field: Field[Policy]) -> Figures:
        """What the policy that would be saved now wins from the field."""
        policy, hands = learner.policy(), learner.config.curve_hands
        rules = policy.rules.for_one_hand()
        score = evaluate_policy(
            policy,
            field,
            game=rules,
            hands=hands,
            seed=CURVE_SEED,
            match_hands=learner.config.eval_match_hands or learner.config.scored_match_hands,
            workers=self.workers,
        )
        names = "eval/tokens_per_hand", "eval/ci95_low", "eval/ci95_high"
        figures = dict(zip(names, (score.tokens_per_hand, *score.ci95), strict=True))
        short = short_names(field.names)
        figures |= {f"eval_won_from/{short[o.name]}": o.tokens_per_hand for o in score.opponents}
        if learner.config.exact:
            figures["eval/exploitability"] = exact_exploitability(policy, rules).tokens_per_hand
        return figures


def _new_learner(
    config: TrainConfig, device: Device, group: ProcessGroup, resumed: RunFolder | None = None
) -> tuple[Learner, dict[str, str], Field[Policy] | None]:
    """A learner, the fingerprints of all that it read, and the field of any `eval_every`.

    A checkpoint replaces `start_from`.
    """
    if group.size not in (1, config.num_processes):
        raise SevensError(
            f"the run has processes={config.num_processes}, and torchrun started {group.size}"
        )
    if config.exact:
        tree_size(config.table_rules()[-1])
    single_hands = config.table_rules()[-1].for_one_hand()
    field = load_field(config.eval_against, single_hands) if config.eval_every else None
    fingerprints, first = software_fingerprints(), None
    if config.start_from is not None and not (resumed and resumed.checkpoint_file.exists()):
        policy = load_policy(config.start_from, config.table_rules()[-1])
        if not isinstance(policy, TrainedPolicy):
            raise SevensError(
                f"{config.start_from!r} has no weights to start from: it is not one trained network"
            )
        fingerprints["start_from"] = policy_fingerprint(config.start_from, policy)
        first = policy.network
        made, given = first.made_with, config.model_dump()
        shape = dict(zip(SHAPE, (made.name, made.width, made.depth), strict=True))
        config = make_config(given | shape)
        for name, value in shape.items():
            if not resumed and given.get(name, value) != value:
                raise SevensError(
                    f"{name} is {given[name]}, and {config.start_from} has {value}: "
                    f"leave out {name}, since start_from decides it"
                )
    group.broadcast(config)  # Now, so that the followers get ready at the same time.
    matchmaker = Matchmaker(config)
    if ":" in config.network and not resumed:
        try_network(matchmaker.new_network, matchmaker.rules)
        for name in ("width", "depth") if first is None else ():
            if getattr(config, name) != (usual := getattr(TrainConfig(method="ppo"), name)):
                require_effect(matchmaker.new_network, matchmaker.rules, name, usual)
    learner = _LEARNERS[config.method](config, matchmaker, choose_device(device), group)
    if first is not None:
        learner.start_from(first)
    fingerprints |= matchmaker.fingerprints() | network_fingerprints(learner.network)
    return learner, fingerprints, field
