"""Prints the table as one seat sees it. Everything in colour also reads without it."""

from collections.abc import Iterable

from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from sevens_cli.output import console
from sevens_env import Rules
from sevens_env.cards import SUIT_SYMBOLS, SUITS
from sevens_env.rules.records import engine_rules
from sevens_env.views.events import Moment, SeatDealt
from sevens_env.views.table_view import SeatView, TableView, seat_name
from sevens_env.views.wilds import combining_cards, is_wild, wild_combinations
from sevens_env.words.narration import narrate
from sevens_env.words.phrases import pass_lines, seat_status, stage_name
from sevens_env.words.sentences import Card, Part, Player, Sentence, Voice, cards, joined

_SUIT_STYLES = {"c": "green", "d": "bright_blue", "h": "red", "s": "default"}
_CARD_WIDTH = len("[As*]")


class Screen:
    def __init__(self, rules: Rules, seat: int) -> None:
        self._rules, self._seat = rules, seat
        self._console = console()
        self._suits = SUITS if self._console.options.ascii_only else SUIT_SYMBOLS
        self._unit = "group" if rules.groups else "composite"

    def heading(self, title: str) -> None:
        self._console.print()
        self._console.rule(Text(title, "bold"), style="dim")

    def tell(self, moments: Iterable[Moment]) -> None:
        """Narrate all but the stacks and first cards, which the table shows."""
        for events, view in moments:
            told = (event for event in events if not isinstance(event, SeatDealt))
            self.say(*narrate(told, view, Voice(explain=True)))

    def say(self, *sentences: Sentence) -> None:
        """Print sentences with their cards in colour. Details stay indented when they wrap."""
        for sentence in sentences:
            indent = (0, 0, 0, 2 * sentence.is_detail)
            self._console.print(Padding(self._coloured(sentence), indent, expand=False))

    def plain(self, text: str, style: str = "", *, wrap: bool = True) -> None:
        """Print text that may hold what the user typed. A path to be copied must not `wrap`."""
        shown = "".join(c if c.isprintable() or c == "\n" else "?" for c in text)
        self._console.print(Text(shown, style), soft_wrap=not wrap)

    def legend(self) -> str:
        """What the symbols beside cards and seats mean in this game."""
        composites = engine_rules(self._rules)[0]["max_composites"]
        symbols = {
            "[ ] face down": True,
            "* wild": self._rules.wild_ranks,
            f"+ can be part of a {self._unit}": composites or self._rules.groups,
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
        for index, seat in enumerate(view.seats):
            if index == self._seat or not view.is_picking:  # In picks, others show nothing.
                rows.add_row(
                    "D" if index == view.dealer else " ",
                    Text("you", "bold") if index == self._seat else seat_name(index),
                    f"{seat.stack:,}",
                    Text().join(self._slots(seat)),
                    self._coloured(seat_status(seat, view)),
                    style="dim" if seat.folded else None,
                )
        self._console.print(rows)
        if view.phase != "over":
            self._private_notes(view)

    def _private_notes(self, view: TableView) -> None:
        if units := wild_combinations(view.seats[self._seat].cards, self._rules):
            listed = joined(cards(unit, "+") for unit in units)
            self.say(Sentence(f"Your possible {self._unit}s: ", listed, is_detail=True))
        self.say(*(Sentence("You ", line.parts, is_detail=True) for line in pass_lines(view)))

    def _slots(self, seat: SeatView) -> Iterable[Text]:
        combining = combining_cards(seat.cards, self._rules)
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

    def _coloured(self, sentence: Sentence) -> Text:
        return Text().join(map(self._part, sentence.parts))

    def _part(self, part: Part) -> Text:
        if isinstance(part, Card):
            return self._card(part.name, marked=part.is_real)
        if isinstance(part, Player):
            return Text.assemble((part.name, "bold underline" if part.seat == self._seat else ""))
        return Text(part)
