"""Reads one raw observation back into cards, counts and hand values, inside compiled code.

A `row` is a whole observation, and a `seat` is its slice from `seat_start` on. Cards are
returned as the bit sets of `hands.card_sets`. No value leads to an index out of range.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sevens_env.cards import NUM_CARDS
from sevens_env.compiled.bitsets import count
from sevens_env.compiled.decorators import Record, compiled, inlined
from sevens_env.engine.state import ALL_WAGERS, Phase
from sevens_env.hands.best import best_values_with
from sevens_env.hands.card_sets import ACE, LOW_ACE, card_bit
from sevens_env.hands.low import KING_OR_UNDER, LowRule
from sevens_env.hands.values import HAND_SIZE
from sevens_env.observation import fields as f
from sevens_env.rules.structure import CARDS_PER_SEAT, MAX_PASSED, MAX_ROUNDS, BetSize, Street

Row = NDArray[np.float32]
Mask = NDArray[np.int8]
Values = tuple[int, int, int]
"""The best high, the best low, and the most wilds."""

_CODED_CARDS = np.array([0, *map(card_bit, range(NUM_CARDS))])
_SIX_FOUR = sum(1 << rank for rank in (LOW_ACE, 2, 3, 4, 6))
_WHEEL = sum(1 << rank for rank in (LOW_ACE, 2, 3, 4, 5))


class Facts(NamedTuple):
    """Where the observer knows the cards to be, and how far the hand has got."""

    hand: int
    """All its cards, with any shared card."""
    picked: int
    """Those that it has picked so far in this pass or ordering."""
    kept: int
    """Its hand, less the cards that it is passing."""
    up: int
    """Its own face-up cards. With `shared`, they make its board."""
    shared: int
    rivals_show: int
    sent: int
    round: int
    is_passing: bool
    is_ordering: bool


@compiled
def facts_of(row: Row, rules: Record) -> Facts:
    hand, round_ = plane_cards(row[f.HAND :]), round_of(row)
    picked = up = rivals_show = sent = 0
    is_passing = rules["num_reveals"] > 0 and row[f.PHASE + Phase.PASSING.value] != 0
    is_ordering = rules["num_reveals"] > 0 and row[f.PHASE + Phase.ORDERING.value] != 0
    if rules["num_reveals"]:
        sent = coded_cards(row[picks_start(row) + f.SENT :], MAX_PASSED)
    if is_passing or is_ordering:
        picked = plane_cards(row[picks_start(row) + f.PICKED :]) & hand
    else:
        up = own_up_cards(row, round_, rules)
        for seats_left in range(1, rules["num_players"]):
            rivals_show |= cards_of(row[seat_start(seats_left) :])
    kept, shared = hand & ~picked if is_passing else hand, coded_cards(row[f.SHARED :])
    return Facts(hand, picked, kept, up, shared, rivals_show, sent, round_, is_passing, is_ordering)


@inlined
def unscaled(value: float, scale: int) -> int:
    """The whole number, from 0 to `scale`, that was divided by `scale` to give `value`."""
    return int(min(value if value > 0 else 0.0, 1.0) * scale + 0.5)


@compiled
def seat_start(seats_left: int) -> int:
    """Where the block starts for the seat that is so many places to the observer's left."""
    return f.COMMON_SIZE + seats_left * f.SEAT_SIZE


@compiled
def picks_start(row: Row) -> int:
    """Where the block about passing and ordering starts, in a game that has those phases."""
    return len(row) - f.PICKS_SIZE


@compiled
def plane_cards(plane: Row | Mask) -> int:
    """The cards whose flags are set, among the first 52 values of a card plane or a mask."""
    cards = 0
    for card in range(NUM_CARDS):
        cards |= (plane[card] != 0) * card_bit(card)
    return cards


@inlined
def coded_cards(codes: Row, how_many: int = 1) -> int:
    """The cards that the first `how_many` card codes stand for. A code of 0 is no card."""
    cards = 0
    for place in range(how_many):
        cards |= _CODED_CARDS[unscaled(codes[place], NUM_CARDS)]
    return cards


@inlined
def cards_of(seat: Row) -> int:
    """A seat's visible cards: all of the observer's, and the face-up cards of a rival."""
    return coded_cards(seat[f.CARDS :], CARDS_PER_SEAT)


@compiled
def own_up_cards(row: Row, round_: int, rules: Record) -> int:
    """The observer's face-up cards in a betting round, which may be one to come."""
    cards, place = 0, 0 if rules["num_reveals"] else rules["hole_cards"]
    for street in rules["streets"][: min(round_ + 1, rules["num_streets"])]:
        if street == Street.UP or street == Street.REVEAL:
            cards |= coded_cards(row[f.COMMON_SIZE + f.CARDS + place :])
        place += street != Street.SHARED
    return cards


@inlined
def passed_cards(row: Row, field: int, number: int, rules: Record) -> int:
    """The cards of one pass. `field` is `SENT` or `RECEIVED`."""
    start = picks_start(row) + field + rules["pass_starts"][number]
    return coded_cards(row[start:], rules["pass_sizes"][number]) if row[start] else 0


@compiled
def values_with_wilds(board: int, wilds: int, rules: Record) -> Values:
    """A board's values, if up to so many of its seat's unseen cards are wild."""
    return best_values_with(board, min(wilds, max(rules["hand_size"] - count(board), 0)), rules)


@compiled
def round_of(row: Row) -> int:
    """Which pass or betting round it is, from 0."""
    for round_ in range(MAX_ROUNDS):
        if row[f.ROUND + round_]:
            return round_
    return 0


@compiled
def picks_left(row: Row) -> int:
    """How many cards the observer has still to pick in this pass or ordering."""
    return unscaled(row[picks_start(row) + f.PICKS_LEFT], CARDS_PER_SEAT)


@compiled
def wagers_of(seat: Row, round_: int) -> int:
    """A bit for each of a seat's bets and raises in a round. A later one has a lower bit."""
    return unscaled(seat[f.WAGERS + round_], ALL_WAGERS)


@compiled
def wager_recency(seat: Row) -> float:
    """A number that is greater the later a seat last bet or raised, and 0 if it never did."""
    for round_ in range(MAX_ROUNDS - 1, -1, -1):
        wagers = wagers_of(seat, round_) if seat[f.WAGERS + round_] else 0
        if wagers:
            return round_ + 1 - (wagers & -wagers) / ALL_WAGERS
    return 0.0


@compiled
def unpaired_low_ranks(strength: Row, rules: Record) -> int:
    """The rank set of the low in a hand's or a board's strength fields; 0 if paired or none."""
    best = _WHEEL if rules["low"] == LowRule.EIGHT_OR_BETTER else _SIX_FOUR
    return int(min(best / strength[f.LOW], KING_OR_UNDER) + 0.5) if strength[f.LOW] > 0 else 0


@compiled
def high_value(row: Row) -> int:
    """The observer's best high, as a value of `hands.values`."""
    value = unscaled(row[f.HAND_STRENGTH + f.CATEGORY], f.CATEGORY_SCALE)
    value = value << 4 | unscaled(row[f.HAND_STRENGTH + f.RANK], ACE)
    for place in range(HAND_SIZE - 1):
        value = value << 4 | unscaled(row[f.HIGH_KICKERS + place], ACE)
    return value


@compiled
def later_cost(row: Row, bets_a_round: float, rules: Record) -> float:
    """What so many bets in each later round would cost, up to the stack that a call leaves.

    Like `to_call`, it is counted in the game's largest bets.
    """
    chips = 0
    for street in range(round_of(row) + 1, rules["num_streets"]):
        is_small = rules["bet_sizes"][street] == BetSize.SMALL
        chips += rules["small_bet"] if is_small else rules["big_bet"]
    left_after_call = row[f.COMMON_SIZE + f.STACK] * f.STACK_BETS - row[f.TO_CALL]
    return float(min(bets_a_round * (chips / rules["big_bet"]), left_after_call))
