"""Reads a hand so far, as one person saw it and typed it. The engine checks every line.

The person is seat 0. Cards that they have not seen are left to chance, and whenever a line names
new ones, a world that has them is drawn afresh.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sevens_env import Action, PublicAction, Rules, SevensError, TableView, card_name, game_rules
from sevens_env.compiled.bitsets import lowest
from sevens_env.errors import brief, one_of
from sevens_env.histories.error_context import located
from sevens_env.rules.options import require_in_deck
from sevens_env.rules.structure import Declaration
from sevens_env.runtime.table import Table
from sevens_env.words.moves import parse_bet, parse_declaration, parse_move, split_bets, typed_cards
from sevens_env.words.phrases import card_count
from sevens_env.worlds import draw_worlds

MAX_TEXT = 10_000
_SETTINGS = ("players", "dealer", "stacks")
_WANTS = {
    "dealt": "your new cards",
    "pass": "the cards that you passed",
    "received": "the cards that you received",
    "order": "your cards in the order of turning them up",
    "up": "the new up card of each other player who is still in, from your left",
    "shared": "the shared card",
    "bets": "what the players did, in turn",
    "declare": "what the players declared, in turn",
}


def read_hand_text(text: str, game: str | Rules = "passing") -> TableView:
    """Seat 0's view at the decision that a typed hand has reached.

    >>> read_hand_text("As 2h 3d 7c 8h Qs Kc; pass: Qs Kc 3d; received: 4h Td 2c").round
    1

    Raises:
        SevensError: If the hand is impossible. The message names the line, and the card or action.
    """
    if len(text) > MAX_TEXT:
        raise SevensError(f"a typed hand may have at most {MAX_TEXT:,} characters")
    rules, hand = game_rules(game).for_one_hand(), None
    settings: dict[str, tuple[str, list[int]]] = {}
    for number, line in enumerate(text.splitlines(), 1):
        for entry in filter(str.strip, line.partition("#")[0].split(";")):
            place = f"line {number}, {brief(entry.strip()):.60}"
            key, colon, words = entry.rstrip().removesuffix(".").partition(":")
            key, words = (key.strip().lower(), words) if colon else ("dealt", key)
            with located(place):
                if one_of("the word before a colon", key, (*_SETTINGS, *_WANTS)) in _SETTINGS:
                    if hand or key in settings:
                        raise SevensError(f"give {key} once, before any cards")
                    settings[key] = place, _numbers(key, words)
                    continue
            hand = hand or _TypedHand(_table_for(rules, settings))
            with located(place):
                hand.take(key, words)
    if hand is None:
        raise SevensError("the hand is empty: give your cards, such as As 2h 3d 7c 8h Qs Kc")
    return hand.at_decision()


def _numbers(key: str, text: str) -> list[int]:
    words = re.findall(r"[^\s,]+", text)
    if re.search(r"(?<!\d)\d\d?,\d{3}\b", text):
        raise SevensError("write numbers without commas in them, and put spaces between them")
    if not all(re.fullmatch(r"[0-9]{1,9}", word) for word in words) or (
        key != "stacks" and len(words) != 1
    ):
        raise SevensError(f"{key} takes {'whole numbers' if key == 'stacks' else 'a whole number'}")
    return list(map(int, words))


def _table_for(rules: Rules, settings: dict[str, tuple[str, list[int]]]) -> Table:
    """Settings are applied one at a time, so that an error names the right line."""
    if "players" in settings:
        place, (players,) = settings["players"]
        try:
            rules = rules.with_options(num_players=players)
        except SevensError as error:
            raise SevensError(f"{place}: {str(error).replace('num_players', 'players')}") from None
    setup: dict[str, object] = {"dealer": rules.num_players - 1}
    table = Table(rules, 0, setup)
    for key, (place, numbers) in settings.items():
        if key != "players":
            setup[key] = numbers if key == "stacks" else numbers[0]
            with located(place):
                table.reset(0, setup)
    return table


class _TypedHand:
    def __init__(self, table: Table) -> None:
        self._table, self._rules = table, table.rules
        # What has been typed. The table's other cards are stand-ins.
        self._own: list[str] = []
        self._received: list[tuple[str, ...]] = []
        self._boards: list[list[str]] = [[] for _ in range(table.rules.num_players)]
        self._shared: str | None = None

    def at_decision(self) -> TableView:
        due = self._due()
        if due not in ("pass", "order", "bets", "declare"):
            raise SevensError(f"the hand stops too soon: add `{due}:` with {_WANTS[due]}")
        self._redraw()
        if self._table.actor != 0:
            raise SevensError(
                f"it is the turn of seat {self._table.actor}: add what it did to `{due}:`"
            )
        return self._table.view(0)

    def take(self, key: str, text: str) -> None:
        if key in ("bets", "declare"):
            for said in split_bets(text) if key == "bets" else re.finditer(r"[^\s,]+", text):
                with located(brief(said[0])):
                    self._require_due(key)
                    if key == "bets":
                        seat = self._table.actor
                        self._table.play(seat, parse_bet(said, self._table.view(seat)))
                    else:
                        self._declare(said[0])
            return
        self._require_due(key)
        if key in ("pass", "order"):
            self._pick(text)
        else:
            require_in_deck(cards := typed_cards(text), self._rules)
            self._see(key, list(map(card_name, cards)))

    def _require_due(self, key: str) -> None:
        # New cards may be given in any order.
        if key != (due := self._due()) and key not in self._missing():
            raise SevensError(f"`{due}:` must come next, with {_WANTS[due]}")

    def _due(self) -> str:
        view = self._table.view(0)
        if view.phase == "over" or view.seats[0].folded:
            raise SevensError("you have no decision left in this hand")
        by_phase = {"passing": "pass", "ordering": "order", "betting": "bets"}
        return next(iter(self._missing()), by_phase.get(view.phase, "declare"))

    def _missing(self) -> dict[str, int]:
        """How many cards of each kind the table has dealt and the text has not named."""
        view = self._table.view(0)
        own, passes = view.seats[0], len(self._received)
        counts = {
            "received": len(own.received[passes]) if own.received[passes:] else 0,
            "dealt": len(own.cards) - len(self._own),
            "up": len(self._seats_to_show(view)),
            "shared": int(bool(view.shared) and not self._shared),
        }
        return {key: count for key, count in counts.items() if count > 0}

    def _seats_to_show(self, view: TableView) -> list[int]:
        shown = [sum(seat.face_up) for seat in view.seats]
        return [seat for seat in range(1, len(shown)) if shown[seat] > len(self._boards[seat])]

    def _see(self, key: str, cards: list[str]) -> None:
        view, due = self._table.view(0), self._missing()[key]
        # After an all-in, several streets are due at once.
        is_run_out = key == "dealt" and self._own and 0 < len(cards) < due
        if len(cards) != due and not is_run_out:
            raise SevensError(f"give {card_count(due)}, not {len(cards)}: {_WANTS[key]}")
        places = dict.fromkeys(self._own, "your own hand") | {self._shared: "the middle"}
        places |= {card: f"the board of seat {s}" for s, b in enumerate(self._boards) for card in b}
        sent = view.seats[0].sent
        for card in cards:
            if key == "received" and card in sent[-1]:
                raise SevensError(f"you have just passed {card}, so it cannot be one that you get")
            if card in places:
                raise SevensError(f"{card} is already in {places[card]}")
        if key == "received":
            self._own = [card for card in self._own if card not in sent[-1]] + cards
            self._received.append(tuple(cards))
        elif key == "dealt":
            self._own += cards
        elif key == "shared":
            (self._shared,) = cards
        else:
            for seat, card in zip(self._seats_to_show(view), cards, strict=True):
                self._boards[seat].append(card)
        try:
            self._redraw()
        except SevensError:
            passed = [card for card in cards if any(card in each for each in sent)] or cards
            raise SevensError(
                f"no legal hand brings {' '.join(passed)} there, after your passes"
            ) from None

    def _pick(self, text: str) -> None:
        self._redraw()
        table, before = self._table, self._table.view(0)
        for card in parse_move(text, before):
            table.play(0, card)
        # Once the person has picked, stand-ins do, until the cards move.
        while (now := table.view(0)).is_picking and not now.picks_left:
            table.play(table.actor, lowest(table.legal))
        if before.phase == "ordering" and not now.is_picking:
            self._own = list(map(str, now.seats[0].cards))

    def _declare(self, word: str) -> None:
        if self._rules.declaration == Declaration.BLIND:
            raise SevensError("all declare at once, so the hand should stop after the last bet")
        seat, action = self._table.actor, Action(parse_declaration(word))
        try:
            self._redraw([PublicAction(None, seat, action)])
        except SevensError:
            raise SevensError(f"seat {seat} cannot have a low that qualifies") from None

    def _redraw(self, actions: Sequence[PublicAction] = ()) -> None:
        """Make the table a world in which all the typed cards lie where they were seen."""
        view, seats = self._table.view(0), []
        for seat, board in zip(view.seats, map(iter, self._boards), strict=True):
            cards = tuple(next(board, None) if is_up else None for is_up in seat.face_up)
            seats.append(replace(seat, cards=cards))
        own = (*self._own, *seats[0].cards[len(self._own) :])
        seats[0] = replace(seats[0], cards=own, received=tuple(self._received))
        view = replace(view, seats=tuple(seats), shared=self._shared)
        # The turn may move, now that real cards replace the stand-ins.
        view = replace(view, actor=None, actions=(*view.actions, *actions))
        self._table.start(draw_worlds(self._rules, view, 0, 1, np.random.default_rng(0)))
