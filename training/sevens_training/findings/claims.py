"""Tests four claims that the game's published description makes."""

from typing import NamedTuple

from sevens_env import evaluate
from sevens_env.hands.values import CATEGORY_SHIFT, FIVE_OF_A_KIND, FOUR_OF_A_KIND, STRAIGHT
from sevens_training.findings.hands import DECLARATIONS, SIX_FOUR, Hands
from sevens_training.findings.ratios import Estimate, Ratio, Tally
from sevens_training.findings.results import Results
from sevens_training.findings.winners import winning_hands
from sevens_training.findings.writing import TOO_FEW, Section, percent, table, tokens

EXAMPLE = "A♠ 2♥ 3♦ 7♣ 8♥ Q♠ K♣"
HOLDS, UNCLEAR = "holds", "unclear"
TAKES_MORE = "Low takes more than"
_NOT_LOW = ("High", "Piggy")


class Claim(NamedTuple):
    """That a share lies between two bounds. The bounds are our reading of the words."""

    words: str
    measure: str
    least: float
    most: float = 1.0


CLAIMS = {
    "fives": Claim("Five of a kind usually wins high", "of winning highs", 1 / 2),
    "fives and fours": Claim(
        "Five and four of a kind make nearly two thirds", "of winning highs", 0.6, 2 / 3
    ),
    "six-four ties": Claim("A six-four is often tied", "of those that go low", 1 / 4),
}


def count(hands: Hands) -> Tally:
    tally: Tally = {}
    winner, was_won = winning_hands(hands, "high")
    for basis, value, among in (("played", winner, was_won), ("held", hands.high.max(1), True)):
        is_five, is_four = (
            value >> CATEGORY_SHIFT == category for category in (FIVE_OF_A_KIND, FOUR_OF_A_KIND)
        )
        tally["fives", basis] = Ratio.of(is_five, among)
        tally["fives and fours", basis] = Ratio.of(is_five | is_four, among)
    six_fours = hands.low == SIX_FOUR
    tally["six-four ties", "played"] = Ratio.of(hands.matched_low(), six_fours & hands.going_low)
    tally["six-four ties", "held"] = Ratio.of(six_fours.sum(1, keepdims=True) > 1, six_fours)
    return tally | _count_example(hands)


def _count_example(hands: Hands) -> Tally:
    """The example's exact cards are too rare, so similar hands are given its values."""
    example = evaluate(EXAMPLE, hands.rules)
    alike = hands.declared & (hands.low == SIX_FOUR) & (hands.high_category == STRAIGHT)
    takings = hands.takings(alike, high=example.high.value)
    tally: Tally = {}
    for name, taken in takings.items():
        tally["example takes", name] = Ratio.of(taken, alike)
        tally["example misses", name] = Ratio.of(taken == 0, alike)
    for name in _NOT_LOW:
        extra_misses = (takings[name] == 0).astype(int) - (takings["Low"] == 0)
        tally["Low is safer than", name] = Ratio.of(extra_misses, alike)
        tally[TAKES_MORE, name] = Ratio.of(takings["Low"] - takings[name], alike)
    return tally


def share_verdict(claim: Claim, share: Estimate | None) -> str:
    if share is None:
        return TOO_FEW
    if share.high < claim.least:
        return "fails: fewer"
    if share.low > claim.most:
        return "fails: more"
    return HOLDS if claim.least <= share.low and min(share.high, 1) <= claim.most else UNCLEAR


def example_verdict(tally: Tally, measure: str) -> str:
    leads = [lead for name in _NOT_LOW if (lead := tally[measure, name].mean)]
    if not leads:
        return TOO_FEW
    if any(lead.high < 0 for lead in leads):
        return "fails"
    return HOLDS if all(lead.low > 0 for lead in leads) else UNCLEAR


def verdicts(tally: Tally) -> dict[str, str]:
    """The verdicts on all four claims, as the hands were played."""
    return {
        claim.words: share_verdict(claim, tally[name, "played"].share)
        for name, claim in CLAIMS.items()
    } | {"Low is safest": example_verdict(tally, "Low is safer than")}


def section(results: Results) -> Section:
    rows = []
    for name, claim in CLAIMS.items():
        span = f"to {claim.most:.0%}" if claim.most < 1 else "or more"
        labels = {
            "played": f"**{claim.words}:** {claim.least:.0%} {span} {claim.measure}",
            "held": "The same, if all stayed and cards spoke",
        }
        for basis, label in labels.items():
            shares = [tally[name, basis].share for tally in results.tables.values()]
            rows.append([label, *(_with_verdict(claim, share) for share in shares)])
    return Section(
        "The description's claims",
        [
            "The game's published description makes four claims. The bounds are our reading of "
            "its words, and a verdict needs the whole interval on one side of them. It makes the "
            "second claim of a seven-seat table.",
            table("Claim", results.tables, rows),
            "### The example hand",
            f"The fourth claim is that Low is the safest declaration for {EXAMPLE}, a six-four "
            "with an ace-high straight. Each seat that declared with a six-four and a straight is "
            "given those values, and its showdown is settled again under each declaration. "
            "A cell has the tokens taken from the pot, then the chance of taking none. No low "
            "beats a six-four, so that Low never misses follows from the rules: the real test is "
            "whether it takes the most.",
            table("Declaring", results.tables, _example_rows(list(results.tables.values()))),
        ],
    )


def _with_verdict(claim: Claim, share: Estimate | None) -> str:
    return f"{percent(share)}<br>**{share_verdict(claim, share)}**" if share else TOO_FEW


def _example_rows(tallies: list[Tally]) -> list[list[str]]:
    def cell(tally: Tally, name: str) -> str:
        taken, misses = tally["example takes", name].mean, tally["example misses", name].share
        return f"{tokens(taken)}<br>{percent(misses)}" if taken else TOO_FEW

    tests = {
        "**Low is safest:** it misses least": "Low is safer than",
        "Low also takes the most": TAKES_MORE,
    }
    return [[name, *(cell(tally, name) for tally in tallies)] for name in DECLARATIONS] + [
        [label, *(f"**{example_verdict(tally, measure)}**" for tally in tallies)]
        for label, measure in tests.items()
    ]
