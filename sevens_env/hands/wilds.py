"""Wilds that ordinary cards make together: composite pairs, and groups that total seven."""

import itertools

import numpy as np
from numpy.typing import NDArray

from sevens_env.cards import NUM_CARDS
from sevens_env.compiled.bitsets import count, lowest, without_lowest
from sevens_env.compiled.decorators import Record, compiled
from sevens_env.hands.card_sets import ACE, EVERY_SUIT, aces_low, card_bit, card_set, cards_in

GROUP_TOTAL = 7
_GROUP_RANKS = range(1, GROUP_TOTAL)
_GROUP_CARDS = sum(1 << rank for rank in (ACE, 2, 3, 4, 5, 6)) * EVERY_SUIT
_MOST_OF_A_RANK = 4


def is_composite(first: int, second: int) -> bool:
    """Whether two cards can play as one wild."""
    (low_rank, low_suit), (high_rank, high_suit) = sorted(
        (card // 4 + 2, card % 4) for card in (first, second)
    )
    red = (1, 2)
    additive = low_suit == high_suit and (low_rank, high_rank) in ((2, 6), (3, 5))
    subtractive = (low_suit in red) != (high_suit in red) and high_rank - low_rank == 8
    return additive or subtractive


def _partner_table() -> NDArray[np.int64]:
    partners = np.zeros(64, np.int64)
    for card, other in itertools.permutations(range(NUM_CARDS), 2):
        if is_composite(card, other):
            partners[lowest(card_bit(card))] |= card_bit(other)
    return partners


def _groupable_table() -> NDArray[np.bool_]:
    groups = [
        np.bincount(ranks, minlength=GROUP_TOTAL)[1:]
        for size in range(2, GROUP_TOTAL + 1)
        for ranks in itertools.combinations_with_replacement(_GROUP_RANKS, size)
        if sum(ranks) == GROUP_TOTAL
    ]
    groupable = np.zeros((_MOST_OF_A_RANK + 1,) * len(_GROUP_RANKS), np.bool_)
    for how_many in (1, 2, 3):  # Seven cards hold three groups at most.
        for chosen in itertools.combinations_with_replacement(groups, how_many):
            held = np.sum(chosen, axis=0)
            if held.max() <= _MOST_OF_A_RANK:
                groupable[tuple(held)] = True
    return groupable.ravel()


PARTNERS = _partner_table()
"""For each member of a card set, the cards that it makes a composite with."""
_GROUPABLE = _groupable_table()
"""By how many aces, deuces... sixes there are: whether they all fall into groups."""


@compiled
def combinable(cards: int, rules: Record) -> int:
    """The cards that might make wilds together."""
    if rules["groups"]:
        return cards & _GROUP_CARDS
    partners = 0
    if rules["max_composites"]:
        cards &= ~rules["wild_cards"]
        rest = cards
        while rest:
            partners |= PARTNERS[lowest(rest)]
            rest = without_lowest(rest)
    return cards & partners


@compiled
def wilds_made(combined: int, rules: Record) -> int:
    """How many wilds are gained by combining exactly these cards; 0 if they do not combine."""
    if rules["groups"]:
        return count(combined & ~rules["wild_cards"]) if _fall_into_groups(combined) else 0
    composites = count(combined) // 2
    if count(combined) % 2 or composites > rules["max_composites"]:
        return 0
    rest = without_lowest(combined)
    partners = PARTNERS[lowest(combined)] & rest
    while partners:
        other_pair = rest & ~(1 << lowest(partners))
        if not other_pair or PARTNERS[lowest(other_pair)] & other_pair:
            return composites
        partners = without_lowest(partners)
    return 0


def wild_units(cards: int, rules: Record) -> list[tuple[int, ...]]:
    """Each composite or group in a card set, as card numbers, smallest first. They may overlap."""
    candidates = cards_in(combinable(cards, rules))
    found: list[tuple[int, ...]] = []
    for size in range(2, len(candidates) + 1):
        for unit in itertools.combinations(candidates, size):
            if not any(map(set(unit).issuperset, found)) and wilds_made(card_set(unit), rules):
                found.append(unit)
    return found


@compiled
def _fall_into_groups(cards: int) -> bool:
    cards = aces_low(cards)
    index = 0
    for rank in range(1, GROUP_TOTAL):
        index = index * (_MOST_OF_A_RANK + 1) + count(cards & EVERY_SUIT << rank)
    return bool(_GROUPABLE[index])
