"""`sevens evaluate`."""

from dataclasses import asdict
from json import dumps

import tyro

from sevens_agents.play.fields import MIXED_FIELD
from sevens_cli import options
from sevens_cli.output import console, results_table
from sevens_cli.terminal.flags import SCORING, ScoreFlags
from sevens_training import evaluate_policy
from sevens_training.evaluation.options import Scoring


def run(
    policy: str,
    against: tuple[str, ...] = (MIXED_FIELD,),
    variant: options.Variant = options.NO_VARIANT,
    scoring: tyro.conf.OmitArgPrefixes[ScoreFlags] = SCORING,
    json: options.AsJson = False,
) -> None:
    """Score a policy as the lone seat among a field, playing each deal from every seat.

    Args:
        policy: A built-in name, a policy or style file, a run folder or module:attribute.
        against: Policies from which the other seats are drawn; "archetypes" is all five.
    """
    table = Scoring(variant.parsed(policy, against)).rules
    with scoring.started("Evaluating") as arguments:
        result = evaluate_policy(policy, against, game=table, **arguments)
    if json:
        asked = {"policy": policy, "against": against, "game": table.game, "rules": table.options}
        print(dumps(asked | {"seed": scoring.seed} | asdict(result)))
    else:
        title = f"{policy}: {table.game}, {table.num_players} seats, {result.hands:,} hands"
        console().print(results_table(title, {", ".join(against): result}))
