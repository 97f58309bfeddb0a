"""The main answers in words, at the largest table."""

from sevens_training.findings import claims, phases, piggy, positions
from sevens_training.findings.ratios import Tally
from sevens_training.findings.results import OUR_RULES, SEAT_COUNTS, Results
from sevens_training.findings.writing import Section, percent, tokens

_SEATS = SEAT_COUNTS[-1]


def section(results: Results) -> Section:
    tallies, edge = results.at(_SEATS), results.edges[OUR_RULES][_SEATS]
    shares = {
        "Five of a kind wins this share of highs": "fives",
        "With four of a kind, the share is": "fives and fours",
        "A six-four that goes low is tied this often": "six-four ties",
    }
    answers = {
        words: {
            players: percent(tally[claim, "played"].share) for players, tally in tallies.items()
        }
        for words, claim in shares.items()
    } | {
        "Low takes the most with the example hand": {
            players: claims.example_verdict(tally, claims.TAKES_MORE)
            for players, tally in tallies.items()
        },
        "Piggy pays": {players: _where_piggy_pays(tally) for players, tally in tallies.items()},
        "Seat position matters": {
            players: positions.summary(tally, _SEATS)[-1].strip("*")
            for players, tally in tallies.items()
        },
    }
    lines = [
        f"- **{words}:** {'; '.join(f'{players}, {text}' for players, text in by_table.items())}."
        for words, by_table in answers.items()
    ]
    lines.append(
        f"- **The {results.name}'s edge** among archetypes is {tokens(edge['edge',].mean)} tokens "
        f"a hand. The phase that it owes the most to: {phases.costliest(edge).strip('*')}."
    )
    return Section(f"In short, at {_SEATS} seats", ["\n".join(lines)])


def _where_piggy_pays(tally: Tally) -> str:
    paying = [
        f'"{situation.lower()}"'
        for situation in piggy.SITUATIONS
        if situation != piggy.HINDSIGHT and piggy.verdict(piggy.gain(tally, situation)) == "pays"
    ]
    return f"with {' and '.join(paying)}" if paying else "in no situation tried"
