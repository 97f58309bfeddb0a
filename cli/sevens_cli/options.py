"""Flags that several commands share."""

import ast
import dataclasses
import importlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import tyro

from sevens_env import GAMES, Rules, SevensError
from sevens_env.files import user_path
from sevens_env.rules.variant_files import read_variant

if TYPE_CHECKING:
    from sevens_agents import Field, FieldSpec

Game = Annotated[
    str | None,
    tyro.conf.arg(
        metavar="{" + ",".join(GAMES) + "}",
        help="By default that of --rules-file or of the policy, or passing.",
    ),
]
NumPlayers = Annotated[
    int | None, tyro.conf.arg(metavar="N", help="Seats at the table, if not the game's default.")
]
RuleOptions = Annotated[
    tuple[str, ...],
    tyro.conf.arg(metavar="NAME=VALUE ...", help="Rule options, such as ante=10 wild_ranks=2."),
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
RulesFile = Annotated[
    UserPath | None,
    tyro.conf.arg(metavar="FILE.toml", help="A house variant. The other flags override it."),
]
Against = Annotated[
    tuple[str, ...],
    tyro.conf.arg(
        metavar="POLICY[=WEIGHT] ...",
        help='The field, such as champion=3 reader=1; "archetypes" is all five.',
    ),
]
Draw = Annotated[
    Literal["seat", "table", "order"],
    tyro.conf.arg(
        help="Draw an opponent for each seat, or one for each table, or seat them in the order "
        "given, starting on the left."
    ),
]
Switch = Annotated[bool, tyro.conf.FlagCreatePairsOff]
AsJson = Annotated[Switch, tyro.conf.arg(help="Print JSON instead of a table.")]
Overwrite = Annotated[Switch, tyro.conf.arg(help="Replace an output file that exists.")]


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


def parse_choices(pairs: Sequence[str]) -> dict[str, list[Any]]:
    """Rule options from NAME=VALUE,VALUE words. Lists, such as passes, go in one outer list."""
    choices = parse_options(pairs)
    for name, given in choices.items():
        if isinstance(given, str):
            given = [parse_options([f"{name}={word}"])[name] for word in given.split(",")]
        choices[name] = list(given) if isinstance(given, list | tuple) else [given]
    return choices


def parse_field(words: Sequence[str], draw: Draw = "seat") -> "Field[Any]":
    """A field from POLICY or POLICY=WEIGHT words. A path that exists is never split."""
    from sevens_agents import Field  # It takes a while to import.

    entries, weights = list(words), dict[int, float]()
    for place, word in enumerate(words):
        name, equals, weight = word.rpartition("=")
        if equals and not os.path.exists(user_path(word)):  # noqa: PTH110 - long names raise
            try:
                entries[place], weights[place] = name, float(weight)
            except ValueError:
                raise SevensError(
                    f"{word!r} is no path, and its weight {weight!r} is not a number"
                ) from None
    given = [weights.get(place, 1) for place in range(len(words))] if weights else None
    return Field(entries, given, draw=draw)


@dataclasses.dataclass(frozen=True)
class VariantFlags:
    """The game, and its house rules."""

    game: Game = None
    num_players: NumPlayers = None
    rules: RuleOptions = ()
    rules_file: RulesFile = None

    def given(self) -> tuple[str | None, dict[str, Any]]:
        """The game if one is named, and the options that are set."""
        options = parse_options(self.rules)
        if self.num_players is not None:
            if "num_players" in options:
                raise SevensError("num_players is given twice, by --num-players and by --rules")
            options["num_players"] = self.num_players
        if self.rules_file is None:
            return self.game, options
        game, from_file = read_variant(self.rules_file, self.game)
        return game, from_file | options

    def parsed(self, *policies: "FieldSpec", seats: int = 0) -> Rules:
        """The flags, on top of a rules file or else of these policies' `own_rules`."""
        from sevens_agents.registry import own_rules  # It takes a while to import.

        game, options = self.given()
        for name in {"game", "seats"} & options.keys():
            raise SevensError(f"there is no rule option {name!r}: give --game or --num-players")
        return own_rules(*(() if self.rules_file else policies), game=game, seats=seats, **options)


Variant = Annotated[VariantFlags, tyro.conf.arg(name="")]
NO_VARIANT = VariantFlags()


def check_output(flag: str, path: Path | None, suffixes: tuple[str, ...], overwrite: bool) -> None:
    """Refuse before the run a file that could not be written after it, or that would be lost."""
    if path is None:
        return
    if path.suffix.lower() not in suffixes or path.is_dir():
        raise SevensError(f"{flag} must name a {' or '.join(suffixes)} file, not {str(path)!r}")
    if not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise SevensError(f"{flag} must be in a folder that can be written, not {str(path)!r}")
    if os.path.lexists(path) and not overwrite:
        raise SevensError(f"{str(path)!r} exists: give another {flag}, or add --overwrite")


def import_module(name: str) -> None:
    """Import a user's module that a flag names."""
    try:
        importlib.import_module(name.removesuffix(".py"))
    except Exception as error:  # It is the user's code, and may fail in any way.
        raise SevensError(f"cannot import {name!r}: {type(error).__name__}: {error}") from error


def flags_in(args: Sequence[str]) -> list[str]:
    """The settings that a command line's flags name: `--no-hidden-critic` is `hidden_critic`."""
    names = (arg[2:].partition("=")[0].replace("-", "_") for arg in args if arg.startswith("--"))
    return [name if name == "no_fold_steps" else name.removeprefix("no_") for name in names]
