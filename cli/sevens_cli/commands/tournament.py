"""`sevens tournament`."""

import os
from collections.abc import Iterator
from dataclasses import asdict
from json import dumps
from pathlib import Path
from typing import Annotated

import tyro
from rich import box
from rich.table import Table

from sevens_cli import options
from sevens_cli.output import console, notice, progress_bar
from sevens_env import SevensError
from sevens_env.files import write_atomically
from sevens_training import Evaluation, start_workers
from sevens_training.evaluation.hands import single_hands
from sevens_training.evaluation.tournament import Tournament, heat_map_png, play_tournament

_WIDTH, _NAME_WIDTH, _GAP = 80, 18, 2


def run(
    policies: Annotated[tuple[str, ...], tyro.conf.arg(metavar="POLICY ...")],
    /,
    game: options.Game = "passing",
    num_players: options.NumPlayers = None,
    rules: options.RuleOptions = (),
    hands: int = 20_000,
    seed: int = 0,
    duplicate: options.Duplicate = True,
    processes: options.Processes = None,
    workers: options.OptionalWorkers = None,
    ray_address: options.RayAddress = None,
    json: options.AsJson = False,
    heat_map: Annotated[options.UserPath | None, tyro.conf.arg(metavar="FILE.png")] = None,
) -> None:
    """Score each policy as the lone seat among a field of each other one, on the same deals.

    Args:
        policies: Two or more built-in names, policy files, run folders or module:attribute.
        hands: Hands for each pairing, rounded up to whole rotations through the seats.
        seed: Chooses the deals.
        heat_map: Also draw the matrix in this file.
    """
    table = single_hands(options.parse_rules(game, num_players, rules))
    picture = None if heat_map is None else _checked_picture(heat_map)
    with start_workers(workers or 0, ray_address) as pool, progress_bar("Playing") as report:
        tournament = play_tournament(
            policies,
            game=table,
            hands=hands,
            seed=seed,
            duplicate=duplicate,
            workers=pool,
            processes=options.cores_to_use(processes, workers),
            on_progress=report,
        )
    if json:
        asked = {"policies": policies, "game": game, "rules": table.options, "seed": seed}
        results = [
            {"policy": lone, "against": field} | asdict(result)
            for (lone, field), result in tournament.results.items()
        ]
        print(dumps(asked | {"results": results}))
    else:
        out = console()
        out.print(tournament.title)
        out.print("Tokens a hand for the lone seat (row) in a field (column), ± the 95% margin")
        out.print(*_matrix(tournament))
    if picture:
        write_atomically(picture, heat_map_png(tournament))
        notice(f"Wrote {picture}")


def _checked_picture(path: Path) -> Path:
    if path.suffix.lower() != ".png" or path.is_dir():
        raise SevensError(f"--heat-map must name a .png file, not {str(path)!r}")
    if not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise SevensError(f"--heat-map must be in a folder that can be written, not {str(path)!r}")
    return path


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
            table.add_row(str(number), lone, *(cells.get((lone, name), "-") for _, name in fields))
        yield table


def _cell(result: Evaluation) -> str:
    mean, (low, high) = result.tokens_per_hand, result.ci95
    return f"{mean:+.2f}\n±{max(mean - low, high - mean):.2f}"
