"""`sevens evaluate`."""

from dataclasses import asdict
from json import dumps

from sevens_agents.play.fields import MIXED_FIELD
from sevens_cli import options
from sevens_cli.output import console, progress_bar, results_table
from sevens_training import evaluate_policy, start_workers
from sevens_training.evaluation.hands import single_hands


def run(
    policy: str,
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
    """Score a policy as the lone seat among a field, playing each deal from every seat.

    Args:
        policy: A built-in name, a policy or style file, a run folder or module:attribute.
        against: Policies from which the other seats are drawn; "archetypes" is all five.
        hands: Hands to play, rounded up to whole rotations through the seats.
        seed: Chooses the deals.
    """
    table = single_hands(variant.parsed())
    with start_workers(workers or 0, ray_address) as pool, progress_bar("Evaluating") as report:
        result = evaluate_policy(
            policy,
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
        asked = {"policy": policy, "against": against, "game": table.game, "rules": table.options}
        print(dumps(asked | {"seed": seed} | asdict(result)))
    else:
        title = f"{policy}: {table.game}, {table.num_players} seats, {result.hands:,} hands"
        console().print(results_table(title, {", ".join(against): result}))
