"""What seat position is worth."""

import numpy as np

from sevens_training.findings.hands import Hands
from sevens_training.findings.plots import Chart, Panel
from sevens_training.findings.ratios import Ratio, Tally
from sevens_training.findings.results import SEAT_COUNTS, Results
from sevens_training.findings.writing import TOO_FEW, Section, table, tokens


def _names(seats: int) -> list[str]:
    """In the order of the first betting round."""
    return [*(f"left {steps}" for steps in range(1, seats)), "dealer"]


def count(hands: Hands) -> Tally:
    seats, dealers = hands.rules.num_players, hands.records["dealer"]
    return {
        ("position", name): Ratio.of(
            hands.payoffs[np.arange(len(dealers)), (dealers + steps) % seats]
        )
        for steps, name in enumerate(_names(seats), 1)
    }


def section(results: Results) -> Section:
    panels = [
        Panel(
            f"Tokens a hand, {seats} seats",
            _names(seats),
            {
                players: [tally["position", name].mean for name in _names(seats)]
                for players, tally in results.at(seats).items()
            },
            in_tokens=True,
        )
        for seats in SEAT_COUNTS
    ]
    columns = [summary(tally, each.seats) for each, tally in results.tables.items()]
    labels = ("Best seat", "Worst seat", "Position matters")
    return Section(
        "Seat position",
        [
            "Seats count leftward from the dealer: left 1 opens the first round, left 2 the "
            "second, and so on. Position matters if some seat's interval is clear of zero even "
            "when widened for the number of seats tried.",
            Chart("positions", "Tokens a hand from each seat", panels),
            table("", results.tables, zip(labels, *columns, strict=True)),
        ],
    )


def summary(tally: Tally, seats: int) -> list[str]:
    """The best seat, the worst, and whether position matters."""
    means = {name: mean for name in _names(seats) if (mean := tally["position", name].mean)}
    if not means:
        return [TOO_FEW] * 3
    worst, *_, best = sorted(means, key=lambda name: means[name].value)
    matters = any(mean.is_clear_of_zero(seats) for mean in means.values())
    extremes = [f"{name}<br>{tokens(means[name])}" for name in (best, worst)]
    return [*extremes, "**yes**" if matters else "not shown"]
