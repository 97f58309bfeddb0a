"""Assembles the findings and the strategy page from their questions."""

import shlex
import textwrap
from collections.abc import Callable

from sevens_agents import has_memory, own_rules
from sevens_env.errors import one_of
from sevens_training.findings import (
    claims,
    drift,
    house_rules,
    knowing,
    piggy,
    positions,
    skills,
    strategy,
    winners,
)
from sevens_training.findings.ratios import MIN_DEALS
from sevens_training.findings.study import CHAMPION, DEFAULT_DEALS, SCRIPTED_TIMES, Study
from sevens_training.findings.writing import TOO_FEW, Finding

IMAGES = "images"
GENERATED_NOTICE = "<!-- Written by `sevens findings`, which overwrites any edits. -->"
PAGES: dict[str, dict[str, Callable[[Study], Finding]]] = {
    "findings.md": {
        "high": winners.high,
        "low": winners.low,
        "piggy": piggy.when_it_pays,
        "claims": claims.description,
        "example": claims.example_hand,
        "position": positions.from_the_dealer,
        "neighbours": positions.beside_each_archetype,
        "skill": skills.by_phase,
        "passes": skills.knowing_the_passes,
        "table": knowing.the_table,
        "evening": drift.over_an_evening,
        "house-rules": house_rules.which_matter,
    },
    "strategy.md": {
        "pass": strategy.passing,
        "fold": strategy.folding,
        "declare": strategy.declaring,
    },
}
QUESTIONS = {name: ask for page in PAGES.values() for name, ask in page.items()}
_TITLES = {"findings.md": "Findings", "strategy.md": "Strategy for 7s, 8s, and 9s"}
_WIDTH = 100


def page_files(
    study: Study, on_progress: Callable[[float], object] | None = None
) -> dict[str, bytes]:
    """The pictures and the pages, by their paths within a docs folder."""
    files, done = {}, 0
    for page, questions in PAGES.items():
        blocks = [GENERATED_NOTICE, f"# {_TITLES[page]}", _introduction(study)]
        for name, ask in questions.items():
            finding, path = ask(study), f"{IMAGES}/findings-{name}.png"
            if finding.picture:
                files[path] = finding.picture
                finding = finding._replace(table=f"![{finding.question}]({path})")
            blocks.append(_section(study, name, finding))
            done += 1
            if on_progress:
                on_progress(done / len(QUESTIONS))
        files[page] = ("\n\n".join(blocks) + "\n").encode(errors="backslashreplace")
    return files


def question_text(study: Study, name: str) -> str:
    """One section, with a table in place of any picture."""
    return _section(study, name, QUESTIONS[one_of("question", name, QUESTIONS)](study))


def _introduction(study: Study) -> str:
    return _wrapped(
        f"What simulation says about 7s, 8s, and 9s at a table of {study.rules.num_players}. "
        f"*Among {study.own_table}* means that the {study.name} has every seat, for "
        f"{study.deals:,} deals. *Among archetypes* means a mix of five scripted home players, for "
        f"{study.deals * SCRIPTED_TIMES:,}. A *six-four* is the best low, 6-4-3-2-A, and *Piggy* "
        f'is declaring both ways. A ± or a whisker is a 95% interval, and "{TOO_FEW}" means under '
        f"{MIN_DEALS} deals. The answers describe these players, not perfect play."
    )


def _section(study: Study, name: str, finding: Finding) -> str:
    answer = "Too few hands were played to say." if TOO_FEW in finding.answer else finding.answer
    # An indented block has no fence that a policy's name could close.
    command = textwrap.indent(shlex.join(_command(study, name)), "    ", lambda _: True)
    blocks = _wrapped(f"**{answer}**"), finding.table, _wrapped(finding.method), command
    return "\n\n".join([f"## {finding.question}", *filter(None, blocks)])


def _command(study: Study, name: str) -> list[str]:
    words = ["sevens", "findings", "--question", name]
    words += ["--policy", study.spec] * (study.spec != CHAMPION)
    words += ["--deals", str(study.deals)] * (study.deals != DEFAULT_DEALS)
    words += ["--seed", str(study.seed)] * bool(study.seed)
    words += ["--duplicate"] * (study.duplicate and has_memory(study.policy))
    usual = own_rules(study.spec).options
    rules = [
        f"{key}={value!r}" for key, value in study.rules.options.items() if value != usual[key]
    ]
    return words + ["--no-duplicate"] * (not study.duplicate) + ["--rules"] * bool(rules) + rules


def _wrapped(text: str) -> str:
    return textwrap.fill(text, _WIDTH, break_on_hyphens=False)
