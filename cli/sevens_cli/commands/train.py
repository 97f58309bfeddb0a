"""`sevens train`."""

import dataclasses
from typing import Annotated, Any, Literal

import tyro

from sevens_agents import Field
from sevens_cli import options
from sevens_cli.terminal.flags import RayFlags
from sevens_env import SevensError
from sevens_env.errors import whole_number
from sevens_training.evaluation.options import MAX_HANDS
from sevens_training.learning.config import TrainConfig, make_config
from sevens_training.learning.config_files import read_settings
from sevens_training.learning.imports import named_modules, require_imported
from sevens_training.learning.settings import FIELDS


@dataclasses.dataclass(frozen=True)
class RunFlags(RayFlags):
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
    """PyTorch's threads in each process; by default 1 on the CPU."""


TrainingFlags: Any = dataclasses.make_dataclass(
    "TrainingFlags",
    [
        (name, Annotated[kind, tyro.conf.arg(help=field.description)], field.default)
        for name, field in TrainConfig.model_fields.items()
        for kind in [tuple[str, ...] if name in FIELDS else field.annotation]
        if name not in ("rules", "vary")
    ],
    namespace={"__doc__": "What to learn, and how."},
)
"""`TrainConfig`'s settings, unchecked: they are checked once the config file has been merged in."""
_VARY = "House rules to train on too, as in num_players=2,3,4 check_raise=true,false."


def _flags(
    run: tyro.conf.OmitArgPrefixes[RunFlags],
    training: tyro.conf.OmitArgPrefixes[TrainingFlags],
    draw: options.Draw = "seat",
    eval_draw: options.Draw = "seat",
    rules: options.RuleOptions = (),
    rules_file: options.RulesFile = None,
    vary: Annotated[tuple[str, ...], tyro.conf.arg(metavar="NAME=VALUES ...", help=_VARY)] = (),
) -> tuple[RunFlags, Any, dict[str, options.Draw], options.VariantFlags, tuple[str, ...]]:
    """Train a policy by self-play.

    --opponents and --eval-against take weights, as in champion=3 reader=1. --draw goes with the
    first, and --eval-draw with the second.
    """
    draws = {"draw": draw, "eval_draw": eval_draw}
    return run, training, draws, options.VariantFlags(rules=rules, rules_file=rules_file), vary


def parse_and_run(prog: str, args: list[str]) -> None:
    run, training, draws, variant, vary = tyro.cli(_flags, prog=prog, args=args)
    given = set(options.flags_in(args))
    if run.resume and given & {
        *TrainConfig.model_fields,
        *draws,
        "config",
        "run_dir",
        "rules_file",
    }:
        raise SevensError("--resume takes the settings and the folder of its run: give no others")
    settings = read_settings(run.config) if run.config else {}
    if given & {"steps", "minutes"}:  # Either flag replaces the file's budget.
        settings = {name: settings[name] for name in settings if name not in ("steps", "minutes")}
    settings |= {name: value for name, value in vars(training).items() if name in given}
    names = [training.network, training.start_from]
    for name, (flag, draw) in zip(FIELDS, draws.items(), strict=True):
        if name in given:
            field = options.parse_field(words := settings[name], draw)
            is_plain = field == Field(words)  # It is then stored as typed.
            settings[name], names = words if is_plain else field, [*names, *field]
        elif flag in given:
            raise SevensError(f"--{flag} goes with --{name}".replace("_", "-"))
    game, rules = dataclasses.replace(variant, game=settings.get("game")).given()
    if "num_players" in given and "num_players" not in options.parse_options(variant.rules):
        rules.pop("num_players", None)  # The flag overrides the rules file.
    settings["rules"] = settings.get("rules", {}) | rules
    settings |= {"vary": options.parse_choices(vary)} if vary else {}
    settings |= {} if game is None else {"game": game}
    if "network" in given and ":" in training.network:
        settings["network"] = training.network.replace(".py:", ":")
    # Only a name that is typed here is imported, never one that a file holds.
    typed = named_modules(names)
    for module in typed.values():
        options.import_module(module)
    config = make_config(settings, f"with {run.config}: " if run.config else "")
    require_imported(
        name for name in (*config.field_entries, config.start_from) if name not in typed
    )
    whole_number("--eval-hands", run.eval_hands, 0, MAX_HANDS)

    # Only now is PyTorch loaded, so that help and refusals come at once.
    from sevens_cli.terminal.training import train_and_report
    from sevens_training.ranks.process_group import torchrun_size
    from sevens_training.training.scaling import default_processes

    if torchrun_size() and not run.resume:
        if config.processes is None:
            config = make_config(settings | {"processes": torchrun_size()})
        elif torchrun_size() not in (1, config.processes):
            raise SevensError(
                f"--processes is {config.processes}, and torchrun started {torchrun_size()}: "
                f"give --processes {torchrun_size()}"
            )
    elif not (run.resume or run.workers or run.ray_address or "processes" in settings):
        config = make_config(settings | {"processes": default_processes(config, run.device)})
    start = run.resume or (config, run.run_dir)
    train_and_report(start, run, eval_hands=run.eval_hands, device=run.device, threads=run.threads)
