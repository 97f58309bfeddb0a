"""Which cards the scripted players pass, and in which order they show the rest.

A *build* is the hand that a player is collecting: five of a kind for high, or a six-four for low.
"""

from sevens_env.compiled.bitsets import count, has, highest, lowest, without_lowest
from sevens_env.compiled.decorators import Record, compiled
from sevens_env.hands.card_sets import ACE, EVERY_SUIT, LANE_BITS, card_at, rank_multiples
from sevens_env.hands.values import HAND_SIZE
from sevens_env.hands.wilds import PARTNERS, combinable

_SIX_FOUR_RANKS = (ACE, 2, 3, 4, 6)
_FIVE = 5
# What a card adds to a build, where a natural card or a native wild adds 1.
_COMPOSITE_HALF = 0.45
_FIVE_FOR_LOW = 0.4
# A six-four is easier to finish than five of a kind, but it is often shared.
_LOW_HANDICAP = 0.7
_MIDDLE_RANK = 8

# What a card is worth keeping for.
_WILD, _BUILD, _COMPOSITE, _SURPLUS, _PAIRED, _PER_RANK = 100.0, 4.0, 3.0, 0.6, 0.6, 0.02


@compiled
def card_to_pass(cards: int, rules: Record, style: Record, low_bias: float) -> int:
    """The card of least use. Later picks of the same pass plan afresh without it."""
    build, composites, other_side = _best_build(cards, rules, style, low_bias)
    wilds = cards & rules["wild_cards"]
    has_surplus = count(build | wilds) + count(composites) // 2 > HAND_SIZE
    for_build, for_composite = (_SURPLUS, _SURPLUS) if has_surplus else (_BUILD, _COMPOSITE)
    _, pairs, _, _ = rank_multiples(cards)
    choice, least = 0, 2 * _WILD
    while cards:
        card = lowest(cards)
        rank = card % LANE_BITS
        worth = _WILD * has(wilds, card) + style["keeps_both"] * has(other_side, card)
        worth += _PAIRED * has(pairs, rank) + _PER_RANK * rank
        worth += for_build * has(build, card) + for_composite * has(composites, card)
        if worth < least:
            choice, least = card, worth
        cards = without_lowest(cards)
    return card_at(choice)


@compiled
def card_to_show(hand: int, unshown: int, rules: Record, style: Record) -> int:
    """The next card to turn up. Within a kind the lowest comes first, so aces are kept back."""
    build, composites, _ = _best_build(hand, rules, style, 0.0)
    choice, most = 0, -1.0
    while unshown:
        card = lowest(unshown)
        priority = style["shows_build"] if has(build | composites, card) else style["shows_spares"]
        priority = style["shows_wilds"] if has(rules["wild_cards"], card) else priority
        priority -= _PER_RANK * (card % LANE_BITS)
        if priority > most:
            choice, most = card, priority
        unshown = without_lowest(unshown)
    return card_at(choice)


@compiled
def _best_build(cards: int, rules: Record, style: Record, low_bias: float) -> tuple[int, int, int]:
    """The natural cards and the composites of the better build, and all the cards of the other."""
    naturals = cards & ~rules["wild_cards"]
    wilds = count(cards) - count(naturals)
    pairable = combinable(cards, rules)
    high, high_composites, high_score = _five_of_a_kind(naturals, wilds, pairable, style)
    low, low_composites, low_score = _six_four(naturals, wilds, pairable)
    if low_score + style["builds_low"] + low_bias > high_score:
        return low, low_composites, high | high_composites
    return high, high_composites, low | low_composites


@compiled
def _five_of_a_kind(
    naturals: int, wilds: int, pairable: int, style: Record
) -> tuple[int, int, float]:
    """The most promising rank's cards, the composites beside them, and their score."""
    best = (0, 0, 0.0)
    singles, pairs, _, _ = rank_multiples(naturals)
    ranks = pairs | 1 << highest(singles) if singles else 0
    while ranks:
        rank = lowest(ranks)
        build = naturals & EVERY_SUIT << rank
        composites = _composites(pairable & ~build)
        held = min(wilds + count(build) + _COMPOSITE_HALF * count(composites), HAND_SIZE)
        score = held + style["likes_rank"] * (rank - _MIDDLE_RANK)
        if score > best[2]:
            best = (build, composites, score)
        ranks = without_lowest(ranks)
    return best


@compiled
def _six_four(naturals: int, wilds: int, pairable: int) -> tuple[int, int, float]:
    """One card of each rank toward a six-four, the composites beside them, and their score."""
    build = 0
    for rank in _SIX_FOUR_RANKS:
        cards = naturals & EVERY_SUIT << rank
        cards = cards & ~pairable or cards
        build |= cards ^ without_lowest(cards)
    composites = _composites(pairable & ~build)
    held = wilds + count(build) + _COMPOSITE_HALF * count(composites)
    fives = naturals & ~composites & EVERY_SUIT << _FIVE
    if fives and held < HAND_SIZE - 0.5:
        build |= 1 << lowest(fives)
        held += _FIVE_FOR_LOW
    return build, composites, min(held, HAND_SIZE) - _LOW_HANDICAP


@compiled
def _composites(cards: int) -> int:
    """Cards that pair off into composite wilds."""
    paired = 0
    while cards:
        card = lowest(cards)
        cards = without_lowest(cards)
        if PARTNERS[card] & cards:
            partner = 1 << lowest(PARTNERS[card] & cards)
            paired |= 1 << card | partner
            cards &= ~partner
    return paired
