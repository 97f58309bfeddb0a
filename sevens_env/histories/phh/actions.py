"""The actions of a PHH stud hand: their notation, and the cards that they tell of."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from sevens_env.engine.state import NOBODY
from sevens_env.errors import SevensError, brief
from sevens_env.histories.error_context import located
from sevens_env.rules.structure import CARDS_PER_SEAT
from sevens_env.views.hand_record import UNKNOWN, standard_name

UP_CARDS = slice(2, 6)


class Event(NamedTuple):
    place: str
    """Where it stands in the file, for messages."""
    verb: str
    """"dh", "db", "pb", "f", "cc", "cbr", "sm", or "muck" for an "sm" with nothing after it."""
    seat: int = NOBODY
    cards: tuple[str, ...] = ()
    amount: float = 0
    """In the file's own unit."""


def parse_events(actions: Sequence[str], labels: Sequence[str]) -> list[Event]:
    events = []
    for number, action in enumerate(actions, 1):
        if words := action.partition("#")[0].split():
            place = f"action {number} ({brief(' '.join(words))})"
            with located(place):
                events.append(_event(place, words, labels))
    return events


def _event(place: str, words: list[str], labels: Sequence[str]) -> Event:
    match [word.lower() for word in words]:
        case ["d", "dh", player, cards]:
            return Event(place, "dh", _seat(player, labels), _cards(cards))
        case ["d", "db", cards]:
            return Event(place, "db", cards=_cards(cards))
        case [player, "pb" | "f" | "cc" as verb]:
            return Event(place, verb, _seat(player, labels))
        case [player, "cbr", amount]:
            return Event(place, "cbr", _seat(player, labels), amount=_amount(amount))
        case [player, "sm"]:
            return Event(place, "muck", _seat(player, labels))
        case [player, "sm", cards]:
            return Event(place, "sm", _seat(player, labels), () if cards == "-" else _cards(cards))
    raise SevensError(
        "a stud action is one of 'd dh p1 CARDS', 'd db CARD', 'p1 pb', 'p1 f', 'p1 cc', "
        "'p1 cbr AMOUNT', 'p1 sm CARDS' and 'p1 sm'"
    )


def _seat(player: str, labels: Sequence[str]) -> int:
    if player not in labels:
        raise SevensError(f"the players are p1 to p{len(labels)}, not {brief(player)}")
    return labels.index(player)


def _cards(text: str) -> tuple[str, ...]:
    # A card of which only the rank or the suit is known, such as A?, is an unknown card.
    names = re.findall("..?", text.replace("10", "t"))
    return tuple(
        UNKNOWN if re.fullmatch(r"[2-9tjqka?]\?|\?[cdhs]", name) else standard_name(name)
        for name in names
    )


def _amount(text: str) -> float:
    if not re.fullmatch(r"([0-9]{1,12}|[0-9]{1,3}(,[0-9]{3}){1,3})?(\.[0-9]+|(?<=[0-9])\.)?", text):
        raise SevensError(f"an amount is a number such as 1500 or 0.25, not {brief(text)}")
    return float(text.replace(",", ""))


def gather_cards(events: Sequence[Event], num_players: int) -> tuple[list[list[str]], list[str]]:
    """Each seat's cards and the board, as far as deals and shows make them known."""
    hands: list[list[str]] = [[] for _ in range(num_players)]
    board: list[str] = []
    for event in events:
        if not event.cards:
            continue
        with located(event.place):
            if event.verb == "sm":
                hands[event.seat] = _revealed(hands[event.seat], event.cards)
            else:
                (board if event.verb == "db" else hands[event.seat]).extend(event.cards)
            if len(board) > 1 or max(map(len, hands)) > CARDS_PER_SEAT:
                raise SevensError("stud deals a player seven cards and the board one, at most")
            known = [card for cards in (*hands, board) for card in cards if card != UNKNOWN]
            for card in event.cards:
                if known.count(card) > 1:
                    raise SevensError(f"{card} is dealt twice: the deck has one of each card")
    return hands, board


def _revealed(dealt: list[str], shown: tuple[str, ...]) -> list[str]:
    """Fill in unknown cards from a show: in place, or in turn if it has another order."""
    pairs = list(zip(dealt, shown, strict=False))
    if len(dealt) == len(shown) and all(
        new in (old, UNKNOWN) or (old == UNKNOWN and new not in dealt) for old, new in pairs
    ):
        return [new if old == UNKNOWN else old for old, new in pairs]
    known = [card for card in shown if card != UNKNOWN]
    fresh = [card for card in known if card not in dealt]
    if len(shown) > len(dealt) or len(fresh) > dealt.count(UNKNOWN) or len(set(known)) < len(known):
        raise SevensError(f"the cards shown are not those dealt, {''.join(dealt)}")
    if fresh and UNKNOWN in dealt[UP_CARDS]:
        raise SevensError("an up card is unknown, so the cards must be shown in dealing order")
    return [fresh.pop(0) if card == UNKNOWN and fresh else card for card in dealt]
