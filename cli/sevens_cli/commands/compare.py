"""`sevens compare`."""

from dataclasses import asdict
from json import dumps
from typing import Annotated

import tyro

from sevens_agents.play.fields import MIXED_FIELD
from sevens_cli import options
from sevens_cli.output import console, interval, printable, results_table
from sevens_cli.terminal.flags import SCORING, MatchFlags
from sevens_env import SevensError
from sevens_training import Comparison, GroupComparison, compare_groups, compare_policies


def run(
    policies: Annotated[tuple[str, ...], tyro.conf.arg(metavar="A B")],
    /,
    versus: Annotated[tuple[str, ...], tyro.conf.arg(metavar="B ...")] = (),
    against: options.Against = (MIXED_FIELD,),
    draw: options.Draw = "seat",
    variant: options.Variant = options.NO_VARIANT,
    scoring: tyro.conf.OmitArgPrefixes[MatchFlags] = SCORING,
    json: options.AsJson = False,
) -> None:
    """Say whether A wins more than B does, from one field and on the same deals.

    Args:
        policies: Two built-in names, policy or style files, run folders or module:attribute.
            With --versus, group A: runs that differ only by seed.
        versus: Group B. The interval then covers the training seed too.
    """
    if not (policies if versus else len(policies) == 2):
        raise SevensError("give two policies, A B, or two groups of runs, A ... --versus B ...")
    named, field = [*policies, *versus], options.parse_field(against, draw)
    table = scoring.rules_of(variant.parsed(named, field))
    result: Comparison | GroupComparison
    with scoring.started("Comparing") as arguments:
        if len(named) == 2 and not versus:
            result = compare_policies(named[0], named[1], field, game=table, **arguments)
            groups = {named[0]: result.first}, {named[1]: result.second}
            verdict = _verdict(result, *map(printable, named))
        else:
            result = compare_groups(policies, versus, field, game=table, **arguments)
            groups, verdict = (result.first, result.second), _group_verdict(result)
    if json:
        asked = {"policies": named, "against": against, "draw": draw, "game": table.game}
        print(dumps(asked | {"rules": table.options, "seed": scoring.seed} | asdict(result)))
        return
    scores = {
        f"{letter}: {name}": score
        for letter, group in zip("AB", groups, strict=True)
        for name, score in group.items()
    }
    played = f"{scoring.described(next(iter(scores.values())).hands)} against {', '.join(against)}"
    title = f"{table.game}, {table.num_players} seats, {played}"
    console().print(results_table(title, scores, "policy"))
    print(f"\nA - B is {result.difference:+.2f} tokens a hand ({interval(result.ci95)}).")
    print(verdict)


def _group_verdict(result: GroupComparison) -> str:
    (low, high), groups = result.ci95, {"A": result.first, "B": result.second}
    covers = (
        f"{len(group)} training seeds of {letter}" if len(group) > 1 else f"{letter} as it is"
        for letter, group in groups.items()
    )
    verdict = f"{'A' if low > 0 else 'B'} is better against this field."
    verdict = verdict if low > 0 or high < 0 else "That is still open."
    return f"The interval is for {' and '.join(covers)}. {verdict}"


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
