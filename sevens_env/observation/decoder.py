"""From an observation's scaled values back to cards, counts and hand values."""

import numpy as np
from numpy.typing import NDArray

from sevens_env.cards import NUM_CARDS
from sevens_env.compiled.decorators import Record, compiled
from sevens_env.hands.card_sets import ACE, LOW_ACE, card_bit
from sevens_env.hands.low import KING_OR_UNDER, LowRule
from sevens_env.hands.values import HAND_SIZE
from sevens_env.observation import fields as f
from sevens_env.rules.structure import MAX_ROUNDS, BetSize

Row = NDArray[np.float32]
Mask = NDArray[np.int8]

_SIX_FOUR = sum(1 << rank for rank in (LOW_ACE, 2, 3, 4, 6))
_WHEEL = sum(1 << rank for rank in (LOW_ACE, 2, 3, 4, 5))


@compiled
def unscaled(value: float, scale: int) -> int:
    """A whole number from 0 to `scale`. It is safe to index with, whatever the value."""
    return int(min(value, 1.0) * scale + 0.5) if value > 0 else 0


@compiled
def marked_cards(plane: Row | Mask) -> int:
    """The card set that the first 52 values mark."""
    cards = 0
    for card in range(NUM_CARDS):
        cards |= card_bit(card) * (plane[card] != 0)
    return cards


@compiled
def round_of(row: Row) -> int:
    for round_ in range(MAX_ROUNDS):
        if row[f.ROUND + round_]:
            return round_
    return 0


@compiled
def clean_low(strength: Row, rules: Record) -> int:
    """The rank set of a hand's or a board's unpaired low, or 0."""
    best = _WHEEL if rules["low"] == LowRule.EIGHT_OR_BETTER else _SIX_FOUR
    return int(min(best / strength[f.LOW], KING_OR_UNDER) + 0.5) if strength[f.LOW] > 0 else 0


@compiled
def high_score(row: Row) -> int:
    """The observer's high hand as the engine values it."""
    score = unscaled(row[f.HAND_STRENGTH + f.CATEGORY], f.CATEGORY_SCALE)
    score = score << 4 | unscaled(row[f.HAND_STRENGTH + f.RANK], ACE)
    for place in range(HAND_SIZE - 1):
        score = score << 4 | unscaled(row[f.HIGH_KICKERS + place], ACE)
    return score


@compiled
def low_score(row: Row, rules: Record) -> int:
    """The observer's low hand, greater for a better one. No low is 0, and all spoilt lows are 1."""
    ranks = clean_low(row[f.HAND_STRENGTH :], rules)
    return KING_OR_UNDER - ranks + 2 if ranks else int(row[f.LOW_CATEGORY] < 1)


@compiled
def bets_to_come(row: Row, rules: Record) -> float:
    """One bet in each later round, counted in the game's largest bets."""
    chips = 0
    for street in range(round_of(row) + 1, rules["num_streets"]):
        is_small = rules["bet_sizes"][street] == BetSize.SMALL
        chips += rules["small_bet"] if is_small else rules["big_bet"]
    return float(chips / rules["big_bet"])
