"""What a seat is worth: by its distance from the dealer, and by who sits beside it."""

import numpy as np

from sevens_agents import ARCHETYPES
from sevens_training.evaluation.intervals import Estimate
from sevens_training.evaluation.pictures import bar_chart
from sevens_training.findings.hands import Hands
from sevens_training.findings.ratios import Ratio, Tally
from sevens_training.findings.study import Study
from sevens_training.findings.writing import TOO_FEW, Finding, leaders, sign, table, tokens

_SIDES = {"left": 1, "right": -1}
_NEIGHBOUR_TIMES = 10


def count_positions(hands: Hands) -> Tally:
    """In the order of the first betting round."""
    seats, dealers = hands.rules.num_players, hands.states.dealer
    return {
        (f"left {steps}" if steps < seats else "dealer",): Ratio.of(
            hands.payoffs[np.arange(len(dealers)), (dealers + steps) % seats]
        )
        for steps in range(1, seats + 1)
    }


def count_neighbours(hands: Hands) -> Tally:
    """What the seat beside an archetype wins, beyond the mean of its other opponents."""
    others, tally = hands.rules.num_players - 2, Tally()
    for side, step in _SIDES.items():
        neighbour = np.roll(hands.payoffs, -step, axis=1)
        lead = others * neighbour + (neighbour + hands.payoffs)  # All payoffs sum to zero.
        for number, name in enumerate(ARCHETYPES):
            is_there = np.asarray(hands.seating == number)
            tally[name, side] = Ratio.of_counts(lead * is_there, others * is_there)
    return tally


def from_the_dealer(study: Study) -> Finding:
    means = {name: ratio.mean for (name,), ratio in study.at_own_table(count_positions).items()}
    return Finding(
        "Does my place from the dealer matter?",
        f"Among {study.own_table}, {best_and_worst(means)}.",
        table(["Seat", "Tokens a hand"], ([name, tokens(each)] for name, each in means.items())),
        "Left 1 is on the dealer's left and opens the first round; left 2 opens the second, and so "
        "on. The verdict allows for the number of seats tried.",
        bar_chart(means, "seat", "tokens a hand"),
    )


def beside_each_archetype(study: Study) -> Finding:
    tally = study.among("archetypes", count_neighbours, times=_NEIGHBOUR_TIMES)
    means = {f"on the {side} of `{name}`": ratio.mean for (name, side), ratio in tally.items()}
    rows = [[f"`{name}`", *(tokens(tally[name, s].mean) for s in _SIDES)] for name in ARCHETYPES]
    return Finding(
        "Does it matter who sits next to me?",
        f"Among archetypes, {best_and_worst(means)}."
        if study.rules.num_players > 2
        else "With two players there is no choice.",
        table(["Neighbour", *(f"Sitting on its {side}" for side in _SIDES)], rows),
        "Tokens a hand, beyond what the same player's other opponents win, from "
        f"{study.deals * _NEIGHBOUR_TIMES:,} deals with random seating. By the usual rules, the "
        "seat on a player's left gets their first pass, of three cards, and bets after them.",
    )


def best_and_worst(means: dict[str, Estimate | None]) -> str:
    known = {name: mean for name, mean in means.items() if mean}
    if len(known) < len(means):
        return TOO_FEW
    if not any(sign(mean, len(known)) for mean in known.values()):
        bound = max(abs(mean.value) + mean.margin for mean in known.values())
        return f"no seat is shown to gain or lose, and none does by more than {bound:.1f} a hand"
    opposites = {name: Estimate.around(-mean.value, mean.margin) for name, mean in known.items()}
    best, worst = (
        f"{names[0]} ({tokens(known[names[0]])}{', with others close' * bool(names[1:])})"
        for names in (leaders(known), leaders(opposites))
    )
    return f"yes: in tokens a hand, the best seat is {best} and the worst is {worst}"
