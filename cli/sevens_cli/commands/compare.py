"""`sevens compare`."""

from dataclasses import asdict
from json import dumps
from typing import Annotated

import tyro

from sevens_agents.play.fields import MIXED_FIELD
from sevens_cli import options
from sevens_cli.output import console, printable, progress_bar, results_table
from sevens_training import Comparison, compare_policies, start_workers
from sevens_training.evaluation.hands import single_hands


def run(
    first: Annotated[str, tyro.conf.arg(metavar="A")],
    second: Annotated[str, tyro.conf.arg(metavar="B")],
    /,
    against: tuple[str, ...] = (MIXED_FIELD,),
    variant: options.Variant = options.NO_VARIANT,
    hands: int = 20_000,
    seed: int = 0,
    duplicate: options.Duplicate = True,
    processes: options.Processes = None,
    workers: options.OptionalWorkers = None,
    ray_address: options.RayAddress = None,
    json: options.AsJson = False,
) -> None:
    """Say whether A wins more than B does, from one field and on the same deals.

    Args:
        first: A built-in name, a policy file, a style file, a run folder or module:attribute.
        second: The same.
        against: Policies from which the other seats are drawn; "archetypes" is all five.
        hands: Hands for each of the two, rounded up to whole rotations through the seats.
        seed: Chooses the deals.
    """
    table = single_hands(variant.parsed())
    with start_workers(workers or 0, ray_address) as pool, progress_bar("Comparing") as report:
        result = compare_policies(
            first,
            second,
            against,
            game=table,
            hands=hands,
            seed=seed,
            duplicate=duplicate,
            workers=pool,
            processes=options.cores_to_use(processes, workers),
            on_progress=report,
        )
    if json:
        asked = {"policies": [first, second], "against": against, "game": table.game}
        print(dumps(asked | {"rules": table.options, "seed": seed} | asdict(result)))
        return
    field = ", ".join(against)
    title = f"{table.game}, {table.num_players} seats, {result.first.hands:,} hands against {field}"
    scores = {f"A: {first}": result.first, f"B: {second}": result.second}
    console().print(results_table(title, scores, "policy"))
    print(f"\n{_verdict(result, printable(first), printable(second))}")


def _verdict(result: Comparison, first: str, second: str) -> str:
    low, high = result.ci95
    measured = f"A - B is {result.difference:+.2f} tokens a hand ({low:+.2f} to {high:+.2f})."
    if low > 0 or high < 0:
        return f"{measured}\n{first if low > 0 else second} is better against this field."
    if result.hands_to_settle is None:
        return (
            f"{measured}\nThat is still open, and these hands cannot tell how many would settle it."
        )
    rounded = int(float(f"{result.hands_to_settle:.2g}"))
    return (
        f"{measured}\nThat is still open. If the true difference is as measured, about "
        f"--hands {rounded} with a new --seed would settle it."
    )
