"""The product's own kernel over every hand there is, against published counts."""

from collections import Counter

import numba
import numpy as np
import pytest

from sevens_env.hands.best import best_values
from sevens_env.hands.card_sets import card_bit
from sevens_env.hands.values import HIGH_CATEGORIES, LOW_CATEGORIES, NO_LOW, category_of
from sevens_env.rules.games import game_rules
from sevens_env.rules.records import engine_rules
from sevens_env.views.best_hands import rank_names
from tests.env.hands.figures import counts

pytestmark = pytest.mark.exhaustive


@numba.njit
def tally_every_hand(size, rules, highs, lows):
    cards = np.arange(size)
    while True:
        held = 0
        for card in cards:
            held |= card_bit(card)
        values = best_values(held, rules[0])
        highs[values[0]] += 1
        lows[values[1]] += 1

        place = size - 1
        while cards[place] == 52 - size + place:
            if place == 0:
                return
            place -= 1
        cards[place] += 1
        for later in range(place + 1, size):
            cards[later] = cards[later - 1] + 1


def census(game, size):
    """For high and for low, how many hands have each value."""
    tallies = np.zeros((2, NO_LOW + 1), np.int32)
    tally_every_hand(size, engine_rules(game_rules(game)), *tallies)
    return [{int(value): int(side[value]) for value in np.flatnonzero(side)} for side in tallies]


def grouped(tally, label):
    totals = Counter()
    for value, count in tally.items():
        totals[label(value)] += count
    return dict(totals)


def high_category(value):
    return HIGH_CATEGORIES[category_of(value)]


def passing_low(value):
    category, ranks = LOW_CATEGORIES[category_of(value)], rank_names(value)
    if category != "no_pair":
        return category
    if ranks == "6432A":
        return "no_pair 6432A"
    return f"no_pair {ranks[0]}-high" + (" other than 6432A" if ranks[0] == "6" else "")


def spit_high(value):
    is_royal = high_category(value) == "straight_flush" and rank_names(value) == "AKQJT"
    return "royal_flush" if is_royal else high_category(value)


def spit_low(places):
    return lambda value: "none" if value == NO_LOW else rank_names(value)[:places]


def test_all_seven_card_hands_in_passing():
    highs, lows = census("passing", 7)
    assert grouped(highs, high_category) == counts("frequencies.csv", "passing", "high")
    assert grouped(lows, passing_low) == counts("frequencies.csv", "passing", "low")


def test_all_seven_card_hands_in_makes_it():
    highs, _ = census("makes_it", 7)
    assert grouped(highs, high_category) == counts("frequencies.csv", "makes_it", "high")


def test_all_seven_card_hands_in_stud():
    highs, _ = census("stud", 7)
    assert grouped(highs, high_category) == counts("stud_frequencies.csv", "stud", "high")


def test_all_eight_card_hands_in_spit():
    highs, lows = census("spit", 8)
    assert grouped(highs, spit_high) == counts("spit_frequencies.csv", "spit", "high")
    assert grouped(lows, spit_low(2)) == counts("spit_frequencies.csv", "spit", "low_top_two")
    assert grouped(lows, spit_low(5)) == counts("spit_frequencies.csv", "spit", "low")
