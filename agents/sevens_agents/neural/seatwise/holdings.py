"""Describes a set of cards, for the seat-wise network."""

from sevens_agents.neural.seatwise import fields as out
from sevens_env.compiled.bitsets import count, lowest, without_lowest
from sevens_env.compiled.decorators import Record, compiled, inlined
from sevens_env.hands.best import best_high, best_values_with
from sevens_env.hands.card_sets import ACE, DEUCE, EVERY_SUIT, LANE_BITS, longest_suit
from sevens_env.hands.low import cards_toward_low, low_strength
from sevens_env.hands.values import FIVE_OF_A_KIND, HAND_SIZE, NO_LOW, category_of, rank_at
from sevens_env.observation.decoder import Row, Values


@compiled
def write_holding(
    row: Row, cards: int, unseen: int, rules: Record
) -> tuple[Values, Values, Values]:
    """Fill a cleared `HOLDING`. Returns the cards' values with 0, 1 and 2 more wilds."""
    values = (
        best_values_with(cards, 0, rules),
        best_values_with(cards, 1, rules),
        best_values_with(cards, 2, rules),
    )
    high, _, wilds = values[0]
    row[out.PRESENT] = 1
    if not cards:
        return values
    add_ranks(row[out.RANKS :], cards)
    top = max(rank_at(high, 0), DEUCE)
    row[out.CATEGORY + category_of(high)] = row[out.TOP_RANK + top - DEUCE] = 1
    row[out.HIGH_RANKS] = top * (1 / ACE)
    row[out.HIGH_RANKS + 1] = rank_at(high, 2) * (1 / ACE)
    row[out.HIGH_RANKS + 2] = rank_at(high, 3) * (1 / ACE)
    for spare in range(3):
        drawn_high, drawn_low, _ = values[spare]
        row[out.LOW + spare] = low_strength(drawn_low, rules["low"])
        if spare < 2:
            row[out.BEST_LOW + spare] = row[out.LOW + spare] == 1
        if spare:
            row[out.HIGH_DRAW + 2 * spare - 2] = category_of(drawn_high) * (1 / FIVE_OF_A_KIND)
            row[out.HIGH_DRAW + 2 * spare - 1] = rank_at(drawn_high, 0) * (1 / ACE)
    toward_low = cards_toward_low(cards, rules)
    if toward_low:
        row[out.LOW_DRAW + toward_low - 1] = 1
        row[out.ALL_LOW] = toward_low >= min(count(cards), HAND_SIZE)
    if wilds:
        row[out.WILDS + min(wilds, HAND_SIZE) - 1] = 1
    row[out.NATIVE_WILDS] = count(cards & rules["wild_cards"]) / 2
    row[out.SUITED] = max(longest_suit(cards & ~rules["wild_cards"]) - 1, 0) / 2
    row[out.LIVE_TOP] = count(unseen & EVERY_SUIT << top) / 2
    return values


@compiled
def write_outline(row: Row, cards: int, rules: Record) -> None:
    high, wilds = best_high(cards, rules)
    toward_low = cards_toward_low(cards, rules)
    row[0], row[1] = category_of(high) * (1 / FIVE_OF_A_KIND), rank_at(high, 0) * (1 / ACE)
    row[2], row[3] = wilds / 2, toward_low * (1 / HAND_SIZE)
    row[4] = toward_low >= min(count(cards), HAND_SIZE)


@inlined
def write_comparison(row: Row, theirs: Values, own: Values) -> None:
    row[0], row[1] = theirs[0] > own[0], theirs[0] == own[0]
    row[2], row[3] = theirs[1] < own[1], theirs[1] == own[1] and own[1] != NO_LOW


@inlined
def add_ranks(row: Row, cards: int) -> None:
    while cards:
        row[lowest(cards) % LANE_BITS - DEUCE] += 0.5
        cards = without_lowest(cards)
