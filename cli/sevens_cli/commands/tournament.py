"""`sevens tournament`."""

from collections.abc import Iterator
from dataclasses import asdict
from json import dumps
from typing import Annotated

import tyro
from rich import box
from rich.table import Table

from sevens_cli import options
from sevens_cli.output import console, interval, notice, printable
from sevens_cli.terminal.flags import SCORING, MatchFlags
from sevens_env.files import write_atomically
from sevens_training import Evaluation
from sevens_training.evaluation.pictures import heat_map_png
from sevens_training.evaluation.tournament import Tournament, play_tournament, with_kept_policies

_WIDTH, _NAME_WIDTH, _GAP = 80, 18, 2


def run(
    policies: Annotated[tuple[str, ...], tyro.conf.arg(metavar="POLICY ...")],
    /,
    variant: options.Variant = options.NO_VARIANT,
    kept: options.Switch = False,
    scoring: tyro.conf.OmitArgPrefixes[MatchFlags] = SCORING,
    json: options.AsJson = False,
    heat_map: Annotated[options.UserPath | None, tyro.conf.arg(metavar="FILE.png")] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Score each policy as the lone seat among a field of each other one, and rate them all.

    Args:
        policies: Built-in names, policy or style files, run folders or module:attribute.
            A folder of policy files stands for all of them.
        kept: Let each run folder stand for all the policies that it kept, and its last.
        heat_map: Also draw the matrix in this file.
    """
    options.check_output("--heat-map", heat_map, (".png",), overwrite)
    names = with_kept_policies(policies, of_runs=kept)
    table = scoring.rules_of(variant.parsed(names))
    with scoring.started("Playing") as arguments:
        tournament = play_tournament(names, game=table, **arguments)
    if json:
        asked = {"policies": names, "game": table.game, "rules": table.options}
        results = [
            {"policy": lone, "against": field} | asdict(result)
            for (lone, field), result in tournament.results.items()
        ]
        ratings = [
            {"policy": name, "rating": rating.value, "ci95": rating.ci95}
            for name, rating in tournament.ratings.items()
        ]
        print(dumps(asked | {"seed": scoring.seed, "results": results, "ratings": ratings}))
    else:
        out = console()
        out.print(tournament.title)
        out.print("Tokens a hand for the lone seat (row) in a field (column), ± the 95% margin")
        out.print(*_matrix(tournament))
        out.print("Ratings, in tokens a hand above the average entrant")
        out.print(_ratings(tournament))
    if heat_map:
        write_atomically(heat_map, heat_map_png(tournament))
        notice(f"Wrote {heat_map}")


def _ratings(tournament: Tournament) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    table.add_column("policy", overflow="fold")
    for heading in ("rating", "95% interval"):
        table.add_column(heading, justify="right", no_wrap=True)
    for name, rating in tournament.ratings.items():
        table.add_row(printable(name), f"{rating.value:+.2f}", interval(rating.ci95))
    return table


def _matrix(tournament: Tournament) -> Iterator[Table]:
    """Fields go by their rows' numbers, in as many tables as it takes to fit the width."""
    numbered = list(enumerate(tournament.policies, 1))
    cells = {pairing: _cell(result) for pairing, result in tournament.results.items()}
    cell_width = max(len(line) for cell in cells.values() for line in cell.splitlines())
    across = (_WIDTH - _NAME_WIDTH - len(str(len(numbered))) - 2 * _GAP) // (cell_width + _GAP)
    for first in range(0, len(numbered), across):
        fields = numbered[first : first + across]
        table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
        table.add_column(justify="right", no_wrap=True)
        table.add_column("lone seat", overflow="fold", max_width=_NAME_WIDTH)
        for number, _ in fields:
            table.add_column(f"vs {number}", justify="right", no_wrap=True)
        for number, lone in numbered:
            table.add_row(
                str(number), printable(lone), *(cells.get((lone, name), "-") for _, name in fields)
            )
        yield table


def _cell(result: Evaluation) -> str:
    mean, (low, high) = result.tokens_per_hand, result.ci95
    return f"{mean:+.2f}\n±{max(mean - low, high - mean):.2f}"
