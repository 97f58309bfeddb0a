"""Assembles the page: the method, then each question's section."""

import shlex
import textwrap

from sevens_training.findings import (
    answers,
    cards,
    claims,
    phases,
    piggy,
    positions,
    rulings,
    winners,
)
from sevens_training.findings.plots import Chart, chart_png
from sevens_training.findings.ratios import MIN_DEALS
from sevens_training.findings.results import OUR_RULES, SEAT_COUNTS, Results
from sevens_training.findings.writing import TOO_FEW, table

PAGE = "findings.md"
IMAGES = "images"
GENERATED_NOTICE = "<!-- Written by `sevens findings`, which overwrites any edits. -->"

_QUESTIONS = (answers, winners, claims, piggy, positions, phases, cards, rulings)
_WIDTH = 100


def page_files(results: Results) -> dict[str, bytes]:
    """The plots and then the page, by their paths within a docs folder."""
    files, blocks = {}, [GENERATED_NOTICE, "# Findings", *_method(results)]
    for question in _QUESTIONS:
        title, parts = question.section(results)
        blocks.append(f"## {title}")
        for part in parts:
            if isinstance(part, Chart):
                path = f"{IMAGES}/findings-{part.name}.png"
                files[path] = chart_png(part)
                blocks.append(f"![{part.description}]({path})")
            else:
                blocks.append(part if part.startswith(("|", "- ")) else _wrapped(part))
    return files | {PAGE: ("\n\n".join(blocks) + "\n").encode(errors="backslashreplace")}


def _wrapped(text: str) -> str:
    return textwrap.fill(text, _WIDTH, break_on_hyphens=False)


def _method(results: Results) -> list[str]:
    flags = ["--policy", results.policy, "--deals", str(results.deals), "--seed", str(results.seed)]
    flags += [] if results.duplicate else ["--no-duplicate"]
    other = next(tallies for ruling, tallies in results.tallies.items() if ruling != OUR_RULES)
    descriptions = {
        "random": "Any legal action, at random",
        "archetypes": "Drawn evenly from the five archetypes",
        results.name: f"The {results.name} in every seat",
    }
    rows = [
        [
            each.players,
            descriptions[each.players],
            *(f"{tallies[each]['fives', 'held'].deals:,}" for tallies in (results.tables, other)),
        ]
        for each in results.tables
        if each.seats == SEAT_COUNTS[0]
    ]
    return [
        "What simulation says about 7s, 8s, and 9s. Every figure and verdict comes from one run:",
        # An indented block has no fence that a policy's name could close.
        "\n".join(
            f"    {line}" for line in shlex.join(["sevens", "findings", *flags]).splitlines()
        ),
        table("Table", ["Players", "Deals", "Deals under each other ruling"], rows),
        _wrapped(
            f"Each is played at {' and at '.join(map(str, SEAT_COUNTS))} seats, the number in a "
            "column's heading. A ± or a whisker is a 95% interval, computed by deal. "
            f'"{TOO_FEW.capitalize()}" means under {MIN_DEALS} deals. '
            "The results describe these players, not perfect play."
        ),
    ]
