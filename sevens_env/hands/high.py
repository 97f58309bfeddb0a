"""The best high hand that natural cards and a number of wilds can make."""

from sevens_env.compiled.bitsets import count, highest
from sevens_env.compiled.decorators import compiled
from sevens_env.hands import values as v
from sevens_env.hands.card_sets import (
    ACE,
    ALL_RANKS,
    EVERY_SUIT,
    aces_low,
    rank_multiples,
    ranks_in,
    suit_ranks,
)
from sevens_env.hands.values import hand_value, top_digits

# A straight's bottom card is anything from the low ace to the ten.
_STRAIGHT_BOTTOMS = sum(1 << rank for rank in range(1, 11)) * EVERY_SUIT


@compiled
def high_value(naturals: int, wilds: int) -> int:
    if wilds >= v.HAND_SIZE:
        return hand_value(v.FIVE_OF_A_KIND, ACE * 0x11111)
    ranks, pairs, trips, quads = rank_multiples(naturals)
    fives = 0
    for _ in range(wilds):  # Each wild turns pairs into trips, trips into quads, and so on.
        fives, quads, trips, pairs = quads, trips, pairs, ranks
        ranks = ALL_RANKS
    if fives:
        return hand_value(v.FIVE_OF_A_KIND, highest(fives) * 0x11111)
    best = best_of_a_kind(naturals, pairs, trips, quads)
    if count(naturals) + wilds >= v.HAND_SIZE:
        best = max(best, _best_straight_or_flush(naturals, wilds))
    return best


@compiled
def best_of_a_kind(naturals: int, pairs: int, trips: int, quads: int) -> int:
    """The best hand by ranks alone. All the wilds join the most frequent rank."""
    rank = highest(quads or trips or pairs)
    kickers, second_pairs, _, _ = rank_multiples(naturals & ~(EVERY_SUIT << rank))
    if quads:
        return hand_value(v.FOUR_OF_A_KIND, rank * 0x11110 | highest(kickers))
    if trips and second_pairs:
        return hand_value(v.FULL_HOUSE, rank * 0x11100 | highest(second_pairs) * 0x11)
    if trips:
        return hand_value(v.THREE_OF_A_KIND, rank * 0x11100 | top_digits(kickers, 2))
    if second_pairs:
        second = highest(second_pairs)
        kicker = highest(kickers & ~(1 << second))
        return hand_value(v.TWO_PAIR, rank * 0x11000 | second * 0x110 | kicker)
    if pairs:
        return hand_value(v.PAIR, rank * 0x11000 | top_digits(kickers, 3))
    return hand_value(v.NO_PAIR, top_digits(kickers, 5))


@compiled
def _best_straight_or_flush(naturals: int, wilds: int) -> int:
    """The best straight flush, flush or straight, or 0."""
    best = 0
    for suit in range(4):
        ranks = suit_ranks(naturals, suit)
        if count(ranks) + wilds >= v.HAND_SIZE:
            for _ in range(wilds):  # A flush has five different ranks.
                ranks |= 1 << highest(ALL_RANKS & ~ranks)
            best = max(best, hand_value(v.FLUSH, top_digits(ranks, 5)))
    if best:
        digits = _straight_digits(naturals, wilds)
        return hand_value(v.STRAIGHT_FLUSH, digits) if digits else best
    digits = _straight_digits(ranks_in(naturals), wilds)
    return hand_value(v.STRAIGHT, digits) if digits else 0


@compiled
def _straight_digits(cards: int, wilds: int) -> int:
    """The highest straight within any one lane of `cards`, or 0."""
    cards |= aces_low(cards)
    # For every bottom rank at once: how many of the five ranks from there up are held.
    one = two = three = four = five = 0
    for step in range(v.HAND_SIZE):
        held = cards >> step
        five |= four & held
        four |= three & held
        three |= two & held
        two |= one & held
        one |= held
    bottoms = ranks_in((five, four, three, two, one)[wilds] & _STRAIGHT_BOTTOMS)
    return highest(bottoms) * 0x11111 + 0x43210 if bottoms else 0
