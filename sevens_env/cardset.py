"""Sets of cards, ranks, seats and actions, each held in the bits of one int64.

A card set has a 16-bit lane for each suit. A lane is a rank set: bit 2 is the deuce, bit 14 the
ace, and bit 1 the ace when it plays low.
"""

from collections.abc import Iterable
from typing import Any

from numba.core import cgutils

from sevens_env.jit import compile_as, compiled

LOW_ACE, DEUCE, ACE = 1, 2, 14
LANE_BITS = 16
LANE = (1 << LANE_BITS) - 1
EVERY_SUIT = sum(1 << LANE_BITS * suit for suit in range(4))
"""Multiplied by a rank set, gives all the cards of those ranks."""
ALL_RANKS = sum(1 << rank for rank in range(DEUCE, ACE + 1))
DECK = ALL_RANKS * EVERY_SUIT


def count(members: int) -> int:
    """How many members a set has."""
    return int(members).bit_count()


def lowest(members: int) -> int:
    """The lowest member of a set that is not empty."""
    return int(members & -members).bit_length() - 1


def highest(members: int) -> int:
    """The highest member of a set, or 0 if it is empty."""
    return int(members | 1).bit_length() - 1


def _emit_highest(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    number = args[0].type
    leading_zeros = builder.ctlz(builder.or_(args[0], number(1)), cgutils.true_bit)
    return builder.sub(number(63), leading_zeros)


# The processor has an instruction for each of these.
compile_as(count, lambda _, builder, __, args: builder.ctpop(args[0]))
compile_as(lowest, lambda _, builder, __, args: builder.cttz(args[0], cgutils.false_bit))
compile_as(highest, _emit_highest)


@compiled
def has(members: int, member: int) -> bool:
    return bool(members >> member & 1)


@compiled
def without_lowest(members: int) -> int:
    return members & (members - 1)


@compiled
def next_subset(subset: int, members: int) -> int:
    """The subset of `members` after `subset`, in numeric order. After the last comes 0."""
    return (subset - members) & members


@compiled
def card_bit(card: int) -> int:
    """The set that holds only this card."""
    return 1 << (LANE_BITS * (card & 3) + (card >> 2) + DEUCE)


@compiled
def card_at(position: int) -> int:
    """The card that a member of a card set stands for."""
    return 4 * (position % LANE_BITS - DEUCE) + position // LANE_BITS


@compiled
def by_number(cards: int) -> int:
    """A card set as a set of card numbers: ordered by rank, then by suit."""
    numbers = 0
    while cards:
        numbers |= 1 << card_at(lowest(cards))
        cards = without_lowest(cards)
    return numbers


@compiled
def suit_ranks(cards: int, suit: int) -> int:
    return cards >> LANE_BITS * suit & LANE


@compiled
def ranks_in(cards: int) -> int:
    """The ranks that are held in any suit."""
    cards |= cards >> 2 * LANE_BITS
    return (cards | cards >> LANE_BITS) & LANE


@compiled
def rank_multiples(cards: int) -> tuple[int, int, int, int]:
    """The ranks that are held at least once, twice, three times and four times."""
    once = twice = thrice = four_times = 0
    for suit in range(4):
        ranks = cards >> LANE_BITS * suit & LANE
        four_times |= thrice & ranks
        thrice |= twice & ranks
        twice |= once & ranks
        once |= ranks
    return once, twice, thrice, four_times


@compiled
def aces_low(cards: int) -> int:
    """The same cards, with the aces below the deuces."""
    aces = cards & EVERY_SUIT << ACE
    return cards ^ aces | aces >> (ACE - LOW_ACE)


def card_set(cards: Iterable[int]) -> int:
    return sum(card_bit(int(card)) for card in cards)


def members_of(members: int) -> list[int]:
    """A set's members, lowest first."""
    members = int(members)
    return [member for member in range(members.bit_length()) if members >> member & 1]


def cards_in(cards: int) -> list[int]:
    """A card set's card numbers, lowest first."""
    return members_of(by_number(int(cards)))
