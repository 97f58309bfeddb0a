"""Best hands by brute force: every way to make wilds, every five cards, every card for a wild."""

from functools import cache
from itertools import combinations, combinations_with_replacement

from tests.reference.cards import RANKS, is_red, low_rank, rank, suit
from tests.reference.ranking import LOW_RULES, high_value


def is_native_wild(card, rules):
    return RANKS[card // 4] in rules.wild_ranks or (rules.game == "makes_it" and rank(card) == 7)


def is_composite(a, b):
    ranks = tuple(sorted((rank(a), rank(b))))
    if ranks in ((2, 6), (3, 5)):
        return suit(a) == suit(b)
    return ranks in ((2, 10), (3, 11), (4, 12), (5, 13), (6, 14)) and is_red(a) != is_red(b)


def wild_groups(cards, rules):
    """Every set of cards that may turn wild together."""
    if rules.game == "makes_it":
        small = [card for card in cards if low_rank(card) < 7]
        sets = (group for size in range(2, 7) for group in combinations(small, size))
        return [set(group) for group in sets if sum(map(low_rank, group)) == 7]
    if rules.game == "passing" and rules.composites:
        plain = [card for card in cards if not is_native_wild(card, rules)]
        return [{a, b} for a, b in combinations(plain, 2) if is_composite(a, b)]
    return []


def readings(cards, rules):
    """Every way to read the cards, as (natural cards, number of wilds)."""
    grouped = {frozenset()}
    for group in wild_groups(cards, rules):
        grouped |= {used | group for used in grouped if not used & group}
    for used in grouped:
        naturals = [card for card in cards if card not in used and not is_native_wild(card, rules)]
        wilds = len(cards) - len(naturals)
        if rules.game == "passing":
            wilds -= len(used) // 2
        yield naturals, wilds


def selections(cards, rules, size=5):
    """The natural cards of every playable hand of `size`; wilds fill the other places.

    A composite that leaves too few cards gives none, so a hand that plays whole has no composite.
    """
    for naturals, wilds in readings(cards, rules):
        for played_wild in range(min(wilds, size) + 1):
            yield from combinations(naturals, size - played_wild)


def shape(naturals):
    """All that matters to a value: the sorted ranks, and whether they share a suit."""
    return tuple(sorted(map(rank, naturals))), len(set(map(suit, naturals))) <= 1


@cache
def best_filling(ranks, suited, size, value_of, best):
    """The best value over every rank for each wild, on suit and off it."""
    wilds = size - len(ranks)
    suitings = {suited, False} if wilds else {suited}
    values = [
        value_of(tuple(sorted(ranks + extra)), flush)
        for extra in combinations_with_replacement(range(2, 15), wilds)
        for flush in suitings
    ]
    return best((value for value in values if value is not None), default=None)


def _best(cards, rules, size, value_of, best):
    shapes = set(map(shape, selections(cards, rules, size)))
    values = [best_filling(ranks, suited, size, value_of, best) for ranks, suited in shapes]
    return best((value for value in values if value is not None), default=None)


def best_high(cards, rules):
    """The greatest high value. A hand or a board of under five cards plays them all."""
    return _best(cards, rules, min(len(cards), 5), high_value, max)


def best_low(cards, rules):
    """The least low value, or None where the game has no low or the cards do not qualify."""
    if rules.game not in LOW_RULES:
        return None
    return _best(cards, rules, min(len(cards), 5), LOW_RULES[rules.game], min)
