"""Rewrite the generated tables in the manual from the code: python docs/update_tables.py"""

import ast
import dataclasses
import inspect
import itertools
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from sevens_agents.archetypes.styles import STYLES, Style
from sevens_env import GAMES, Action, ObservationLayout
from sevens_env.observation import feature_fields, fields

PAGES = [
    Path(__file__).with_name(name) for name in ("environments.md", "features.md", "archetypes.md")
]
GENERATED = re.compile(r"<!-- generated: (\w+) -->\n.*?<!-- end -->", re.DOTALL)
MEANINGS = {
    Action.FOLD: "Fold",
    Action.CALL: "Check, call, or post a forced wager",
    Action.RAISE: "Bet, raise, or complete a bring-in",
    Action.LOW: "Declare low",
    Action.HIGH: "Declare high",
    Action.BOTH: "Declare both ways (Piggy)",
    Action.WAIT: "Wait: legal exactly when the seat owes no decision",
}


def table(heading: list[str], rows: Iterable[Iterable[object]]) -> str:
    lines = [heading, ["---"] * len(heading), *rows]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def actions() -> str:
    picks = (f"0-{min(Action) - 1}", '`parse_card("As")`', "Pick a card to pass or to reveal next")
    others = [(action.value, f"`Action.{action.name}`", MEANINGS[action]) for action in Action]
    return table(["Action", "In code", "Meaning"], [picks, *others])


def defaults() -> str:
    games = [rules.options for rules in GAMES.values()]
    names = dict.fromkeys(name for options in games for name in options)
    rows = [
        [f"`{name}`", *(f"`{options[name]!r}`" if name in options else "" for options in games)]
        for name in names
    ]
    return table(["Option", *(f"`{game}`" for game in GAMES)], rows)


def sizes() -> str:
    rows = []
    for game, rules in GAMES.items():
        layout = ObservationLayout(game)
        players = f"{rules.min_players}-{rules.max_players}"
        rows.append((f"`{game}`", rules.title, players, layout.size, layout.hidden_size))
    return table(["`game`", "Name", "Players", "Observation", "Hidden state"], rows)


def feature_sizes() -> str:
    sizes = [ObservationLayout(game, "features").size for game in GAMES]
    return table(["`game`", *(f"`{game}`" for game in GAMES)], [["Values", *sizes]])


def block(block: fields.Block, prefix: str = "") -> str:
    rows = [(f"`{prefix}{f.name}`", f.offset, f.size, f.description) for f in block.fields]
    return f"The block has {block.size} values.\n\n" + table(
        ["Field", "Offset", "Size", "Holds"], rows
    )


def style_settings() -> str:
    body = ast.parse(inspect.getsource(Style)).body[0].body
    meanings = {
        setting.target.id: text.value.value
        for setting, text in itertools.pairwise(body)
        if isinstance(setting, ast.AnnAssign)
    }
    rows = [
        (f"`{f.name}`", f"{f.default:g}", "{} to {}".format(*f.metadata["range"]), meanings[f.name])
        for f in dataclasses.fields(Style)
    ]
    return table(["Setting", "Default", "Range", "Meaning"], rows)


def styles() -> str:
    def changes(style: Style) -> str:
        pairs = sorted(vars(style).items() - vars(Style()).items())
        return ", ".join(f"`{name}={value:g}`" for name, value in pairs)

    return table(["Style", "Settings"], [(f"`{n}`", changes(s)) for n, s in STYLES.items()])


TABLES: dict[str, Callable[[], str]] = {
    "actions": actions,
    "defaults": defaults,
    "sizes": sizes,
    "style_settings": style_settings,
    "styles": styles,
    "common": lambda: block(fields.COMMON),
    "seat": lambda: block(fields.SEAT, "seat_"),
    "picks": lambda: block(fields.PICKS),
    "hidden": lambda: block(fields.HIDDEN),
    "feature_sizes": feature_sizes,
    "feature_common": lambda: block(feature_fields.COMMON),
    "feature_seat": lambda: block(feature_fields.SEAT, "seat_"),
    "feature_card": lambda: block(feature_fields.CARD, "card_"),
}


def with_current_tables(text: str) -> str:
    return GENERATED.sub(
        lambda old: f"<!-- generated: {old[1]} -->\n{TABLES[old[1]]()}\n<!-- end -->", text
    )


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(with_current_tables(page.read_text("utf-8")), "utf-8")
