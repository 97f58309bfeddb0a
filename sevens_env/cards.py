"""Cards as numbers (`4 * rank + suit`) and as text."""

import re
from collections.abc import Iterable
from itertools import islice

from sevens_env.errors import SevensError, brief, whole_number

RANKS = "23456789TJQKA"
SUITS = "cdhs"
SUIT_SYMBOLS = "♣♦♥♠"
NUM_CARDS = 52
NO_CARD = -1

_LONGEST_NAME = 20
_NAMES = [rank + suit for rank in RANKS for suit in SUITS]
_NUMBERS = {name.lower(): card for card, name in enumerate(_NAMES)}
# Phones and word processors add a variation selector after a suit symbol.
_PLAIN_SUITS = str.maketrans(SUIT_SYMBOLS + "♧♢♡♤", SUITS * 2, "\ufe0e\ufe0f")


def card_name(card: int) -> str:
    """A card's two-letter name.

    >>> card_name(51)
    'As'
    """
    return _NAMES[whole_number("a card", card, 0, NUM_CARDS - 1)]


def parse_card(text: str) -> int:
    """A card's number, which is also the action that picks it.

    >>> [parse_card(text) for text in ("Th", "10H", "t♥")]
    [34, 34, 34]
    """
    may_be_huge = isinstance(text, int | list | tuple | set | dict | bytes)  # And is no card.
    name = "" if may_be_huge else str(text).strip()[:_LONGEST_NAME]
    key = name.translate(_PLAIN_SUITS).lower().replace("10", "t")
    if key not in _NUMBERS:
        raise SevensError(
            f"{brief(text)} is not a card: give a rank (2-9, T or 10, J, Q, K, A) "
            "and a suit (c, d, h, s or ♣♦♥♠), such as As or 10h"
        )
    return _NUMBERS[key]


def parse_cards(cards: str | Iterable[str]) -> list[int]:
    """The numbers of different cards, given as a list or separated by commas or spaces.

    >>> parse_cards("2c, 2d A♠")
    [0, 1, 51]
    """
    if not isinstance(cards, Iterable) or getattr(cards, "ndim", 1) == 0:
        raise SevensError(
            f"cards must be text such as 'As 2h', or a list of names, not {brief(cards)}"
        )
    if isinstance(cards, str):
        cards = (word[0] for word in re.finditer(r"[^\s,]+", cards))
    # One more than the deck must repeat a card, so there is no need to read on.
    numbers = [parse_card(name) for name in islice(cards, NUM_CARDS + 1)]
    check_distinct(numbers)
    return numbers


def check_distinct(cards: Iterable[int]) -> None:
    """Refuse a card that is given twice."""
    seen = set()
    for card in cards:
        if card in seen:
            raise SevensError(f"{card_name(card)} is given twice: the deck has one of each card")
        seen.add(card)
