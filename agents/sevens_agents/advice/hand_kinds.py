"""Categorical features of a rival's hand, called kinds, which the range model scores."""

from sevens_env.compiled.bitsets import count
from sevens_env.compiled.decorators import Record, compiled
from sevens_env.hands import values as v
from sevens_env.hands.best import best_values
from sevens_env.hands.card_sets import ACE
from sevens_env.hands.low import cards_toward_low

_HIGHS, _LOWS, _WILDS, _PAIRINGS, _RESULTS, _KEPT = 0, 55, 69, 74, 90, 99
NUM_KINDS = 103
"""A hand has one kind in each of six groups. The names above are the groups' offsets."""

Kinds = tuple[int, int, int, int, int, int]
Observer = tuple[int, int, int]
"""The observer's best high and low, and the set of cards that it has passed."""


@compiled
def as_observer(cards: int, passed: int, rules: Record) -> Observer:
    high, low, _ = best_values(cards, rules)
    return high, low, passed


@compiled
def kinds_of(cards: int, observer: Observer, rules: Record) -> tuple[Kinds, bool]:
    """The hand's kinds, and whether it has a low.

    They are its high, its low, its native wilds, the first two together, how those fare against the
    observer's, and how many of its cards the observer passed.
    """
    high, low, _ = best_values(cards, rules)
    category, rank, draw = v.category_of(high), v.rank_at(high, 0), cards_toward_low(cards, rules)
    of_high = 4 * category + int(rank > 6) + int(rank > 10) + int(rank == ACE)
    if category == v.FIVE_OF_A_KIND:  # Between these, every rank counts.
        of_high = 40 + rank
    top, of_low = v.rank_at(low, 0), 8 + min(draw, v.HAND_SIZE)
    if v.category_of(low) == v.NO_PAIR and v.HAND_SIZE <= top <= 8:
        of_low = 2 * (top - v.HAND_SIZE) + (v.rank_at(low, 1) == top - 1)
    tier = int(category >= v.STRAIGHT) + int(category >= v.FOUR_OF_A_KIND)
    tier += int(category == v.FIVE_OF_A_KIND)
    own_high, own_low, passed = observer
    kinds = (
        _HIGHS + of_high,
        _LOWS + of_low,
        _WILDS + min(count(cards & rules["wild_cards"]), 4),
        _PAIRINGS + 4 * tier + (3 if of_low < 8 else min(max(draw - 2, 0), 2)),
        _RESULTS + 3 * _compared(high, own_high) + _compared(low, own_low),
        _KEPT + min(count(cards & passed), 3),
    )
    return kinds, low != v.NO_LOW


@compiled
def _compared(value: int, other: int) -> int:
    return int(value >= other) + int(value > other)
