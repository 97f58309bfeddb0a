"""When Piggy pays, how often it busts and on which side."""

import numpy as np

from sevens_env.cards import RANKS
from sevens_env.hands.values import FIVE_OF_A_KIND, FOUR_OF_A_KIND
from sevens_training.findings.hands import SIX_FOUR, Flags, Hands
from sevens_training.findings.plots import Chart, Panel
from sevens_training.findings.ratios import Estimate, Ratio, Tally
from sevens_training.findings.results import SEAT_COUNTS, Results
from sevens_training.findings.writing import Section, share_table, table, tokens

HINDSIGHT = "In hindsight, wherever it would not bust"
"""It cannot lose there, so this gets a figure and no verdict."""
SITUATIONS = (
    "Six-four, five of a kind, no low threat",
    "Six-four, five of a kind, a low threat",
    "Six-four, a lesser high, no low threat",
    "Six-four, a lesser high, a low threat",
    "A worse low, five of a kind",
    "A worse low, a lesser high",
    "Wherever the player chose it",
    HINDSIGHT,
)
_ONE_WAY = ("Low", "High")
_BUSTS = ("high only", "low only", "both sides")
_PIGGIES = {
    "declared": "Piggies by choice",
    "forced": "Forced on a six-four with four of a kind or better",
}
_RATES = {
    "Declarations that are Piggy": ("Piggies",),
    "Those where, in hindsight, it beats both single sides": ("Piggy is best",),
    "Busts, where chosen": ("busts", "declared"),
    "Busts, forced on a six-four with four of a kind or better": ("busts", "forced"),
}
_THREATENING_CARDS = 4


def count(hands: Hands) -> Tally:
    six_four, five = hands.low == SIX_FOUR, hands.high_category == FIVE_OF_A_KIND
    threat, chosen = faces_low_threat(hands), hands.going_high & hands.going_low
    high, low = hands.matched_high(), hands.matched_low()
    situations = [
        *(six_four & held & boards for held in (five, ~five) for boards in (~threat, threat)),
        *(~six_four & held for held in (five, ~five)),
        chosen,
        ~high & ~low,
    ]
    takings = hands.takings(hands.declared)
    gains = {side: takings["Piggy"] - takings[side] for side in _ONE_WAY}
    tally: Tally = {
        ("Piggy gain", name, side): Ratio.of(gains[side], hands.declared & applies)
        for name, applies in zip(SITUATIONS, situations, strict=True)
        for side in _ONE_WAY
    }
    tally["Piggy is best",] = Ratio.of((gains["Low"] > 0) & (gains["High"] > 0), hands.declared)

    forced = hands.declared & six_four & (hands.high_category >= FOUR_OF_A_KIND)
    tally["Piggies",] = Ratio.of(chosen, hands.declared)
    for how, piggies in zip(_PIGGIES, (chosen, forced), strict=True):
        tally["busts", how] = Ratio.of(high | low, piggies)
        for side, fails in zip(_BUSTS, (high & ~low, low & ~high, high & low), strict=True):
            tally["busts", how, side] = Ratio.of(fails, piggies)
    return tally


def faces_low_threat(hands: Hands) -> Flags:
    """Whether a rival who stayed shows most of a six-four. Only face-up cards count."""
    shown = hands.seats["cards"][..., :-1] // 4
    wilds = np.isin(shown, [RANKS.index(rank) for rank in hands.rules.wild_ranks]).sum(2)
    naturals = sum((shown == RANKS.index(rank)).any(2) for rank in "A2346")
    threatens = hands.declared & (wilds + naturals >= _THREATENING_CARDS)
    return np.asarray(threatens.sum(1, keepdims=True) - threatens > 0)


def gain(tally: Tally, situation: str) -> Estimate | None:
    """What Piggy gains over the better of always Low and always High in this situation."""
    gains = (tally["Piggy gain", situation, side] for side in _ONE_WAY)
    return min(gains, key=lambda ratio: ratio.total).mean


def verdict(mean: Estimate | None) -> str | None:
    if mean is None or mean.low <= 0 <= mean.high:
        return None
    return "pays" if mean.value > 0 else "loses"


def section(results: Results) -> Section:
    tallies = results.tables.values()
    gains = [[name, *(_with_verdict(tally, name) for tally in tallies)] for name in SITUATIONS]
    panels = [
        Panel(
            f"{title}, {seats} seats",
            [f"busts on {side}" for side in _BUSTS],
            results.shares(seats, [("busts", how, side) for side in _BUSTS]),
        )
        for how, title in _PIGGIES.items()
        for seats in SEAT_COUNTS
    ]
    return Section(
        "When Piggy pays",
        [
            "Every showdown is settled again with one seat at a time forced to Piggy. A cell has "
            "the tokens that this gains over always Low or always High, whichever does better. "
            f"A low threat is a rival showing {_THREATENING_CARDS} or more cards of a six-four, "
            "counting native wilds but not composites.",
            table("Situation", results.tables, gains),
            "### How often it busts",
            share_table(results, _RATES),
            Chart("piggy", "Shares of Piggies that bust on each side", panels),
        ],
    )


def _with_verdict(tally: Tally, situation: str) -> str:
    mean = gain(tally, situation)
    pays = situation != HINDSIGHT and verdict(mean) == "pays"
    return f"{tokens(mean)}<br>**pays**" if pays else tokens(mean)
