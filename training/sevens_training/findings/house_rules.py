"""Which house rules change the game."""

import math
from collections.abc import Callable

from sevens_env import Rules, game_rules
from sevens_training.evaluation.intervals import Estimate
from sevens_training.findings import winners
from sevens_training.findings.hands import Hands
from sevens_training.findings.ratios import Ratio, Tally
from sevens_training.findings.study import Study
from sevens_training.findings.writing import TOO_FEW, Finding, leaders, percent, sign, table, tokens

_LONGER_PASSES = ((4, 1), (3, 2), (2, 3), (1, -1))
_USUAL = "no change"
_CHANGES: dict[str, Callable[[Rules], Rules]] = {
    "seating five players": lambda rules: rules.at_table_size(5),
    "passing 4, 3, 2 and 1 cards": lambda rules: rules.with_options(
        passes=game_rules(passes=_LONGER_PASSES).at_table_size(rules.num_players).passes
    ),
    "dropping composites": lambda rules: rules.with_options(composites=False),
    "revealing four cards": lambda rules: rules.with_options(reveal_rounds=4),
    "allowing check-raises": lambda rules: rules.with_options(check_raise=True),
    "capping at two bets": lambda rules: rules.with_options(bet_cap=2 * rules.bet),
    "letting Piggy survive a tie": lambda rules: rules.with_options(piggy_survives_ties=True),
}


def count(hands: Hands) -> Tally:
    return {
        ("staked",): Ratio.of(hands.states.staked),
        ("fives",): winners.count(hands)["fives",],
        ("Piggies",): Ratio.of(hands.going_high & hands.going_low, hands.declared),
    }


def which_matter(study: Study) -> Finding:
    variants = {name: change(study.rules) for name, change in _CHANGES.items()}
    tallies = {_USUAL: study.among("archetypes", count, times=1)} | {
        name: study.among("archetypes", count, rules, times=1)
        for name, rules in variants.items()
        if rules != study.rules
    }
    columns = {
        "Tokens that a player puts in": {n: t["staked",].mean for n, t in tallies.items()},
        "Highs won by five of a kind": {n: t["fives",].share for n, t in tallies.items()},
        "Declarations that are Piggy": {n: t["Piggies",].share for n, t in tallies.items()},
    }
    staked, fives, piggies = columns.values()
    measures = "the stakes", "five of a kind's share of highs", "the number of Piggies"
    answer = "; ".join(map(biggest_change, columns.values(), measures))
    rows = [
        [name, tokens(staked[name], signed=False), percent(fives[name]), percent(piggies[name])]
        for name in tallies
    ]
    return Finding(
        "Which house rules change the game?",
        f"{answer[0].upper()}{answer[1:]}.",
        table(["House rule", *columns], rows),
        f"One rule changes at a time, among archetypes, for {study.deals:,} deals each. They adapt "
        "to the cards, the seats and the Piggy rule, but never check in order to raise.",
    )


def biggest_change(estimates: dict[str, Estimate | None], measure: str) -> str:
    """The rule that moves a measure furthest, as far as these figures can tell."""
    known = {name: each for name, each in estimates.items() if each}
    if len(known) < len(estimates):
        return TOO_FEW
    usual = known.pop(_USUAL)
    moves = {
        name: Estimate.around(abs(each.value - usual.value), math.hypot(each.margin, usual.margin))
        for name, each in known.items()
    }
    names = leaders(moves)
    if not sign(moves[names[0]], len(moves)):
        return f"no rule clearly changes {measure}"
    verb = "raises" if known[names[0]].value > usual.value else "lowers"
    return f"{names[0]} {verb} {measure} most" + ", with others close" * bool(names[1:])
