"""What a policy passes, keeps, and hides as its seventh card."""

import numpy as np

from sevens_env import game_rules
from sevens_env.cards import RANKS
from sevens_env.rules.structure import CARDS_PER_SEAT
from sevens_training.findings.hands import Hands
from sevens_training.findings.plots import Chart, Panel
from sevens_training.findings.ratios import Ratio, Tally
from sevens_training.findings.results import SEAT_COUNTS, Results
from sevens_training.findings.writing import Section, percent, table

_WILDS = game_rules("passing").wild_ranks
_GROUPS = {"Wilds": _WILDS, "Aces": "A", "Two to six": "23456", "Ten to king": "TJQK"}
_BY_RANK = {
    "passed": "Passed on, of the cards of each rank that reach it",
    "hidden": "Hidden, of the cards of each rank that it keeps",
    "kept for High": "Cards of the hands that it declares High",
    "kept for Low": "Cards of the hands that it declares Low",
}
_BY_GROUP = {
    "passed": "Passed on",
    "kept for High": "Of the cards in its High hands",
    "kept for Low": "Of the cards in its Low hands",
    "seventh": "Of its hidden cards",
}


def count(hands: Hands) -> Tally:
    # An empty place holds -1, which is of no rank.
    dealt, sent, received, kept = (
        hands.seats[name] // 4 for name in ("deal", "sent", "received", "cards")
    )
    one_way = {
        "kept for High": hands.going_high & ~hands.going_low,
        "kept for Low": hands.going_low & ~hands.going_high,
    }
    tally: Tally = {}
    for ranks in (*RANKS, *_GROUPS.values()):
        numbers = [RANKS.index(rank) for rank in ranks]
        came, went, stayed = (
            np.isin(cards, numbers) for cards in (np.dstack([dealt, received]), sent, kept)
        )
        tally["passed", ranks] = Ratio.of_counts(went, came)
        tally["seventh", ranks] = Ratio.of(stayed[..., -1])
        tally["hidden", ranks] = Ratio.of_counts(stayed[..., -1], stayed)
        for measure, seats in one_way.items():
            tally[measure, ranks] = Ratio.of(stayed, seats[..., None])
    return tally


def section(results: Results) -> Section:
    tallies = {seats: results.at(seats)[results.name] for seats in SEAT_COUNTS}
    panels = [
        Panel(
            title,
            list(RANKS),
            {
                f"{seats} seats": [tally[measure, rank].share for rank in RANKS]
                for seats, tally in tallies.items()
            },
        )
        for measure, title in _BY_RANK.items()
    ]
    rows = [
        [label, str(seats), *(percent(tally[measure, ranks].share) for ranks in _GROUPS.values())]
        for measure, label in _BY_GROUP.items()
        for seats, tally in tallies.items()
    ]
    return Section(
        f"What the {results.name} passes, keeps and hides",
        [
            "At its own tables. A card reaches it by the deal or by a pass. A seventh card chosen "
            f"blindly would hide {1 / CARDS_PER_SEAT:.0%} of each rank.",
            Chart("cards", "Shares of each rank passed, hidden and kept", panels, same_scale=False),
            table("", ["Seats", *_GROUPS], rows),
        ],
    )
