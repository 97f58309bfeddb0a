"""`sevens train`."""

import dataclasses
from functools import partial
from typing import Annotated, Any

import tyro

from sevens_agents import ARCHETYPES, load_policy
from sevens_agents.registry import MIXED_FIELD
from sevens_cli import options
from sevens_cli.output import console, progress_bar, results_table, status
from sevens_env import SevensError
from sevens_env.errors import whole_number
from sevens_training import evaluate_policy, start_workers
from sevens_training.evaluation.scores import MAX_HANDS
from sevens_training.training import Run, resume, train
from sevens_training.training.config import TrainConfig, make_config, read_config
from sevens_training.training.hardware import Device, use_threads
from sevens_training.workers import Workers


@dataclasses.dataclass
class Session:
    """Where and how to run. Of these, only the device and threads change a result, by rounding."""

    config: options.UserPath | None = None
    """A TOML file of training settings. Flags override it."""
    run_dir: options.UserPath | None = None
    """A new or empty folder for the run; by default the next free runs/GAME-N."""
    resume: options.UserPath | None = None
    """The folder of a run to go on with, under its own settings."""
    eval_hands: int = 20_000
    """Hands against each field at the end; 0 for none."""
    device: Device = "auto"
    """Where the learner computes."""
    threads: int | None = None
    """PyTorch's threads; by default one for each core, up to 4."""
    workers: options.WorkerCount = 0
    ray_address: options.RayAddress = None


TrainingFlags: Any = dataclasses.make_dataclass(
    "TrainingFlags",
    [
        (name, Annotated[field.annotation, tyro.conf.arg(help=field.description)], field.default)
        for name, field in TrainConfig.model_fields.items()
        if name != "rules"
    ],
    namespace={"__doc__": "What to learn, and how."},
)
"""`TrainConfig`'s settings, unchecked: they are checked once the config file has been merged in."""


def _flags(
    session: tyro.conf.OmitArgPrefixes[Session],
    training: tyro.conf.OmitArgPrefixes[TrainingFlags],
    rules: options.RuleOptions = (),
) -> tuple[Session, Any, tuple[str, ...]]:
    """Train a policy by self-play."""
    return session, training, rules


def parse_and_run(prog: str, args: list[str]) -> None:
    session, training, rules = tyro.cli(_flags, prog=prog, args=args)
    given = set(options.flags_in(args))
    if session.resume and given & {*TrainConfig.model_fields, "config", "run_dir"}:
        raise SevensError("--resume takes the settings and the folder of its run: give no others")
    if {"steps", "minutes"} <= given:
        raise SevensError("give --minutes or --steps, not both")
    base = read_config(session.config) if session.config else TrainConfig()
    settings = dict(base) | {name: value for name, value in vars(training).items() if name in given}
    settings["rules"] = base.rules | options.parse_options(rules)
    if "steps" in given:
        settings["minutes"] = None
    _train(session, make_config(settings))


def _train(session: Session, config: TrainConfig) -> None:
    whole_number("--eval-hands", session.eval_hands, 0, MAX_HANDS)
    use_threads(session.threads)
    start = (
        partial(resume, session.resume)
        if session.resume
        else partial(train, config, session.run_dir)
    )
    with start_workers(session.workers, session.ray_address) as workers:
        with progress_bar("Training", log=True) as report:
            run = start(
                device=session.device,
                workers=workers,
                on_update=lambda share, figures: report(share, status(figures)),
            )
        run.require_finished()
        print(f"Learned from {run.steps:,} decisions in {run.seconds:.0f} s: {run.policy_file}")
        if session.eval_hands:
            _print_results(run, session.eval_hands, workers)


def _print_results(run: Run, hands: int, workers: Workers) -> None:
    rules = run.config.table_rules()[-1]
    policy, fields, results = load_policy(run.policy_file, rules), (*ARCHETYPES, MIXED_FIELD), {}
    with progress_bar("Evaluating") as report:
        for field in fields:
            results[field] = evaluate_policy(
                policy, field, game=rules, hands=hands, workers=workers
            )
            report(len(results) / len(fields))
    title = (
        f"{rules.game}, {rules.num_players} seats, {results[MIXED_FIELD].hands:,} fresh hands each"
    )
    console().print(results_table(title, results))
