"""What wins high and low."""

import numpy as np

from sevens_env.arrays import Flags, Ints
from sevens_training.findings.hands import NO_LOW, SIX_FIVE, SIX_FOUR, Hands, five_of, high_of
from sevens_training.findings.ratios import Ratio, Tally
from sevens_training.findings.study import Study
from sevens_training.findings.writing import Finding, percent, table

BEST_FULL_HOUSE, BEST_QUADS = "Ac Ad Ah Kc Kd", "Ac Ad Ah As Kc"


def _kinds(side: str) -> dict[str, int]:
    """Each kind of hand, best first, with the worst value that it takes in."""
    if side == "low":
        return {"six-four": SIX_FOUR, "six-five": SIX_FIVE, "worse": NO_LOW}
    return {
        "five aces": five_of("A"),
        "five of another rank": five_of("2"),
        "straight flush": high_of(BEST_QUADS) + 1,
        "four of a kind": high_of(BEST_FULL_HOUSE) + 1,
        "less": 0,
    }


def winning_hands(hands: Hands, side: str) -> tuple[Ints, Flags]:
    """By deal: the value that won a side, and whether any did at a showdown."""
    is_high = side == "high"
    winners = hands.declared & ((hands.states.won_high if is_high else hands.states.won_low) > 0)
    values = hands.high if is_high else hands.low
    return (values * winners).max(1), np.asarray(winners.any(1))


def count(hands: Hands) -> Tally:
    high, was_won = winning_hands(hands, "high")
    six_fours = (hands.low == SIX_FOUR) & hands.going_low
    is_five = high >= five_of("2")
    is_four = (high > high_of(BEST_FULL_HOUSE)) & (high <= high_of(BEST_QUADS))
    tally: Tally = {
        ("fives",): Ratio.of(is_five, was_won),
        ("fives and fours",): Ratio.of(is_five | is_four, was_won),
        ("six-four ties",): Ratio.of(hands.matched_low(), six_fours),
    }
    for side, sign in (("high", -1), ("low", 1)):
        values, was_won = winning_hands(hands, side)
        kinds = np.searchsorted([sign * worst for worst in _kinds(side).values()], sign * values)
        for index, kind in enumerate(_kinds(side)):
            tally["winner", side, kind] = Ratio.of(kinds == index, was_won)
    return tally


def high(study: Study) -> Finding:
    tallies = study.at_both_tables(count)
    own = next(iter(tallies.values()))
    return Finding(
        "What does it take to win high?",
        f"Among {study.own_table}, five of a kind wins {percent(own['fives',].share)} of the "
        f"highs, with five aces winning {percent(own['winner', 'high', 'five aces'].share)}.",
        _table(tallies, "high"),
        "Shares of the highs that were won at a showdown. A shared win counts once.",
    )


def low(study: Study) -> Finding:
    tallies = study.at_both_tables(count)
    own = next(iter(tallies.values()))
    wins, ties = own["winner", "low", "six-four"].share, own["six-four ties",].share
    return Finding(
        "What does it take to win low?",
        f"Among {study.own_table}, a six-four wins {percent(wins)} of the lows, and "
        f"{percent(ties)} of the players who go low with one meet another.",
        _table(tallies, "low"),
        "Shares of the lows that were won at a showdown. A shared win counts once.",
    )


def _table(tallies: dict[str, Tally], side: str) -> str:
    rows = [
        [kind, *(percent(tally["winner", side, kind].share) for tally in tallies.values())]
        for kind in _kinds(side)
    ]
    return table([f"Winning {side}", *tallies], rows)
