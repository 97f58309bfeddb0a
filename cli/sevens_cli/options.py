"""Flags that several commands share."""

import ast
import importlib
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import tyro

from sevens_env import GAMES, Rules, SevensError, game_rules
from sevens_env.files import user_path

Game = Annotated[str, tyro.conf.arg(metavar="{" + ",".join(GAMES) + "}", help="The game.")]
NumPlayers = Annotated[
    int | None, tyro.conf.arg(metavar="N", help="Seats at the table, if not the game's default.")
]
RuleOptions = Annotated[
    tuple[str, ...],
    tyro.conf.arg(metavar="NAME=VALUE ...", help="Rule options, such as ante=10 wild_ranks=2."),
]
WorkerCount = Annotated[
    int, tyro.conf.arg(metavar="N", help="Ray workers to play on; 0 plays in this process.")
]
OptionalWorkers = Annotated[
    int | None,
    tyro.conf.arg(metavar="N", help="Ray workers to play on instead; 0 plays in this process."),
]
Processes = Annotated[
    int | None,
    tyro.conf.arg(metavar="N", help="Cores to play on; by default all."),
]
RayAddress = Annotated[
    str | None, tyro.conf.arg(metavar="ADDRESS", help="Your own Ray cluster, to play on.")
]
UserPath = Annotated[
    Path,
    tyro.constructors.PrimitiveConstructorSpec(
        nargs=1,
        metavar="PATH",
        instance_from_str=lambda words: user_path(words[0]),
        is_instance=lambda value: isinstance(value, Path),
        str_from_instance=lambda path: [str(path)],
    ),
]
Duplicate = Annotated[
    bool,
    tyro.conf.arg(help="Replay deals, to cancel luck. Turn off for a policy with a global memory."),
]
AsJson = Annotated[
    bool, tyro.conf.FlagCreatePairsOff, tyro.conf.arg(help="Print JSON instead of a table.")
]


def parse_options(pairs: Sequence[str]) -> dict[str, Any]:
    """Rule options from NAME=VALUE words. A value is a Python literal, true, false or text."""
    options = {}
    for pair in pairs:
        name, equals, text = pair.partition("=")
        if not equals:
            raise SevensError(f"a rule option is NAME=VALUE, such as ante=10, not {pair!r}")
        try:
            value = ast.literal_eval(text.capitalize() if text in ("true", "false") else text)
        except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
            value = text
        if (name := name.replace("-", "_")) in options:
            raise SevensError(f"the rule option {name} is given twice: give it once")
        options[name] = value
    return options


def parse_rules(game: str, num_players: int | None, pairs: Sequence[str]) -> Rules:
    options = parse_options(pairs)
    if num_players is not None:
        if "num_players" in options:
            raise SevensError("num_players is given twice, by --num-players and by --rules")
        options["num_players"] = num_players
    return game_rules(game).with_options(**options)


def import_module(name: str) -> None:
    """Import a user's module that a flag names. Processes that play will import it too."""
    from sevens_training.workers.processes import PRELOAD  # Some commands need none of this.

    try:
        importlib.import_module(name.removesuffix(".py"))
        PRELOAD.append(name.removesuffix(".py"))
    except Exception as error:  # It is the user's code, and may fail in any way.
        raise SevensError(f"cannot import {name!r}: {type(error).__name__}: {error}") from error


def cores_to_use(processes: int | None, workers: int | None) -> int | None:
    """`--workers 0` asks for this process alone, unless `--processes` says otherwise."""
    return 1 if processes is None and workers == 0 else processes


def flags_in(args: Sequence[str]) -> list[str]:
    """The settings that a command line's flags name: `--no-hidden-critic` is `hidden_critic`."""
    names = (arg[2:].partition("=")[0].replace("-", "_") for arg in args if arg.startswith("--"))
    return [name if name == "no_fold_steps" else name.removeprefix("no_") for name in names]
