"""The book: how hands and boards of each kind turn out. `practice.py` writes it.

A finished hand has a grade on each side, greater for a better one. An unfinished hand or a board
has a page on each side, shared with those that look like it.
"""

import math

import numpy as np

from sevens_env.cards import NUM_CARDS
from sevens_env.compiled.bitsets import count, has, highest
from sevens_env.compiled.decorators import Record, compiled
from sevens_env.hands.card_sets import ACE, aces_low, ranks_in, suit_ranks
from sevens_env.hands.low import EIGHT_OR_UNDER
from sevens_env.hands.values import HAND_SIZE, HIGH_CATEGORIES
from sevens_env.hands.wilds import combinable
from sevens_env.observation import fields as f
from sevens_env.observation.decoder import Row, clean_low, unscaled
from sevens_env.rules.structure import MAX_PASSED, MAX_ROUNDS

HIGH_SIDE, LOW_SIDE = SIDES = (0, 1)

GRADES = 64
NO_CLAIM, WORST_CLAIM = 0, 1
"""The grades of a hand that does not play for a side, and of the worst that does."""

# A page's number is made of the round and four features, the most telling first.
_KINDS, _WILDS, _RANKS, _DETAILS = len(HIGH_CATEGORIES), 4, ACE + 1, 4
PAGE_SHAPE = (MAX_ROUNDS, _KINDS, _WILDS, _RANKS, _DETAILS)
PAGES = math.prod(PAGE_SHAPE)

OUTCOME_CHANCES = np.array([0.25, 0.2, 0.17, 0.13, 0.1, 0.07, 0.05, 0.03])
"""A hand's future is cut into slices, worst first, and finest where pots are won."""

BOOK = np.dtype(
    [
        # The least score of each grade above `NO_CLAIM`.
        ("thresholds", np.int32, (len(SIDES), GRADES - 1)),
        # By a board's page: the chance that its owner plays for the side with this grade or more.
        ("threats", np.float32, (len(SIDES), PAGES, GRADES + 1)),
        # By a board's high page: the chance that its owner declares both ways.
        ("piggies", np.float32, PAGES),
        # By a hand's page: the grade that it ends with in each slice of its future.
        ("outcomes", np.int8, (len(SIDES), PAGES, len(OUTCOME_CHANCES))),
        # By a received card's place and code: what it adds to the log odds that its sender is low.
        ("tells", np.float32, (MAX_PASSED, NUM_CARDS + 1)),
    ],
    align=True,
)


@compiled
def grade_of(score: int, side: int, book: Record) -> int:
    grade = 0
    for step in range(GRADES - 1):
        grade += score >= book["thresholds"][side, step]
    return grade


@compiled
def board_pages(board: Row, round_: int, rules: Record) -> tuple[int, int]:
    """A board's high and low pages. Each notes how much the board leans the other way."""
    off_low = round_ + 1 - unscaled(board[f.LOW_DRAW], HAND_SIZE)
    made_high = (unscaled(board[f.CATEGORY], f.CATEGORY_SCALE) + 1) // 3
    return _pages(board, round_, clean_low(board, rules), off_low, made_high)


@compiled
def hand_pages(hand: Row, cards: int, round_: int, rules: Record) -> tuple[int, int]:
    """A hand's high and low pages. Each notes what the hand is drawing to."""
    naturals = cards & ~rules["wild_cards"]
    if rules["groups"]:
        grouped = unscaled(hand[f.WILDS], f.WILDS_SCALE) - count(cards ^ naturals)
        draw = count(combinable(naturals, rules)) - grouped
    else:
        draw = _straight_or_flush_draw(naturals, count(cards ^ naturals))
    low_ranks = clean_low(hand, rules) or ranks_in(aces_low(naturals)) & EIGHT_OR_UNDER
    return _pages(hand, round_, low_ranks, draw, draw)


@compiled
def _pages(
    strength: Row, round_: int, low_ranks: int, high_detail: int, low_detail: int
) -> tuple[int, int]:
    wilds = min(unscaled(strength[f.WILDS], f.WILDS_SCALE), _WILDS - 1)
    category, rank = unscaled(strength[f.CATEGORY], f.CATEGORY_SCALE), strength[f.RANK]
    # Lows run five-four, six-four, six-five, a smooth seven, seven-six...
    top = max(highest(low_ranks), HAND_SIZE)
    roughness = min(2 * (top - HAND_SIZE) + has(low_ranks, top - 1), _RANKS - 1)
    return (
        _page(round_, category, wilds, unscaled(rank, ACE), high_detail),
        _page(round_, unscaled(strength[f.LOW_DRAW], HAND_SIZE), wilds, roughness, low_detail),
    )


@compiled
def _page(round_: int, kind: int, wilds: int, rank: int, detail: int) -> int:
    detail = min(max(detail, 0), _DETAILS - 1)
    return (((round_ * _KINDS + kind) * _WILDS + wilds) * _RANKS + rank) * _DETAILS + detail


@compiled
def _straight_or_flush_draw(naturals: int, wilds: int) -> int:
    """3 for four to a flush, 2 for four in a row, 1 for three to a flush, else 0."""
    suited = 0
    for suit in range(4):
        suited = max(suited, count(suit_ranks(naturals, suit)) + wilds)
    ranks = ranks_in(naturals)
    if suited >= 4:
        return 3
    if ranks & ranks >> 1 & ranks >> 2 & ranks >> 3:
        return 2
    return int(suited == 3)
