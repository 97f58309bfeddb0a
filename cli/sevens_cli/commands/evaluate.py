"""`sevens evaluate`."""

from dataclasses import asdict
from json import dumps

import tyro

from sevens_agents.play.fields import MIXED_FIELD
from sevens_cli import options
from sevens_cli.output import console, hands_table, opponents_table, results_table
from sevens_cli.terminal.flags import SCORING, MatchFlags
from sevens_env import SevensError
from sevens_training import evaluate_policy


def run(
    policy: str,
    against: options.Against = (MIXED_FIELD,),
    draw: options.Draw = "seat",
    variant: options.Variant = options.NO_VARIANT,
    scoring: tyro.conf.OmitArgPrefixes[MatchFlags] = SCORING,
    json: options.AsJson = False,
    by_deal: options.Switch = False,
) -> None:
    """Score a policy as the lone seat among a field, playing each deal from every seat.

    Args:
        policy: A built-in name, a policy or style file, a run folder or module:attribute.
        by_deal: With --json: also give the policy's net chips a hand in each deal or match.
    """
    if by_deal and not json:
        raise SevensError("--by-deal goes with --json")
    field = options.parse_field(against, draw)
    table = scoring.rules_of(variant.parsed(policy, field))
    with scoring.started("Evaluating") as arguments:
        result = evaluate_policy(policy, field, game=table, **arguments)
    if json:
        asked = {"policy": policy, "against": against, "game": table.game, "rules": table.options}
        deals = {"by_deal": result.by_deal.tolist()} if by_deal else {}
        print(dumps(asked | {"draw": draw, "seed": scoring.seed} | asdict(result) | deals))
    else:
        title = (
            f"{policy}: {table.game}, {table.num_players} seats, {scoring.described(result.hands)}"
        )
        console().print(results_table(title, {", ".join(against): result}))
        if scoring.match_hands:
            console().print("", hands_table(result))
        if len(result.opponents) > 1:
            console().print("", opponents_table(result))
