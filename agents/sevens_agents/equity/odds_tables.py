"""The almanac: how good hands of each kind are. `almanac.py` writes it.

A hand has a high page and a low page, which it shares with the hands that look like it.
"""

import numpy as np

from sevens_env.compiled.bitsets import count
from sevens_env.compiled.decorators import Record, compiled
from sevens_env.hands.card_sets import ACE, EVERY_SUIT, aces_low, ranks_in, suit_ranks
from sevens_env.hands.low import EIGHT_OR_UNDER
from sevens_env.hands.values import HAND_SIZE, HIGH_CATEGORIES, NO_PAIR, category_of, rank_at
from sevens_env.rules.structure import MAX_ROUNDS

_MOST_WILDS, _MOST_ACES = 3, 2
_KINDS_OF_DEAL = (_MOST_WILDS + 1) * (_MOST_ACES + 1)
_RANKS, _DETAILS = 16, _MOST_WILDS + 1
_LOW_DRAWS = HAND_SIZE + 1
HIGH_PAGES = len(HIGH_CATEGORIES) * _RANKS * _DETAILS
LOW_PAGES = _LOW_DRAWS + 18
_PAGES = (HIGH_PAGES, LOW_PAGES)

ALMANAC = np.dtype(
    [
        # A finished hand's chance of winning each side at a full table.
        ("high_worth", np.float32, HIGH_PAGES),
        ("low_worth", np.float32, LOW_PAGES),
        # The action that a finished hand would declare.
        ("way", np.int8, _PAGES),
        # The log of a hand's percentile: in each round, and among deals of each kind.
        ("standing", np.float32, (MAX_ROUNDS, *_PAGES)),
        ("build", np.float32, (_KINDS_OF_DEAL, *_PAGES)),
    ],
    align=True,
)


@compiled
def kind_of_deal(cards: int, rules: Record) -> int:
    """Few pass a wild or an ace, so a hand ends with about as many as it was dealt."""
    wilds = min(count(cards & rules["wild_cards"]), _MOST_WILDS)
    aces = min(count(cards & ~rules["wild_cards"] & EVERY_SUIT << ACE), _MOST_ACES)
    return wilds * (_MOST_ACES + 1) + aces


@compiled
def made_high_page(category: int, rank: int) -> int:
    return (category * _RANKS + rank) * _DETAILS


@compiled
def made_low_page(top: int, second: int) -> int:
    """Lows run five-four, six-four, six-five, a smooth seven, seven-six..."""
    return _LOW_DRAWS + 2 * (top - HAND_SIZE) + (second == top - 1)


@compiled
def pages_of(cards: int, high: int, low: int, wilds: int, rules: Record) -> tuple[int, int]:
    """The pages of a hand with these values. With cards to come, they note its draws."""
    high_page = made_high_page(category_of(high), rank_at(high, 0))
    if count(cards) < rules["hand_size"]:
        suited = 0
        for suit in range(4):
            suited = max(suited, count(suit_ranks(cards, suit)))
        high_page += min(wilds if rules["wild_cards"] else max(suited - 2, 0), _MOST_WILDS)
    if category_of(low) == NO_PAIR:
        return high_page, made_low_page(rank_at(low, 0), rank_at(low, 1))
    low_ranks = ranks_in(aces_low(cards & ~rules["wild_cards"])) & EIGHT_OR_UNDER
    return high_page, min(count(low_ranks) + wilds, HAND_SIZE)
