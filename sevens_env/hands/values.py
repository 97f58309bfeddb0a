"""A hand's value is one integer: its category, then its five ranks as hexadecimal digits.

The ranks stand in the order in which they are compared, so kings full of fours is 0x6DDD44. A
greater value is a better high and a worse low. A hand of fewer than five cards ends in zeros.
"""

from sevens_env.compiled.bitsets import highest
from sevens_env.compiled.decorators import compiled

HIGH_CATEGORIES = (
    "high_card",
    "pair",
    "two_pair",
    "three_of_a_kind",
    "straight",
    "flush",
    "full_house",
    "four_of_a_kind",
    "straight_flush",
    "five_of_a_kind",
)
LOW_CATEGORIES = ("no_pair", *HIGH_CATEGORIES[1:-1])

(
    NO_PAIR,
    PAIR,
    TWO_PAIR,
    THREE_OF_A_KIND,
    STRAIGHT,
    FLUSH,
    FULL_HOUSE,
    FOUR_OF_A_KIND,
    STRAIGHT_FLUSH,
    FIVE_OF_A_KIND,
) = range(len(HIGH_CATEGORIES))

HAND_SIZE = 5
CATEGORY_SHIFT = 4 * HAND_SIZE
NO_LOW = 0xF << CATEGORY_SHIFT
"""Worse than every low."""


@compiled
def hand_value(category: int, digits: int) -> int:
    return category << CATEGORY_SHIFT | digits


@compiled
def category_of(value: int) -> int:
    return value >> CATEGORY_SHIFT


@compiled
def rank_at(value: int, place: int) -> int:
    """The rank at a place in the order of comparison, from 0 to 4."""
    return value >> 4 * (HAND_SIZE - 1 - place) & 0xF


@compiled
def top_digits(ranks: int, how_many: int) -> int:
    """The highest members of a rank set, as digits."""
    digits = 0
    for _ in range(how_many):
        rank = highest(ranks)
        digits = digits << 4 | rank
        ranks &= ~(1 << rank)
    return digits
