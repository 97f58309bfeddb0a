"""Estimates the odds tables of `equity` from random deals, under the table's own rules.

The deals come from a fixed seed, so the same rules always give the same tables.
"""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sevens_agents.equity.kernels import classify_hands
from sevens_agents.equity.odds_tables import HIGH_BUCKETS, LOW_BUCKETS, ODDS_TABLES, made_low_bucket
from sevens_env import Action, Rules
from sevens_env.arrays import Ints, Records
from sevens_env.hands.card_sets import CARD_BITS
from sevens_env.rules.records import engine_rules
from sevens_env.rules.structure import Declaration

Reals = NDArray[np.floating[Any]]

_SEED = 987_987_987
_DEALS = 40_000
_BUILDING_STEPS = 20
_PIGGY_EQUITY = 0.75
"""A rival goes both ways with this chance of winning each."""
_FIRST_MADE_LOW = made_low_bucket(5, 0)


@functools.lru_cache(maxsize=8)
def odds_tables_for(rules: Rules, per_card_passed: float) -> Records:
    """The tables for these rules, as an array of one `ODDS_TABLES` record."""
    records = np.zeros(1, ODDS_TABLES)
    odds = records[0]
    rounds, kinds = _deal(rules)
    high, low, by_deal = *rounds[-1].T, odds["log_percentile_by_deal"]

    # What is worth building depends on what others build. Averaged steps converge.
    weights, power = np.ones(_DEALS), per_card_passed * sum(cards for cards, _ in rules.passes)
    contest_chances = np.full((2, _DEALS), 0.5 if rules.passes else 1.0)
    for step in range(_BUILDING_STEPS if rules.passes else 1):
        high_equity, low_equity = _equities(high, low, contest_chances / _DEALS, rules)
        equity = _combined(high_equity, low_equity, rules)
        for kind in np.unique(kinds) if rules.passes else ():
            alike = np.flatnonzero(kinds == kind)
            by_deal[kind] = _log_percentiles(equity, high[alike], low[alike], np.ones(len(alike)))
            likelihood = np.exp(power * by_deal[kind][high[alike], low[alike]].astype(float))
            weights[alike] = likelihood / likelihood.mean()
        goes_low = high_equity[high] < low_equity[low]
        contest_chances += (weights * [~goes_low, goes_low] - contest_chances) * 2 / (step + 3)

    odds["high_equity"], odds["low_equity"] = high_equity, low_equity
    odds["declaration"] = _declarations(high_equity, low_equity)
    for round_, buckets in enumerate(rounds):
        highs, lows, potential = *buckets.T, equity
        if buckets is not rounds[-1]:
            high_potential = _potential(highs, high_equity[high], HIGH_BUCKETS)
            low_potential = _potential(lows, low_equity[low], LOW_BUCKETS)
            potential = _combined(high_potential, low_potential, rules)
        odds["log_percentile"][round_] = _log_percentiles(potential, highs, lows, weights)
    return records


def _deal(rules: Rules) -> tuple[list[Ints], Ints]:
    """Random hands: the two buckets of each in every round, and the kind of deal that it is."""
    record = engine_rules(rules)
    decks = np.random.default_rng(_SEED).permuted(
        np.tile(CARD_BITS[rules.deck_cards], (_DEALS, 1)), axis=1
    )
    dealt = decks[:, : rules.hand_size]
    first_size = min(rules.hole_cards + 1, rules.hand_size)
    rounds, kinds = [], np.empty(_DEALS, np.int64)
    for size in range(first_size, rules.hand_size + 1):
        rounds.append(np.empty((_DEALS, 2), np.int64))
        classify_hands(dealt[:, :size].sum(axis=1), record, rounds[-1], kinds)
    rounds += rounds[-1:] * (len(rules.streets) - len(rounds))
    return rounds, kinds


def _equities(high: Ints, low: Ints, contest_chances: Reals, rules: Rules) -> tuple[Reals, Reals]:
    """Each bucket's chance of winning its side, given each hand's chance of contesting it."""
    highs = np.bincount(high, contest_chances[0], HIGH_BUCKETS)
    lows = np.bincount(low, contest_chances[1], LOW_BUCKETS)[_FIRST_MADE_LOW:]
    rivals = rules.num_players - 1
    low_equity = np.zeros(LOW_BUCKETS)
    if lows.any():
        low_equity[_FIRST_MADE_LOW:] = (1 - lows.cumsum() + lows / 2) ** rivals
    return (1 - highs.sum() + highs.cumsum() - highs / 2) ** rivals, low_equity


def _combined(high: Reals, low: Reals, rules: Rules) -> Reals:
    """What each pair of buckets is worth. One who must declare mostly plays for one side."""
    if rules.declaration == Declaration.CARDS_SPEAK:
        return np.add.outer(high, low)
    return np.asarray(np.maximum.outer(high, low) + np.multiply.outer(high, low) / 2)


def _declarations(high_equity: Reals, low_equity: Reals) -> Ints:
    one_way = np.where(np.less.outer(high_equity, low_equity), Action.LOW, Action.HIGH)
    return np.where(np.minimum.outer(high_equity, low_equity) > _PIGGY_EQUITY, Action.BOTH, one_way)


def _potential(buckets: Ints, equities: Reals, size: int) -> Reals:
    """The mean final equity of the hands in each bucket."""
    hands, totals = (np.bincount(buckets, None, size), np.bincount(buckets, equities, size))
    seen = np.flatnonzero(hands)
    return np.asarray(np.interp(np.arange(size), seen, totals[seen] / hands[seen]))


def _log_percentiles(equity: Reals, high: Ints, low: Ints, weights: Reals) -> Reals:
    """The log of each pair of buckets' percentile among these hands. Ties count as half."""
    levels, level_of = np.unique(equity, return_inverse=True)
    level_of = level_of.reshape(equity.shape)
    chances = np.bincount(level_of[high, low], weights, len(levels)) / weights.sum()
    return np.asarray(np.log(np.maximum(chances.cumsum() - chances / 2, 1 / _DEALS))[level_of])
