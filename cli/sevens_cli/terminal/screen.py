"""Prints the table as one seat sees it. Everything in colour also reads without it."""

import re
from collections.abc import Collection, Iterable

from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from sevens_cli.output import console
from sevens_env import Rules
from sevens_env.cards import RANKS, SUIT_SYMBOLS, SUITS
from sevens_env.views.phrases import pass_lines, seat_name, seat_status, stage_name
from sevens_env.views.table_view import SeatView, TableView
from sevens_env.views.wilds import is_wild, wild_combinations

_SUIT_STYLES = {"c": "green", "d": "bright_blue", "h": "red", "s": "default"}
_CARD_WIDTH = len("[As*]")


class Screen:
    def __init__(self, rules: Rules, seat: int) -> None:
        self._rules, self._seat = rules, seat
        self._console = console()
        self._suits = SUITS if self._console.options.ascii_only else SUIT_SYMBOLS
        # A title may look like cards, as "7s, 8s, and 9s" does. What a wild plays as is not wild.
        self._cards = re.compile(rf"{re.escape(rules.title)}|(as )?\b([{RANKS}][{SUITS}])\b")
        self._unit = "group" if rules.groups else "composite"

    def heading(self, title: str) -> None:
        self._console.print()
        self._console.rule(Text(title, "bold"), style="dim")

    def say(self, *sentences: str) -> None:
        """Print sentences with their cards in colour. Indented ones stay so when they wrap."""
        for sentence in sentences:
            words = sentence.lstrip(" ")
            indent = (0, 0, 0, len(sentence) - len(words))
            self._console.print(Padding(self._coloured(words), indent, expand=False))

    def plain(self, text: str, style: str = "") -> None:
        """Print text that may hold what the user typed."""
        shown = "".join(c if c.isprintable() or c == "\n" else "?" for c in text)
        self._console.print(Text(shown, style))

    def legend(self) -> str:
        """What the symbols beside cards and seats mean in this game."""
        symbols = {
            "[ ] face down": True,
            "* wild": self._rules.wild_ranks,
            f"+ can be part of a {self._unit}": self._rules.composites or self._rules.groups,
            "D dealer": True,
        }
        return ", ".join(symbol for symbol, applies in symbols.items() if applies)

    def table(self, view: TableView) -> None:
        heading = Text(f"{stage_name(view).capitalize()}, pot {view.pot:,}", "bold")
        if view.shared:
            heading += Text.assemble(", shared card ", self._card(view.shared))
        self._console.print()
        self._console.print(heading)
        rows = Table.grid(padding=(0, 1))
        for justify in ("left", "left", "right", "left"):
            rows.add_column(justify=justify, no_wrap=True)
        rows.add_column()
        is_picking = view.phase in ("passing", "ordering")  # The others have nothing to show yet.
        for index, seat in enumerate(view.seats):
            if index == self._seat or not is_picking:
                rows.add_row(
                    "D" if index == view.dealer else " ",
                    Text("you", "bold") if index == self._seat else seat_name(index),
                    f"{seat.stack:,}",
                    self._hand(seat),
                    self._coloured(", ".join(seat_status(seat, view))),
                    style="dim" if seat.folded else None,
                )
        self._console.print(rows)
        if view.phase != "over":
            self._private_notes(view)

    def _private_notes(self, view: TableView) -> None:
        if units := wild_combinations(view.seats[self._seat].cards, self._rules):
            self.say(f"  Your possible {self._unit}s: {', '.join(map('+'.join, units))}")
        self.say(*(f"  You {line}" for line in pass_lines(view)))

    def _hand(self, seat: SeatView) -> Text:
        combining = {card for unit in wild_combinations(seat.cards, self._rules) for card in unit}
        return Text().join(self._slots(seat, combining))

    def _slots(self, seat: SeatView, combining: Collection[str]) -> Iterable[Text]:
        for card, is_up in zip(seat.cards, seat.face_up, strict=True):
            face = self._card(card, card in combining) if card else Text("??", "dim")
            slot = Text.assemble(" ", face) if is_up else Text.assemble("[", face, "]")
            slot.align("left", _CARD_WIDTH)
            yield slot

    def _card(self, card: str, combines: bool = False, *, marked: bool = True) -> Text:
        rank, suit = card[0], card[1]
        text = Text.assemble((rank + self._suits[SUITS.index(suit)], f"bold {_SUIT_STYLES[suit]}"))
        if marked and is_wild(card, self._rules):
            text.append("*", "bold yellow")
        elif combines:
            text.append("+", "bold magenta")
        return text

    def _coloured(self, words: str) -> Text:
        text, end = Text(), 0
        for match in self._cards.finditer(words):
            if match[2]:
                text += Text(words[end : match.start(2)])
                text += self._card(match[2], marked=not match[1])
                end = match.end()
        text.append(words[end:])
        text.highlight_words([seat_name(self._seat)], "bold underline")
        return text
