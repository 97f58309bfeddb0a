"""Estimates the odds tables from simulated hands, under the table's own passes and wild ranks.

The deals come from a fixed seed, so the same rules always give the same tables.
"""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sevens_agents.archetypes import odds_tables as t
from sevens_agents.archetypes.kernels import classify_hands, play_styles
from sevens_agents.archetypes.opponent_model import RIVAL
from sevens_agents.archetypes.styles import ARCHETYPES, STYLES, style_records
from sevens_env import Action, BatchEnv, Rules, game_rules
from sevens_env.arrays import Ints, Records
from sevens_env.cards import NUM_CARDS
from sevens_env.rules.records import engine_rules
from sevens_env.rules.structure import MAX_PASSED, MAX_SEATS, Declaration

Chances = NDArray[np.floating[Any]]

_SEED = 789_789_789
_TABLES = 512
_DEALS_WITH_PASSES, _DEALS_WITHOUT = 6, 20
_PRIOR_HANDS = 4
"""Smoothing: each bucket's counts get this many pseudo-counts from its parent group."""
_PIGGY_BEATEN_BY = 0.07
"""A simulated hand goes both ways if under this share of all hands beat it on each side."""


def odds_tables_for(rules: Rules) -> Records:
    """The tables for these rules, as an array of one record. Stakes do not change them."""
    names = ["wild_ranks"]
    if "passes" in rules.option_names:
        names += ["passes", "composites", "num_players", "reveal_rounds", "deck", "hand_size"]
    return _calibrate(game_rules(rules.game, **{name: getattr(rules, name) for name in names}))


@functools.lru_cache(maxsize=8)
def _calibrate(rules: Rules) -> Records:
    records = np.zeros(1, t.ODDS_TABLES)
    odds = records[0]
    classes, received = _simulate(rules, records)
    board_buckets, hand_buckets, scores = np.moveaxis(classes, -1, 0)
    scores = scores[:, :, -1]
    contested = _contested_sides(scores, rules)
    for side in t.SIDES:
        odds["thresholds"][side] = _thresholds(scores[..., side])
        levels = np.searchsorted(odds["thresholds"][side], scores[..., side], side="right")
        chances = _chances(board_buckets[..., side], levels * contested[..., side], t.LEVELS)
        odds["reach_chances"][side, :, : t.LEVELS] = chances[:, ::-1].cumsum(axis=1)[:, ::-1]
        odds["final_levels"][side] = _final_levels(hand_buckets[..., side], levels)
    goes_both_ways = contested[..., t.HIGH_SIDE] & contested[..., t.LOW_SIDE]
    odds["piggy_chances"] = _chances(board_buckets[..., t.HIGH_SIDE], goes_both_ways, 2)[:, 1]
    odds["pass_log_odds"] = _pass_log_odds(received, contested, rules)
    return records


def _simulate(rules: Rules, blank_odds: Records) -> tuple[Ints, Ints]:
    """Play hands that the archetypes build and nobody folds, so all tables keep in step.

    Returns the output of `classify_hands` by hand, seat and round, and the received card codes.
    """
    batch, rng = BatchEnv(rules, _TABLES, seed=_SEED), np.random.default_rng(_SEED)
    record, styles = engine_rules(rules), style_records(STYLES[name] for name in ARCHETYPES)
    deals = _DEALS_WITH_PASSES if batch.layout.has_picks else _DEALS_WITHOUT
    seats, rounds, tables = rules.num_players, len(rules.streets), np.arange(_TABLES)
    classes = np.zeros((deals, _TABLES, seats, rounds, len(t.SIDES), 3), np.int64)
    received = np.zeros((deals, _TABLES, seats, MAX_PASSED), np.int64)
    current, actions = (np.zeros((_TABLES, len(t.SIDES), 3), np.int64), np.zeros(_TABLES, np.int64))
    uniform, scratch = np.zeros(_TABLES, np.float32), np.zeros(MAX_SEATS, RIVAL)
    for deal in range(deals):
        step = batch.reset()
        seating = rng.integers(len(styles), size=(_TABLES, seats))
        while not step.action_mask[0, Action.CALL]:
            acting = styles.take(seating[tables, step.seat])
            play_styles(*step[:2], uniform, record, acting, blank_odds, scratch, actions)
            step = batch.step(actions)
        for turn in range(rounds * seats):
            classify_hands(step.observation, record, current)
            classes[deal, tables, step.seat, turn // seats] = current
            if rules.passes and turn < seats:
                codes = batch.layout.split(step.observation)["received"]
                received[deal, tables, step.seat] = np.rint(codes * NUM_CARDS)
            step = batch.step(np.full(_TABLES, Action.CALL))
    return np.concatenate(classes), np.concatenate(received)


def _contested_sides(scores: Ints, rules: Rules) -> NDArray[np.bool_]:
    """The sides that each hand plays for: if it must declare, that of its best percentile."""
    if rules.declaration == Declaration.CARDS_SPEAK:
        return scores > 0
    percentile, beaten_by = np.zeros((2, *scores.shape))
    for side in t.SIDES:
        _, which, counts = np.unique(scores[..., side], return_inverse=True, return_counts=True)
        which = which.reshape(scores.shape[:-1])  # NumPy 1 flattens it.
        percentile[..., side] = ((counts.cumsum() - counts / 2) / counts.sum())[which]
        beaten_by[..., side] = (1 - counts.cumsum() / counts.sum())[which]
    percentile[scores == 0] = 0
    is_better = percentile == percentile.max(axis=-1, keepdims=True)
    return np.asarray(is_better | (beaten_by.max(axis=-1, keepdims=True) < _PIGGY_BEATEN_BY))


def _thresholds(scores: Ints) -> Ints:
    """Level boundaries, finest at the top. A common score is a level alone, so that ties show."""
    shares = 1 - np.linspace(1, 0, t.LEVELS // 2, endpoint=False)[1:] ** 1.5
    quantiles = np.quantile(np.maximum(scores, 1), shares, method="lower")
    return np.sort(np.concatenate([[1], quantiles, quantiles + 1]))


def _chances(buckets: Ints, results: NDArray[Any], num_results: int) -> Chances:
    """For each bucket, the chance of each result. Rare buckets back off to coarser groups."""
    cells = buckets * num_results + results[..., np.newaxis]
    counts = np.bincount(cells.ravel(), minlength=t.BUCKETS * num_results).astype(np.float32)
    groups = [counts.reshape(*t.BUCKET_SHAPE, num_results)]
    while groups[-1].ndim > 1:
        groups.append(groups[-1].sum(axis=-2))
    chances = groups.pop()
    chances /= chances.sum()
    for group in reversed(groups):
        chances = group + _PRIOR_HANDS * chances[..., np.newaxis, :]
        chances /= chances.sum(axis=-1, keepdims=True)
    return chances.reshape(t.BUCKETS, num_results)


def _final_levels(buckets: Ints, levels: Ints) -> Ints:
    """For each bucket, the final level at the middle of each quantile range."""
    middles = t.QUANTILE_WEIGHTS.cumsum() - t.QUANTILE_WEIGHTS / 2
    at_most = _chances(buckets, levels, t.LEVELS).cumsum(axis=1)
    return np.stack([(at_most > float(middle)).argmax(axis=1) for middle in middles], axis=1)


def _pass_log_odds(received: Ints, contested: NDArray[np.bool_], rules: Rules) -> Chances:
    """For each received card: the log likelihood ratio of a low sender to a high one."""
    pass_log_odds = np.zeros((MAX_PASSED, NUM_CARDS + 1))
    distances = [seats for cards, seats in rules.passes for _ in range(cards)]
    for place, distance in enumerate(distances):
        ranks, senders = (received[..., place] - 1) // 4, np.roll(contested, distance, axis=1)
        high, low = (
            np.bincount(ranks[senders[..., side]], minlength=NUM_CARDS // 4) + _PRIOR_HANDS
            for side in t.SIDES
        )
        pass_log_odds[place, 1:] = np.log(low / low.sum() * high.sum() / high).repeat(4)
    return pass_log_odds
