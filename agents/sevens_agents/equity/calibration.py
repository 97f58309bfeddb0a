"""Writing the almanac from random deals, so that it fits whatever wilds and passes a house plays.

The deals come from a fixed seed: the same rules always give the same almanac.
"""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sevens_agents.equity.kernels import look_up_hands
from sevens_agents.equity.odds_tables import ALMANAC, HIGH_PAGES, LOW_PAGES, made_low_page
from sevens_env import Action, Rules
from sevens_env.cards import NUM_CARDS
from sevens_env.hands.card_sets import card_bit
from sevens_env.rules.records import engine_rules
from sevens_env.rules.structure import Declaration
from sevens_env.runtime.kernels import Ints, Records

Reals = NDArray[np.floating[Any]]

_SEED = 987_987_987
_DEALS = 40_000
_BUILDING_STEPS = 20
_PIGGY_WORTH = 0.75
"""A rival goes both ways with this chance of winning each."""
_FIRST_MADE_LOW = made_low_page(5, 0)


@functools.lru_cache(maxsize=8)
def almanac_for(rules: Rules, per_card_passed: float) -> Records:
    """The almanac for these rules, as an array of one `ALMANAC` record."""
    almanacs = np.zeros(1, ALMANAC)
    almanac = almanacs[0]
    rounds, kinds = _deal(rules)
    high, low = rounds[-1].T

    # What is worth building depends on what others build. Averaging the steps makes them settle.
    weights, power = np.ones(_DEALS), per_card_passed * sum(cards for cards, _ in rules.passes)
    claims = np.full((2, _DEALS), 0.5 if rules.passes else 1.0)
    for step in range(_BUILDING_STEPS if rules.passes else 1):
        high_worth, low_worth = _worths(high, low, claims / _DEALS, rules)
        worth = _together(high_worth, low_worth, rules)
        for kind in np.unique(kinds) if rules.passes else ():
            alike = np.flatnonzero(kinds == kind)
            almanac["build"][kind] = _standing(worth, high[alike], low[alike], np.ones(len(alike)))
            odds = np.exp(power * almanac["build"][kind][high[alike], low[alike]].astype(float))
            weights[alike] = odds / odds.mean()
        goes_low = high_worth[high] < low_worth[low]
        claims += (weights * [~goes_low, goes_low] - claims) * 2 / (step + 3)

    almanac["high_worth"], almanac["low_worth"] = high_worth, low_worth
    almanac["way"] = _ways(high_worth, low_worth)
    for round_, pages in enumerate(rounds):
        if pages is not rounds[-1]:
            high_promise = _promise(pages[:, 0], high_worth[high], HIGH_PAGES)
            promise = _together(
                high_promise, _promise(pages[:, 1], low_worth[low], LOW_PAGES), rules
            )
        else:
            promise = worth
        almanac["standing"][round_] = _standing(promise, pages[:, 0], pages[:, 1], weights)
    return almanacs


def _deal(rules: Rules) -> tuple[list[Ints], Ints]:
    """Random hands: the two pages of each in every round, and the kind of deal that it is."""
    record = engine_rules(rules)
    deck = np.array([card_bit(card) for card in range(NUM_CARDS)])
    decks = np.random.default_rng(_SEED).permuted(np.tile(deck, (_DEALS, 1)), axis=1)
    dealt = decks[:, : rules.hand_size]
    first_size = min(rules.hole_cards + 1, rules.hand_size)
    rounds, kinds = [], np.empty(_DEALS, np.int64)
    for size in range(first_size, rules.hand_size + 1):
        rounds.append(np.empty((_DEALS, 2), np.int64))
        look_up_hands(dealt[:, :size].sum(axis=1), record, rounds[-1], kinds)
    rounds += rounds[-1:] * (len(rules.streets) - len(rounds))
    return rounds, kinds


def _worths(high: Ints, low: Ints, claims: Reals, rules: Rules) -> tuple[Reals, Reals]:
    """Each page's chance of winning its side, given each hand's chance of contesting it."""
    highs = np.bincount(high, claims[0], HIGH_PAGES)
    lows = np.bincount(low, claims[1], LOW_PAGES)[_FIRST_MADE_LOW:]
    rivals = rules.num_players - 1
    low_worth = np.zeros(LOW_PAGES)
    if lows.any():
        low_worth[_FIRST_MADE_LOW:] = (1 - lows.cumsum() + lows / 2) ** rivals
    return (1 - highs.sum() + highs.cumsum() - highs / 2) ** rivals, low_worth


def _together(high: Reals, low: Reals, rules: Rules) -> Reals:
    """What each pair of pages is worth. One who must declare mostly plays for one side."""
    if rules.declaration == Declaration.CARDS_SPEAK:
        return np.add.outer(high, low)
    return np.asarray(np.maximum.outer(high, low) + np.multiply.outer(high, low) / 2)


def _ways(high_worth: Reals, low_worth: Reals) -> Ints:
    ways = np.where(np.less.outer(high_worth, low_worth), Action.LOW, Action.HIGH)
    return np.where(np.minimum.outer(high_worth, low_worth) > _PIGGY_WORTH, Action.BOTH, ways)


def _promise(pages: Ints, worths: Reals, num_pages: int) -> Reals:
    """The mean worth that the hands on each page end with."""
    hands, totals = np.bincount(pages, None, num_pages), np.bincount(pages, worths, num_pages)
    seen = np.flatnonzero(hands)
    return np.asarray(np.interp(np.arange(num_pages), seen, totals[seen] / hands[seen]))


def _standing(worth: Reals, high: Ints, low: Ints, weights: Reals) -> Reals:
    """The log of each pair of pages' percentile among these hands. Equals count as half."""
    levels, level_of = np.unique(worth, return_inverse=True)
    level_of = level_of.reshape(worth.shape)
    chances = np.bincount(level_of[high, low], weights, len(levels)) / weights.sum()
    return np.asarray(np.log(np.maximum(chances.cumsum() - chances / 2, 1 / _DEALS))[level_of])
