"""Tests four claims that the game's published description makes."""

from typing import NamedTuple

from sevens_env import Rules, SevensError, evaluate
from sevens_training.evaluation.intervals import Estimate
from sevens_training.findings.hands import DECLARATIONS, SIX_FOUR, Hands, high_of
from sevens_training.findings.ratios import Ratio, Tally
from sevens_training.findings.study import Study
from sevens_training.findings.winners import count
from sevens_training.findings.writing import TOO_FEW, Finding, listed, percent, sign, table, tokens

EXAMPLE = "A♠ 2♥ 3♦ 7♣ 8♥ Q♠ K♣"
HOLDS, UNCLEAR = "right", "unsettled"
BEST_TRIPS, BEST_STRAIGHT = "Ac Ad Ah Kc Qd", "Ac Kd Qh Jc Td"
_NOT_LOW = ("High", "Piggy")


class Claim(NamedTuple):
    """That a share lies between two bounds. The bounds are our reading of the words."""

    words: str
    least: float
    most: float = 1.0


CLAIMS = {
    "fives": Claim("five of a kind usually wins high", 1 / 2),
    "fives and fours": Claim("five or four of a kind wins nearly two thirds of highs", 0.6, 2 / 3),
    "six-four ties": Claim("a six-four is often tied", 1 / 4),
}


def count_example(hands: Hands) -> Tally:
    """The example's exact cards are too rare, so similar hands are given its values."""
    example = evaluate(EXAMPLE, hands.rules)
    is_straight = (hands.high > high_of(BEST_TRIPS)) & (hands.high <= high_of(BEST_STRAIGHT))
    alike = hands.declared & (hands.low == SIX_FOUR) & is_straight
    takings = hands.takings(alike, high=example.high.value)
    tally: Tally = {}
    for name, taken in takings.items():
        tally["example takes", name] = Ratio.of(taken, alike)
        tally["example misses", name] = Ratio.of(taken == 0, alike)
    for name in _NOT_LOW:
        tally["Low leads", name] = Ratio.of(takings["Low"] - takings[name], alike)
    return tally


def share_verdict(claim: Claim, share: Estimate | None) -> str:
    if share is None:
        return TOO_FEW
    if share.high < claim.least:
        return "overstated"
    if share.low > claim.most:
        return "understated"
    return HOLDS if claim.least <= share.low and min(share.high, 1) <= claim.most else UNCLEAR


def description(study: Study) -> Finding:
    tallies = study.at_both_tables(count) | {"Among random players": study.among("random", count)}
    own = next(iter(tallies.values()))
    verdicts = [
        f'"{claim.words}" is {share_verdict(claim, own[name,].share)}'
        for name, claim in CLAIMS.items()
    ]
    rows = [
        [claim.words, *(_with_verdict(claim, tally[name,].share) for tally in tallies.values())]
        for name, claim in CLAIMS.items()
    ]
    return Finding(
        "Is the game's published description right?",
        f"Among {study.own_table}, {listed(verdicts)}.",
        table(["It says", *tallies], rows),
        'We read "usually" as half or more, "nearly two thirds" as 60% to 67%, and "often" as a '
        "quarter or more of the six-fours that go low. A verdict needs the whole interval on one "
        "side.",
    )


def _with_verdict(claim: Claim, share: Estimate | None) -> str:
    return f"{percent(share)}<br>{share_verdict(claim, share)}" if share else TOO_FEW


def _is_six_four(rules: Rules) -> bool:
    try:
        low = evaluate(EXAMPLE, rules).low
    except SevensError:  # The deck or the size of a hand rules it out.
        return False
    return low is not None and low.value == SIX_FOUR


def example_hand(study: Study) -> Finding:
    question = f"Should {EXAMPLE} go low, as the description says?"
    if not _is_six_four(study.rules):
        method = "The description is of a six-four, which these rules do not make of those cards."
        return Finding(question, "The question does not arise.", "", method)
    tally = study.at_own_table(count_example)
    leads = {name: tally["Low leads", name].mean for name in _NOT_LOW}
    signs = set(map(sign, leads.values()))
    verdict = "Yes" if signs == {1} else "No" if -1 in signs else "These deals do not settle it"
    margins = listed(f"{tokens(lead)} tokens over {name}" for name, lead in leads.items())
    rows = []
    for name in DECLARATIONS:
        takes, misses = tally["example takes", name], tally["example misses", name]
        rows.append([name, tokens(takes.mean, signed=False), percent(misses.share)])
    return Finding(
        question,
        f"{verdict}: among {study.own_table}, Low gains {margins}.",
        table(["Declaring", "Tokens taken from the pot", "Takes nothing"], rows),
        "By the usual rules the hand is a six-four with an ace-high straight. Each seat that "
        "declared with a six-four and a straight is given the example's high, and its showdown is "
        "settled again each way.",
    )
