"""Describes a set of cards, for the seat-wise network.

The same boards and hands come up at decision after decision, so their descriptions are cached.
"""

import numpy as np

from sevens_agents.neural.seatwise import fields as out
from sevens_env.arrays import Records
from sevens_env.compiled.bitsets import count, has, lowest, without_lowest
from sevens_env.compiled.decorators import Record, compiled, inlined
from sevens_env.hands.best import best_values_with
from sevens_env.hands.card_sets import ACE, DEUCE, EVERY_SUIT, LANE_BITS, longest_suit
from sevens_env.hands.low import cards_toward_low, low_strength
from sevens_env.hands.values import FIVE_OF_A_KIND, HAND_SIZE, NO_LOW, category_of, rank_at
from sevens_env.observation.decoder import Row, Values
from sevens_env.observation.simd import copy_values

SPARE_WILDS = 4
"""A set's values are known with fewer than so many more wilds."""
_FEATURES, _CACHE_BITS = out.HOLDING.size, 9
_SPREAD = np.uint64(0x9E3779B97F4A7C15)
CACHE_SIZE = 1 << _CACHE_BITS
HOLDING = np.dtype(
    [
        ("key", np.int64),  # The card set.
        ("known", np.int64),  # A bit for each row of `values`.
        ("values", np.int32, (SPARE_WILDS, 3)),
        ("features", np.float32, _FEATURES + 1),
    ]
)
"""An entry of the cache, which starts as zeros and serves one set of rules."""


@inlined
def _entry(cards: int, cache: Records) -> Record:
    entry = cache[np.uint64(cards) * _SPREAD >> np.uint64(64 - _CACHE_BITS)]
    if entry["key"] != cards:
        entry["key"], entry["known"], entry["features"][out.PRESENT] = cards, 0, 0
    return entry


@compiled
def values_of(cards: int, spare_wilds: int, rules: Record, cache: Records) -> Values:
    """`best_values_with`, cached."""
    entry = _entry(cards, cache)
    values = entry["values"][np.uint64(spare_wilds)]
    if not has(entry["known"], spare_wilds):
        values[0], values[1], values[2] = best_values_with(cards, spare_wilds, rules)
        entry["known"] |= 1 << spare_wilds
    return np.int64(values[0]), np.int64(values[1]), np.int64(values[2])  # type: ignore[return-value]


@compiled
def write_holding(row: Row, cards: int, unseen: int, rules: Record, cache: Records) -> Values:
    """Fill a `HOLDING`, and clear the value after it. Returns the cards' values."""
    features = _entry(cards, cache)["features"]
    if not features[out.PRESENT]:
        _describe(features, cards, rules, cache)
    copy_values(row, 0, features)
    values = values_of(cards, 0, rules, cache)
    if cards:
        row[out.LIVE_TOP] = count(unseen & EVERY_SUIT << max(rank_at(values[0], 0), DEUCE)) / 2
    return values


@compiled
def _describe(row: Row, cards: int, rules: Record, cache: Records) -> None:
    for place in range(_FEATURES):
        row[place] = 0
    row[out.PRESENT] = 1
    if not cards:
        return
    high, _, wilds = values_of(cards, 0, rules, cache)
    add_ranks(row[out.RANKS :], cards)
    top = max(rank_at(high, 0), DEUCE)
    row[out.CATEGORY + category_of(high)] = row[out.TOP_RANK + top - DEUCE] = 1
    row[out.HIGH_RANKS] = top * (1 / ACE)
    row[out.HIGH_RANKS + 1] = rank_at(high, 2) * (1 / ACE)
    row[out.HIGH_RANKS + 2] = rank_at(high, 3) * (1 / ACE)
    for spare in range(3):
        drawn_high, drawn_low, _ = values_of(cards, spare, rules, cache)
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


@compiled
def write_outline(row: Row, cards: int, rules: Record, cache: Records) -> None:
    high, _, wilds = values_of(cards, 0, rules, cache)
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
