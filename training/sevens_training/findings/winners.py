"""What wins high and low."""

import numpy as np

from sevens_env.hands import values as v
from sevens_env.runtime.kernels import Ints
from sevens_training.findings.hands import SIX_FOUR, Flags, Hands
from sevens_training.findings.plots import Chart, Panel
from sevens_training.findings.ratios import Ratio, Tally
from sevens_training.findings.results import SEAT_COUNTS, Results
from sevens_training.findings.writing import Section, share_table

# Each kind of hand, best first, with the worst value that it takes in.
_KINDS = {
    "high": {
        "five aces": v.FIVE_OF_A_KIND << v.CATEGORY_SHIFT | 0xEEEEE,
        "five of another rank": v.FIVE_OF_A_KIND << v.CATEGORY_SHIFT,
        "straight flush": v.STRAIGHT_FLUSH << v.CATEGORY_SHIFT,
        "four of a kind": v.FOUR_OF_A_KIND << v.CATEGORY_SHIFT,
        "less": 0,
    },
    "low": {
        "six-four": SIX_FOUR,
        "six-five": 0x6FFFF,
        "other unpaired": 0xFFFFF,
        "a pair or worse": v.NO_LOW,
    },
}
_ROWS = {
    "Deals with a showdown": ("showdowns",),
    "Seats that stay for it": ("declarers",),
    "Highs won by five aces": ("winner", "high", "five aces"),
    "Lows won by a six-four": ("winner", "low", "six-four"),
    "Highs that are shared": ("shared", "high"),
    "Lows that are shared": ("shared", "low"),
}


def winning_hands(hands: Hands, side: str) -> tuple[Ints, Flags]:
    """By deal: the value that won a side, and whether any did at a showdown."""
    winners = hands.declared & (hands.seats[f"won_{side}"] > 0)
    values = hands.high if side == "high" else hands.low
    return (values * winners).max(1), winners.any(1)


def count(hands: Hands) -> Tally:
    tally: Tally = {
        ("showdowns",): Ratio.of(hands.declared.any(1)),
        ("declarers",): Ratio.of(hands.declared),
    }
    for side, sign in (("high", -1), ("low", 1)):
        values, was_won = winning_hands(hands, side)
        kinds = np.searchsorted([sign * worst for worst in _KINDS[side].values()], sign * values)
        tally["shared", side] = Ratio.of((hands.seats[f"won_{side}"] > 0).sum(1) > 1, was_won)
        for index, kind in enumerate(_KINDS[side]):
            tally["winner", side, kind] = Ratio.of(kinds == index, was_won)
    return tally


def section(results: Results) -> Section:
    panels = [
        Panel(
            f"Winning {side}s, {seats} seats",
            list(kinds),
            results.shares(seats, [("winner", side, kind) for kind in kinds]),
        )
        for side, kinds in _KINDS.items()
        for seats in SEAT_COUNTS
    ]
    return Section(
        "What wins",
        [
            "The hands that win each side at a showdown. A shared win counts once.",
            Chart("winners", "Shares of winning highs and lows, by kind of hand", panels),
            share_table(results, _ROWS),
        ],
    )
