"""`sevens train`."""

import argparse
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
from sevens_env.files import user_path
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


def parse_and_run(prog: str, args: list[str]) -> None:
    early = argparse.ArgumentParser(prog, add_help=False, allow_abbrev=False)
    early.add_argument("--config", type=user_path)
    config_file = early.parse_known_args(args)[0].config
    base = read_config(config_file) if config_file else TrainConfig()
    session, settings, rules = tyro.cli(
        _flags(base), prog=prog, args=args, description="Train a policy by self-play."
    )
    given = {flag.removeprefix("no_") for flag in options.flags_in(args)}
    if session.resume and given & {*TrainConfig.model_fields, "config", "run_dir"}:
        raise SevensError("--resume takes the settings and the folder of its run: give no others")
    if {"steps", "minutes"} <= given:
        raise SevensError("give --minutes or --steps, not both")
    if "steps" in given:
        settings.minutes = None
    config = make_config(vars(settings) | {"rules": base.rules | options.parse_options(rules)})
    _train(session, config)


def _flags(base: TrainConfig) -> Any:
    """A function whose arguments are the flags. The values are checked later, all together."""
    fields = [
        (
            name,
            Annotated[field.annotation, tyro.conf.arg(help=field.description)],
            dataclasses.field(default=getattr(base, name)),
        )
        for name, field in TrainConfig.model_fields.items()
        if name != "rules"
    ]
    settings = dataclasses.make_dataclass("Settings", fields)
    settings.__doc__ = "What to learn, and how."

    def flags(session: Any, training: Any, rules: options.RuleOptions = ()) -> Any:
        return session, training, rules

    flags.__annotations__ |= {
        "session": tyro.conf.OmitArgPrefixes[Session],
        "training": tyro.conf.OmitArgPrefixes[settings],  # type: ignore[misc, valid-type]
    }
    return flags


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
