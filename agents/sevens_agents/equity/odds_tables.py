"""The layout of the odds tables of `equity`, and how hands are looked up in them.

The tables hold win rates and percentiles by hand type, estimated by `calibration.py`. A hand has a
high *bucket* and a low one, which it shares with similar hands.
"""

import numpy as np

from sevens_env.compiled.bitsets import count
from sevens_env.compiled.decorators import Record, compiled
from sevens_env.hands.card_sets import ACE, EVERY_SUIT, aces_low, longest_suit, ranks_in
from sevens_env.hands.low import EIGHT_OR_UNDER
from sevens_env.hands.values import HAND_SIZE, HIGH_CATEGORIES, NO_PAIR, category_of, rank_at
from sevens_env.rules.structure import MAX_ROUNDS

_MOST_WILDS, _MOST_ACES = 3, 2
_KINDS_OF_DEAL = (_MOST_WILDS + 1) * (_MOST_ACES + 1)
_RANKS, _DETAILS = 16, _MOST_WILDS + 1
_LOW_DRAWS = HAND_SIZE + 1
HIGH_BUCKETS = len(HIGH_CATEGORIES) * _RANKS * _DETAILS
LOW_BUCKETS = _LOW_DRAWS + 18
_BUCKETS = (HIGH_BUCKETS, LOW_BUCKETS)

ODDS_TABLES = np.dtype(
    [
        # A finished hand's chance of winning each side at a full table.
        ("high_equity", np.float32, HIGH_BUCKETS),
        ("low_equity", np.float32, LOW_BUCKETS),
        # The action that a finished hand would declare.
        ("declaration", np.int8, _BUCKETS),
        # The log of a hand's percentile: in each round, and among deals of each kind.
        ("log_percentile", np.float32, (MAX_ROUNDS, *_BUCKETS)),
        ("log_percentile_by_deal", np.float32, (_KINDS_OF_DEAL, *_BUCKETS)),
    ],
    align=True,
)


@compiled
def kind_of_deal(cards: int, rules: Record) -> int:
    """A hand's class by its wilds and aces. Few pass those, so it ends much as it was dealt."""
    wilds = min(count(cards & rules["wild_cards"]), _MOST_WILDS)
    aces = min(count(cards & ~rules["wild_cards"] & EVERY_SUIT << ACE), _MOST_ACES)
    return wilds * (_MOST_ACES + 1) + aces


@compiled
def made_high_bucket(category: int, rank: int) -> int:
    return (category * _RANKS + rank) * _DETAILS


@compiled
def made_low_bucket(top: int, second: int) -> int:
    """Lows run five-four, six-four, six-five, a smooth seven, seven-six..."""
    return _LOW_DRAWS + 2 * (top - HAND_SIZE) + (second == top - 1)


@compiled
def buckets_of(cards: int, high: int, low: int, wilds: int, rules: Record) -> tuple[int, int]:
    """The buckets of a hand with these values. With cards to come, they include its draws."""
    high_bucket = made_high_bucket(category_of(high), rank_at(high, 0))
    if count(cards) < rules["hand_size"]:
        draw = wilds if rules["wild_cards"] else max(longest_suit(cards) - 2, 0)
        high_bucket += min(draw, _MOST_WILDS)
    if category_of(low) == NO_PAIR:
        lift = max(HAND_SIZE - rules["hand_size"], 0)  # A short hand's best low is under a five.
        top = min(rank_at(low, 0) + lift, ACE - 1)
        return high_bucket, made_low_bucket(top, rank_at(low, 1) + lift)
    low_ranks = ranks_in(aces_low(cards & ~rules["wild_cards"])) & EIGHT_OR_UNDER
    return high_bucket, min(count(low_ranks) + wilds, HAND_SIZE)
