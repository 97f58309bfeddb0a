"""`sevens compare`."""

from dataclasses import asdict
from json import dumps
from typing import Annotated

import tyro

from sevens_agents.play.fields import MIXED_FIELD
from sevens_cli import options
from sevens_cli.output import console, interval, printable, results_table
from sevens_cli.terminal.flags import SCORING, ScoreFlags
from sevens_training import Comparison, compare_policies
from sevens_training.evaluation.options import Scoring


def run(
    first: Annotated[str, tyro.conf.arg(metavar="A")],
    second: Annotated[str, tyro.conf.arg(metavar="B")],
    /,
    against: tuple[str, ...] = (MIXED_FIELD,),
    variant: options.Variant = options.NO_VARIANT,
    scoring: tyro.conf.OmitArgPrefixes[ScoreFlags] = SCORING,
    json: options.AsJson = False,
) -> None:
    """Say whether A wins more than B does, from one field and on the same deals.

    Args:
        first: A built-in name, a policy file, a style file, a run folder or module:attribute.
        second: The same.
        against: Policies from which the other seats are drawn; "archetypes" is all five.
    """
    table = Scoring(variant.parsed([first, second], against)).rules
    with scoring.started("Comparing") as arguments:
        result = compare_policies(first, second, against, game=table, **arguments)
    if json:
        asked = {"policies": [first, second], "against": against, "game": table.game}
        print(dumps(asked | {"rules": table.options, "seed": scoring.seed} | asdict(result)))
        return
    field = ", ".join(against)
    title = f"{table.game}, {table.num_players} seats, {result.first.hands:,} hands against {field}"
    scores = {f"A: {first}": result.first, f"B: {second}": result.second}
    console().print(results_table(title, scores, "policy"))
    print(f"\nA - B is {result.difference:+.2f} tokens a hand ({interval(result.ci95)}).")
    print(_verdict(result, printable(first), printable(second)))


def _verdict(result: Comparison, first: str, second: str) -> str:
    low, high = result.ci95
    if low > 0 or high < 0:
        return f"{first if low > 0 else second} is better against this field."
    if result.hands_to_settle is None:
        return "That is still open, and these hands cannot tell how many would settle it."
    rounded = int(float(f"{result.hands_to_settle:.2g}"))
    return (
        "That is still open. If the true difference is as measured, about "
        f"--hands {rounded} with a new --seed would settle it."
    )
