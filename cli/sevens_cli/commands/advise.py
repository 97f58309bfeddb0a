"""`sevens advise`."""

import io
import os
import re
import sys
from dataclasses import asdict
from json import dumps
from typing import Annotated

import tyro
from rich import box
from rich.table import Table

from sevens_agents.advice import Advice, Decision, advise, read_hand_text
from sevens_agents.advice.default_adviser import default_adviser
from sevens_agents.advice.hand_text import MAX_TEXT
from sevens_agents.advice.recorded import worded_decisions
from sevens_agents.registry import CHAMPION
from sevens_cli import options
from sevens_cli.output import console, printable, signed_tokens
from sevens_env import Rules, SevensError, TableView
from sevens_env.errors import whole_number
from sevens_env.files import user_path
from sevens_env.histories.error_context import located
from sevens_env.histories.files import read_hand
from sevens_env.rendering.text import render_text
from sevens_env.words.phrases import stage_name

_RECORD_ENDINGS = (".jsonl", ".phh", ".phhs")
# A path, or a name with an ending. A hand may have a dot or a slash too, as a slip.
_FILE_NAME = re.compile(r"(?!(?:\w0?[cdhs][./]){2})(?:[^\s:]*/[^:]*|.*\.[A-Za-z]\w*)")


def run(
    words: Annotated[tuple[str, ...], tyro.conf.arg(metavar="HAND")],
    /,
    policy: str | None = None,
    against: Annotated[tuple[str, ...], tyro.conf.arg(metavar="POLICY[=WEIGHT] ...")] = (),
    draw: options.Draw = "seat",
    variant: options.Variant = options.NO_VARIANT,
    hand: int = 1,
    seat: int = 0,
    decision: int | None = None,
    seed: int = 0,
    json: options.AsJson = False,
) -> None:
    """For each legal choice, give the policy's probability and the expected tokens.

    Args:
        words: Your cards, a hand so far as text, a text file of one (- is stdin), or a history.
        policy: Whose probabilities to give, and who plays the rest of your hand. By default the
            champion or, under rules that it never met, the built-in policy that does best.
        against: The field that the other players are drawn from. By default the policy.
        hand: In a history: which hand, from 1.
        seat: In a history: whose decision, from 0.
        decision: In a history: which of that seat's decisions, from 1. Without it they are listed.
        seed: Chooses the sampled worlds.
    """
    text, played = " ".join(words), None
    if not text:
        raise SevensError("give a hand, such as As 2h 3d 7c 8h Qs Kc, before any --against")
    if draw != "seat" and not against:
        raise SevensError("--draw goes with --against")
    field = options.parse_field(against, draw) if against else None
    if text.lower().endswith(_RECORD_ENDINGS):
        if variant != options.NO_VARIANT:
            raise SevensError("a recorded hand has its own game and rules: give no others")
        view, played = _recorded(text, hand, seat, decision)
    elif (hand, seat, decision) != (1, 0, None):
        raise SevensError("--hand, --seat and --decision are for a .jsonl, .phh or .phhs file")
    else:
        view = _typed(text, variant.parsed(policy or CHAMPION, field or ()))
    advice = advise(view, policy, field, seed=seed)
    policy = default_adviser(view.rules).name if policy is None else policy
    if json:
        asked = {"policy": policy, "game": view.rules.game, "phase": view.phase, "played": played}
        print(dumps(asked | asdict(advice)))
        return
    print(render_text(view))
    console().print(_table(advice, view, printable(policy), played))
    console().print(f"From {advice.worlds} sampled worlds. {printable(advice.assumes)}")


def _recorded(path: str, hand: int, seat: int, decision: int | None) -> Decision:
    decisions = worded_decisions(read_hand(path, hand), seat)
    if not decisions:
        raise SevensError(f"seat {seat} made no decision in hand {hand}")
    if decision is None:
        lines = (
            f"\n{n:3} {stage_name(view)}: {did}" for n, ((view, _), did) in enumerate(decisions, 1)
        )
        raise SevensError(f"choose one of seat {seat}'s with --decision:{''.join(lines)}")
    return decisions[whole_number("--decision", decision, 1, len(decisions)) - 1][0]


def _typed(text: str, rules: Rules) -> TableView:
    # Unlike `Path`, this takes any length.
    is_name = os.path.isfile(user_path(text)) or _FILE_NAME.fullmatch(text.partition("#")[0])  # noqa: PTH113
    if text != "-" and not is_name:
        return read_hand_text(text, rules)
    with sys.stdin.buffer if text == "-" else user_path(text).open("rb") as file, located(text):
        try:
            contents = io.TextIOWrapper(file, "utf-8-sig").read(MAX_TEXT + 1)
        except UnicodeDecodeError:
            contents = "\0"
        if "\0" in contents:
            raise SevensError("it is not UTF-8 text: save it as UTF-8")
        return read_hand_text(contents, rules)


def _table(advice: Advice, view: TableView, policy: str, played: str | None) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    table.add_column("choice, best first")
    for heading in (f"{policy} plays it", "tokens", "95% interval"):
        table.add_column(heading, justify="right", overflow="fold")
    for choice in advice.choices:
        table.add_row(
            choice.words + " (played)" * (choice.action == played),
            f"{choice.probability:.0%}",
            signed_tokens(choice.tokens, view),
            " to ".join(signed_tokens(end, view) for end in choice.ci95),
        )
    return table
