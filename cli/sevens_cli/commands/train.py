"""`sevens train`."""

import dataclasses
from typing import Annotated, Any, Literal

import tyro

from sevens_cli import options
from sevens_env import SevensError
from sevens_env.errors import whole_number
from sevens_training.evaluation.scores import MAX_HANDS
from sevens_training.learning.config import TrainConfig, make_config, read_config

_SETTLE_PROCESSES = {"processes", "resume", "threads", "workers", "ray_address"}
"""Without any of these a run takes all the cores. The last three have always meant one process."""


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
    device: Literal["auto", "cpu", "cuda"] = "auto"
    """Where the network plays and learns."""
    threads: int | None = None
    """PyTorch's threads in each process. Without --processes, the run then has one process."""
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
    rules_file: options.RulesFile = None,
) -> tuple[Session, Any, options.VariantFlags]:
    """Train a policy by self-play."""
    return session, training, options.VariantFlags(rules=rules, rules_file=rules_file)


def parse_and_run(prog: str, args: list[str]) -> None:
    session, training, variant = tyro.cli(_flags, prog=prog, args=args)
    given = set(options.flags_in(args))
    if session.resume and given & {*TrainConfig.model_fields, "config", "run_dir", "rules_file"}:
        raise SevensError("--resume takes the settings and the folder of its run: give no others")
    if {"steps", "minutes"} <= given:
        raise SevensError("give --minutes or --steps, not both")
    base = read_config(session.config) if session.config else TrainConfig()
    settings = {name: value for name, value in base if name in base.model_fields_set}
    settings |= {name: value for name, value in vars(training).items() if name in given}
    game, rules = dataclasses.replace(variant, game=settings.get("game")).given()
    if "num_players" in given and "num_players" not in options.parse_options(variant.rules):
        rules.pop("num_players", None)  # The flag overrides the rules file.
    settings |= {"rules": base.rules | rules} | ({} if game is None else {"game": game})
    if "steps" in given:
        settings["minutes"] = None
    if "network" in given and ":" in training.network:
        # Only a name that is typed here is imported, never one that a file holds.
        settings["network"] = training.network.replace(".py:", ":")
        options.import_module(settings["network"].partition(":")[0])
    config = make_config(settings)
    whole_number("--eval-hands", session.eval_hands, 0, MAX_HANDS)

    # Only now is PyTorch loaded, so that help and refusals come at once.
    from sevens_cli.terminal.training import train_and_report
    from sevens_training.ranks.process_group import torchrun_size
    from sevens_training.training.scaling import default_processes

    if torchrun_size() and not given & {"processes", "resume"}:
        config = make_config(settings | {"processes": torchrun_size()})
    elif torchrun_size() > 1 and "processes" in given and config.processes != torchrun_size():
        raise SevensError(
            f"--processes is {config.processes}, and torchrun started {torchrun_size()}: "
            "leave it out"
        )
    elif not (given | base.model_fields_set) & _SETTLE_PROCESSES:
        config = make_config(settings | {"processes": default_processes(config, session.device)})
    train_and_report(
        session.resume or (config, session.run_dir),
        eval_hands=session.eval_hands,
        device=session.device,
        threads=session.threads,
        workers=session.workers,
        ray_address=session.ray_address,
    )
