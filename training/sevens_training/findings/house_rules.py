"""How far the answers depend on our rulings."""

from collections import defaultdict

from sevens_training.findings import claims, piggy
from sevens_training.findings.plots import Chart, Panel
from sevens_training.findings.ratios import Tally
from sevens_training.findings.results import OUR_RULES, RULINGS, SEAT_COUNTS, Results
from sevens_training.findings.writing import TOO_FEW, Section, table, tokens

_MEASURES = {
    "Five of a kind, of winning highs": ("fives", "played"),
    "Five and four of a kind, of winning highs": ("fives and fours", "played"),
    "Tied, of six-fours that go low": ("six-four ties", "played"),
    "Bust, of Piggies forced on a six-four with four of a kind or better": ("busts", "forced"),
}


def section(results: Results) -> Section:
    panels = [
        Panel(
            title,
            [f"{each.players}\n{each.seats}\N{NO-BREAK SPACE}seats" for each in results.tables],
            {
                ruling: [tallies[each][key].share for each in results.tables]
                for ruling, tallies in results.tallies.items()
            },
        )
        for title, key in _MEASURES.items()
    ]
    rows = [
        [
            ruling.capitalize()
            + "".join(f"<br>`{option}={value}`" for option, value in options.items()),
            *(tokens(results.edges[ruling][seats]["edge",].mean) for seats in SEAT_COUNTS),
            "" if ruling == OUR_RULES else "<br>".join(changes(results, ruling)) or "none shown",
        ]
        for ruling, options in RULINGS.items()
    ]
    headings = [*(f"Edge, {seats}" for seats in SEAT_COUNTS), "Verdicts that change"]
    return Section(
        "How much our rulings matter",
        [
            "One rule changes at a time. The archetypes adapt to it, but a trained policy plays "
            "as it learned to under ours. Verdicts on the claims and on Piggy are compared "
            "wherever both are clear.",
            Chart("rulings", "Four measures under each set of rules", panels),
            table("Rules", headings, rows),
        ],
    )


def changes(results: Results, ruling: str) -> list[str]:
    tables = defaultdict(list)
    for each, tally in results.tallies[ruling].items():
        ours = _clear_verdicts(results.tables[each])
        for question, verdict in _clear_verdicts(tally).items():
            if ours.get(question, verdict) != verdict:
                tables[f"{question}: now **{verdict}**"].append(str(each))
    return [f"{change} at {'; '.join(where)}" for change, where in tables.items()]


def _clear_verdicts(tally: Tally) -> dict[str, str]:
    verdicts = claims.verdicts(tally) | {
        f"Piggy ({situation.lower()})": piggy.verdict(piggy.gain(tally, situation))
        for situation in piggy.SITUATIONS
    }
    return {
        question: verdict
        for question, verdict in verdicts.items()
        if verdict and verdict not in (claims.UNCLEAR, TOO_FEW)
    }
