"""The summary at the top of the page: the main answers, at the largest table size."""

from collections.abc import Callable
from functools import partial

from sevens_training.findings import claims, phases, piggy, positions
from sevens_training.findings.ratios import Tally
from sevens_training.findings.results import OUR_RULES, SEAT_COUNTS, Results
from sevens_training.findings.writing import Section, percent, tokens

_SEATS = SEAT_COUNTS[-1]


def section(results: Results) -> Section:
    answers: dict[str, Callable[[Tally], str]] = {
        "Five of a kind wins this share of highs": partial(_share, "fives"),
        "With four of a kind, the share is": partial(_share, "fives and fours"),
        "A six-four that goes low is tied this often": partial(_share, "six-four ties"),
        "Low takes the most with the example hand": lambda tally: claims.example_verdict(
            tally, claims.TAKES_MORE
        ),
        "Piggy pays": _where_piggy_pays,
        "Seat position matters": lambda tally: positions.summary(tally, _SEATS)[-1].strip("*"),
    }
    tallies, edge = results.at(_SEATS).items(), results.edges[OUR_RULES][_SEATS]
    lines = [
        f"- **{words}:** {'; '.join(f'{who}, {answer(tally)}' for who, tally in tallies)}."
        for words, answer in answers.items()
    ]
    lines.append(
        f"- **The {results.name}'s edge** among archetypes is {tokens(edge['edge',].mean)} tokens "
        f"a hand. The phase that it owes the most to: {phases.costliest(edge).strip('*')}."
    )
    return Section(f"In short, at {_SEATS} seats", ["\n".join(lines)])


def _share(claim: str, tally: Tally) -> str:
    return percent(tally[claim, "played"].share)


def _where_piggy_pays(tally: Tally) -> str:
    paying = [
        f'"{situation.lower()}"'
        for situation in piggy.SITUATIONS
        if situation != piggy.HINDSIGHT and piggy.verdict(piggy.gain(tally, situation)) == "pays"
    ]
    return f"with {' and '.join(paying)}" if paying else "in no situation tried"
