"""The layout of the odds tables, and how hands and boards are looked up in them.

The tables hold how each type of hand and board turns out, estimated by `calibration.py`. On each
side, high and low, a finished hand has a strength *level* (a quantile bin, greater for a better
hand), and an unfinished hand or a board has a *bucket*, which it shares with similar ones.
"""

import math

import numpy as np

from sevens_env.cards import NUM_CARDS
from sevens_env.compiled.bitsets import count, has, highest
from sevens_env.compiled.decorators import Record, compiled
from sevens_env.hands.card_sets import ACE, aces_low, longest_suit, ranks_in
from sevens_env.hands.low import EIGHT_OR_UNDER, KING_OR_UNDER
from sevens_env.hands.values import HAND_SIZE, HIGH_CATEGORIES
from sevens_env.hands.wilds import combinable
from sevens_env.observation import fields as f
from sevens_env.observation.decoder import Row, unpaired_low_ranks, unscaled
from sevens_env.rules.structure import MAX_PASSED, MAX_ROUNDS

HIGH_SIDE, LOW_SIDE = SIDES = (0, 1)

LEVELS = 64
NOT_CONTESTED, LOWEST_LEVEL = 0, 1
"""The levels of a hand that does not play for a side, and of the worst that does."""

# A bucket's number is made of the round and four features, the most informative first.
_KINDS, _WILDS, _RANKS, _DETAILS = len(HIGH_CATEGORIES), 4, ACE + 1, 4
BUCKET_SHAPE = (MAX_ROUNDS, _KINDS, _WILDS, _RANKS, _DETAILS)
BUCKETS = math.prod(BUCKET_SHAPE)

QUANTILE_WEIGHTS = np.array([0.25, 0.2, 0.17, 0.13, 0.1, 0.07, 0.05, 0.03])
"""The ranges that a hand's final level is summarised in: worst first, and finest at the top."""

ODDS_TABLES = np.dtype(
    [
        # The least score of each level above `NOT_CONTESTED`.
        ("thresholds", np.int32, (len(SIDES), LEVELS - 1)),
        # By a board's bucket: the chance that its owner contests the side at this level or more.
        ("reach_chances", np.float32, (len(SIDES), BUCKETS, LEVELS + 1)),
        # By a board's high bucket: the chance that its owner declares both ways.
        ("piggy_chances", np.float32, BUCKETS),
        # By a hand's bucket: the level that it ends with in each quantile range.
        ("final_levels", np.int8, (len(SIDES), BUCKETS, len(QUANTILE_WEIGHTS))),
        # By a received card's place and code: the log odds that it adds for a low sender.
        ("pass_log_odds", np.float32, (MAX_PASSED, NUM_CARDS + 1)),
    ],
    align=True,
)


@compiled
def low_score(row: Row, rules: Record) -> int:
    """The observer's low, greater for a better one: 0 for none, and 1 for any spoilt low."""
    ranks = unpaired_low_ranks(row[f.HAND_STRENGTH :], rules)
    return KING_OR_UNDER - ranks + 2 if ranks else int(row[f.LOW_CATEGORY] < 1)


@compiled
def level_of(score: int, side: int, odds: Record) -> int:
    level = 0
    for step in range(LEVELS - 1):
        level += score >= odds["thresholds"][side, step]
    return level


@compiled
def board_buckets(board: Row, round_: int, rules: Record) -> tuple[int, int]:
    """A board's high and low buckets. Each records how much the board leans the other way."""
    off_low = round_ + 1 - unscaled(board[f.LOW_DRAW], HAND_SIZE)
    made_high = (unscaled(board[f.CATEGORY], f.CATEGORY_SCALE) + 1) // 3
    return _buckets(board, round_, unpaired_low_ranks(board, rules), off_low, made_high)


@compiled
def hand_buckets(hand: Row, cards: int, round_: int, rules: Record) -> tuple[int, int]:
    """A hand's high and low buckets. Each records what the hand is drawing to."""
    naturals = cards & ~rules["wild_cards"]
    if rules["groups"]:
        grouped = unscaled(hand[f.WILDS], f.WILDS_SCALE) - count(cards ^ naturals)
        draw = count(combinable(naturals, rules)) - grouped
    else:
        draw = _straight_or_flush_draw(naturals, count(cards ^ naturals))
    low_ranks = unpaired_low_ranks(hand, rules) or ranks_in(aces_low(naturals)) & EIGHT_OR_UNDER
    return _buckets(hand, round_, low_ranks, draw, draw)


@compiled
def _buckets(
    strength: Row, round_: int, low_ranks: int, high_detail: int, low_detail: int
) -> tuple[int, int]:
    wilds = min(unscaled(strength[f.WILDS], f.WILDS_SCALE), _WILDS - 1)
    category, rank = unscaled(strength[f.CATEGORY], f.CATEGORY_SCALE), strength[f.RANK]
    # Lows run five-four, six-four, six-five, a smooth seven, seven-six...
    top = max(highest(low_ranks), HAND_SIZE)
    low_rank = min(2 * (top - HAND_SIZE) + has(low_ranks, top - 1), _RANKS - 1)
    return (
        _bucket(round_, category, wilds, unscaled(rank, ACE), high_detail),
        _bucket(round_, unscaled(strength[f.LOW_DRAW], HAND_SIZE), wilds, low_rank, low_detail),
    )


@compiled
def _bucket(round_: int, kind: int, wilds: int, rank: int, detail: int) -> int:
    detail = min(max(detail, 0), _DETAILS - 1)
    return (((round_ * _KINDS + kind) * _WILDS + wilds) * _RANKS + rank) * _DETAILS + detail


@compiled
def _straight_or_flush_draw(naturals: int, wilds: int) -> int:
    """3 for four to a flush, 2 for four in a row, 1 for three to a flush, else 0."""
    suited = longest_suit(naturals) + wilds
    ranks = ranks_in(naturals)
    if suited >= 4:
        return 3
    if ranks & ranks >> 1 & ranks >> 2 & ranks >> 3:
        return 2
    return int(suited == 3)
