"""The best low hand that natural cards and a number of wilds can make.

Aces are low throughout. Of two sets of five ranks, the numerically smaller is the better low.
"""

from enum import IntEnum

from sevens_env.compiled.bitsets import count, lowest, next_subset, without_lowest
from sevens_env.compiled.decorators import Record, compiled
from sevens_env.hands import values as v
from sevens_env.hands.card_sets import aces_low, rank_multiples, ranks_in, suit_ranks
from sevens_env.hands.high import best_of_a_kind
from sevens_env.hands.values import NO_LOW, category_of, hand_value, rank_at, top_digits


class LowRule(IntEnum):
    NONE = 0
    EIGHT_OR_BETTER = 1
    """Five different ranks of eight or under; straights and flushes do not count."""
    LONDON_EIGHT = 2
    """The same, but a straight or flush is no low."""
    ACE_TO_SIX = 3
    """Every hand is a low; pairs, straights and flushes count against it."""


SIX_OR_UNDER = 0b1111110
EIGHT_OR_UNDER = 0b111111110
KING_OR_UNDER = 0b11111111111110
_WHEEL = 0b111110
_SIX_FOUR = 0b1011110


@compiled
def low_value(naturals: int, wilds: int, rule: int) -> int:
    if rule == LowRule.NONE or count(naturals) + wilds < v.HAND_SIZE:
        return NO_LOW
    cards = aces_low(naturals)
    allowed = KING_OR_UNDER if rule == LowRule.ACE_TO_SIX else EIGHT_OR_UNDER
    ranks = ranks_in(cards) & allowed
    wilds = min(wilds, v.HAND_SIZE)
    filled = ranks
    for _ in range(wilds):
        filled |= 1 << lowest(KING_OR_UNDER & ~filled)
    if count(filled) >= v.HAND_SIZE:
        five = _lowest_ranks(filled, 5)
        if rule != LowRule.EIGHT_OR_BETTER:
            five = _next_without_straight_or_flush(five, cards, wilds, allowed)
        if five:
            return hand_value(v.NO_PAIR, top_digits(five, 5))
    return _best_bad_low(cards, filled) if rule == LowRule.ACE_TO_SIX else NO_LOW


@compiled
def short_low_value(naturals: int, wilds: int, hand_size: int) -> int:
    """The low of a whole hand of under five cards, which makes no straight or flush."""
    if count(naturals) + wilds < hand_size:
        return NO_LOW
    cards = aces_low(naturals)
    for _ in range(hand_size - count(naturals)):
        cards |= 1 << lowest(KING_OR_UNDER & ~ranks_in(cards))
    _, pairs, trips, quads = rank_multiples(cards)
    return best_of_a_kind(cards, pairs, trips, quads)


@compiled
def low_draw(naturals: int, wilds: int, rule: int) -> int:
    """How many of the five cards of a good low are held: of a six low, or of a qualifying one."""
    if rule == LowRule.NONE:
        return 0
    good = SIX_OR_UNDER if rule == LowRule.ACE_TO_SIX else EIGHT_OR_UNDER
    return min(count(ranks_in(aces_low(naturals)) & good) + wilds, v.HAND_SIZE)


@compiled
def cards_toward_low(cards: int, rules: Record) -> int:
    """`low_draw` for a card set, counting its native wilds."""
    return low_draw(cards & ~rules["wild_cards"], count(cards & rules["wild_cards"]), rules["low"])


@compiled
def low_strength(value: int, rule: int) -> float:
    """1 for the best low, falling with each worse one, and 0 for a pair or worse, or no low."""
    if category_of(value) != v.NO_PAIR:
        return 0.0
    ranks = 0
    for place in range(v.HAND_SIZE):
        ranks |= 1 << rank_at(value, place)
    if ranks & 1:  # A short hand's empty places. Its best low has every rank from the ace up.
        return ((1 << count(ranks)) - 1) / ranks
    return (_WHEEL if rule == LowRule.EIGHT_OR_BETTER else _SIX_FOUR) / ranks


@compiled
def _lowest_ranks(ranks: int, how_many: int) -> int:
    rest = ranks
    for _ in range(how_many):
        rest = without_lowest(rest)
    return ranks ^ rest


@compiled
def _is_straight(five: int) -> bool:
    return five >> lowest(five) == 0b11111


@compiled
def _is_forced_flush(five: int, cards: int) -> bool:
    """Whether these ranks are held in one suit and in no other."""
    suits = 0
    for suit in range(4):
        suits += suit_ranks(cards, suit) & five != 0
    return suits == 1


@compiled
def _next_without_straight_or_flush(five: int, cards: int, wilds: int, allowed: int) -> int:
    """The best five ranks from `five` on that make neither straight nor flush, or 0."""
    held = ranks_in(cards)
    choices = allowed if wilds else allowed & held
    while five:
        if (
            count(five) == v.HAND_SIZE
            and count(five & ~held) <= wilds
            and not _is_straight(five)
            and (wilds > 0 or not _is_forced_flush(five, cards))
        ):
            break
        five = next_subset(five, choices)
    return five


@compiled
def _best_bad_low(cards: int, ranks: int) -> int:
    """The best low when every five make a pair, straight or flush. `ranks` includes wilds."""
    _, pairs, trips, quads = rank_multiples(cards)
    if not pairs:
        return _least_straight_or_flush(cards, ranks)
    pair = lowest(pairs)
    others = ranks & ~(1 << pair)
    if count(ranks) >= 4:
        return hand_value(v.PAIR, pair * 0x11000 | top_digits(_lowest_ranks(others, 3), 3))
    if count(ranks) == 3 and count(pairs) >= 2:
        upper = lowest(without_lowest(pairs))
        kicker = lowest(others & ~(1 << upper))
        return hand_value(v.TWO_PAIR, upper * 0x11000 | pair * 0x110 | kicker)
    if count(ranks) == 3:
        return hand_value(v.THREE_OF_A_KIND, pair * 0x11100 | top_digits(others, 2))
    if count(pairs) == 2:
        three = lowest(trips)
        return hand_value(v.FULL_HOUSE, three * 0x11100 | lowest(pairs & ~(1 << three)) * 0x11)
    return hand_value(v.FOUR_OF_A_KIND, lowest(quads) * 0x11110 | lowest(others))


@compiled
def _least_straight_or_flush(cards: int, ranks: int) -> int:
    best = NO_LOW
    five = next_subset(0, ranks)
    while five:
        if count(five) == v.HAND_SIZE:
            category = v.STRAIGHT
            if _is_forced_flush(five, cards):
                category = v.STRAIGHT_FLUSH if _is_straight(five) else v.FLUSH
            best = min(best, hand_value(category, top_digits(five, 5)))
        five = next_subset(five, ranks)
    return best
