"""`sevens table`."""

import csv as csv_format
import io
from collections.abc import Sequence
from dataclasses import asdict, replace
from json import dumps
from typing import Annotated, Any, Literal

import tyro
from rich import box
from rich.table import Table

from sevens_cli import options
from sevens_cli.output import console, notice, printable
from sevens_cli.terminal.flags import CORES, CoreFlags
from sevens_env import SevensError
from sevens_env.files import write_atomically
from sevens_training import HomeGame, play_table
from sevens_training.evaluation.pictures import home_game_png
from sevens_training.evaluation.tournament import field_names

_TOTALS = ("any_broke_rate", "any_broke_ci95", "hands_played")


def run(
    policies: Annotated[tuple[str, ...], tyro.conf.arg(metavar="POLICY ...")],
    /,
    names: tuple[str, ...] = (),
    variant: options.Variant = options.NO_VARIANT,
    hands: int = 60,
    evenings: int = 1000,
    when_broke: Literal["leave", "rebuy"] = "leave",
    seed: int = 0,
    cores: tyro.conf.OmitArgPrefixes[CoreFlags] = CORES,
    json: options.AsJson = False,
    csv: Annotated[options.UserPath | None, tyro.conf.arg(metavar="FILE.csv")] = None,
    picture: Annotated[options.UserPath | None, tyro.conf.arg(metavar="FILE.png")] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Seat policies round a table for many evenings, and report who wins, and from whom.

    Args:
        policies: One for each seat, clockwise; "archetypes" fills five seats.
        names: What to call the players, one for each seat.
        hands: Hands in an evening.
        evenings: Evenings to play, each from fresh stacks.
        when_broke: Whether a player with no chips leaves, or buys the starting stack again.
        seed: Chooses the deals.
        csv: Also write a row for each seat to this file.
        picture: Also draw the results in this file.
    """
    specs = field_names(policies)
    typed = replace(variant, rules_file=None).given()[1].get("num_players")
    for flag, count in (("--names", len(names) or None), ("--num-players", typed)):
        if count not in (None, len(specs)):
            raise SevensError(f"{flag} is for {count} seats, and {len(specs)} policies are seated")
    if (size := variant.given()[1].get("num_players", len(specs))) != len(specs):
        notice(f"note: the rules file seats {size}, and this table {len(specs)}")
    rules, players = variant.parsed(specs, seats=len(specs)), list(names or specs)
    options.check_output("--csv", csv, (".csv",), overwrite)
    options.check_output("--picture", picture, (".png",), overwrite)
    asked: dict[str, Any] = {"hands": hands, "evenings": evenings}
    asked |= {"when_broke": when_broke, "seed": seed}
    with cores.started("Playing") as arguments:
        result = play_table(specs, game=rules, **asked, **arguments)
    if json:
        asked = {"game": rules.game, "rules": rules.options} | asked
        totals = {name: getattr(result, name) for name in _TOTALS}
        seats = [
            {"policy": spec, "name": name} | asdict(seat)
            for spec, name, seat in zip(specs, players, result.seats, strict=True)
        ]
        print(dumps(asked | {"seats": seats} | totals))
    else:
        out, (low, high) = console(), result.any_broke_ci95
        out.print(f"{rules.game}, {evenings:,} evenings of {hands:,} hands, with 95% intervals")
        out.print(_winnings(result, players, hands))
        out.print("Tokens a hand that each row wins from each seat")
        out.print(_payments(result))
        out.print(
            f"Someone went broke in {result.any_broke_rate:.0%} of evenings ({low:.0%} to "
            f"{high:.0%}). A broke player {when_broke}s."
        )
    if csv:
        write_atomically(csv, _as_csv(result, specs, players))
        notice(f"Wrote {csv}")
    if picture:
        write_atomically(picture, home_game_png(result, list(map(printable, players))))
        notice(f"Wrote {picture}")


def _winnings(result: HomeGame, names: Sequence[str], hands: int) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    table.add_column("seat", justify="right", no_wrap=True)
    table.add_column("player", overflow="fold")
    for heading in ("tokens\na hand", "interval", "tokens an\nevening", "goes\nbroke", "interval"):
        table.add_column(heading, justify="right", no_wrap=True)
    for number, (name, seat) in enumerate(zip(names, result.seats, strict=True)):
        table.add_row(
            str(number),
            printable(name),
            f"{seat.tokens_per_hand:+z.2f}",
            "{:+z.2f} to {:+z.2f}".format(*seat.ci95),
            f"{seat.tokens_per_hand * hands:+z,.0f}",
            f"{seat.broke_rate:.1%}",
            "{:.1%} to {:.1%}".format(*seat.broke_ci95),
        )
    return table


def _payments(result: HomeGame) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for heading in ("seat", *(f"from {seat}" for seat in range(len(result.seats)))):
        table.add_column(heading, justify="right", overflow="fold")
    for number, seat in enumerate(result.seats):
        pairs = zip(seat.wins_from, seat.wins_from_ci95, strict=True)
        cells = [f"{mean:+z.2f}\n±{(high - low) / 2:.2f}" for mean, (low, high) in pairs]
        cells[number] = "-"
        table.add_row(str(number), *cells)
    return table


def _as_csv(result: HomeGame, specs: Sequence[str], names: Sequence[str]) -> bytes:
    """With a byte-order mark, without which Excel would not read it as UTF-8."""
    text = io.StringIO()
    writer = csv_format.writer(text)
    measures = ["tokens_per_hand", "broke_rate", *(f"wins_from_{n}" for n in range(len(specs)))]
    ends = ("", "_low", "_high")
    writer.writerow(["seat", "name", "policy", *(each + end for each in measures for end in ends)])
    for number, seat in enumerate(result.seats):
        means = seat.tokens_per_hand, seat.broke_rate, *seat.wins_from
        intervals = seat.ci95, seat.broke_ci95, *seat.wins_from_ci95
        figures = [x for mean, ci95 in zip(means, intervals, strict=True) for x in (mean, *ci95)]
        texts = _as_text(names[number]), _as_text(specs[number])
        writer.writerow([number, *texts, *(f"{figure:z.6f}" for figure in figures)])
    return text.getvalue().encode("utf-8-sig")


def _as_text(name: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    name = printable(name)
    return f"'{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name
