"""Sets of cards, each held in the bits of one int64.

A card set has a 16-bit lane for each suit. A lane is a rank set: bit 2 is the deuce, bit 14 the
ace, and bit 1 the ace when it plays low.
"""

from collections.abc import Iterable

import numpy as np

from sevens_env.cards import NUM_CARDS
from sevens_env.compiled.bitsets import count, lowest, members_of, without_lowest
from sevens_env.compiled.decorators import compiled

LOW_ACE, DEUCE, ACE = 1, 2, 14
LANE_BITS = 16
LANE = (1 << LANE_BITS) - 1
EVERY_SUIT = sum(1 << LANE_BITS * suit for suit in range(4))
"""Multiplied by a rank set, gives all the cards of those ranks."""
ALL_RANKS = sum(1 << rank for rank in range(DEUCE, ACE + 1))
DECK = ALL_RANKS * EVERY_SUIT


@compiled
def card_bit(card: int) -> int:
    """The set that holds only this card."""
    return 1 << (LANE_BITS * (card & 3) + (card >> 2) + DEUCE)


CARD_BITS = np.array([card_bit(card) for card in range(NUM_CARDS)])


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
def longest_suit(cards: int) -> int:
    """How many cards the most common suit has."""
    longest = 0
    for suit in range(4):
        longest = max(longest, count(suit_ranks(cards, suit)))
    return longest


@compiled
def cards_of_rank(cards: int, rank: int) -> int:
    """How many cards have a rank, counted from 0 for the deuce."""
    return count(cards & EVERY_SUIT << rank + DEUCE)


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


def cards_in(cards: int) -> list[int]:
    """A card set's card numbers, lowest first."""
    return members_of(by_number(int(cards)))
