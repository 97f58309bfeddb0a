"""Sampling what each seat may hold, weighted by how it has played."""

import math

import numpy as np

from sevens_agents.equity.odds_tables import kind_of_deal, pages_of
from sevens_env.actions import BOTH, HIGH, LOW
from sevens_env.cards import NUM_CARDS
from sevens_env.compiled.bitsets import count, lowest, without_lowest
from sevens_env.compiled.decorators import Record, compiled
from sevens_env.engine.dealing import random_below
from sevens_env.engine.state import ALL_WAGERS, TABLE
from sevens_env.hands.best import best_values_with
from sevens_env.hands.card_sets import DECK, card_bit
from sevens_env.hands.values import NO_LOW, NO_PAIR, hand_value
from sevens_env.observation import fields as f
from sevens_env.observation.decoder import Row, marked_cards, round_of, unscaled
from sevens_env.rules.structure import CARDS_PER_SEAT, MAX_PASSED, MAX_SEATS

MAX_SAMPLES = 256
SHOWDOWNS = 128

SAMPLE = np.dtype(
    [
        ("high", np.int32),
        ("low", np.int32),
        ("weight", np.float64),
        ("way", np.int32),  # the action that it declares
        ("folds", np.bool_),  # rather than pay what it now owes
    ],
    align=True,
)

# Room to think in. Seats count from the observer's.
DESK = np.dtype(
    [
        ("table", TABLE),  # for the engine's comparison of hands and its random numbers
        ("samples", SAMPLE, (MAX_SEATS, MAX_SAMPLES)),
        ("entries", np.int64, (MAX_SEATS, SHOWDOWNS)),  # the sample that plays in each showdown
        ("stock", np.int64, NUM_CARDS),
        ("sent", np.int64, MAX_PASSED),
        ("kept", np.float64, MAX_PASSED),  # the chance that the seat in question has each of those
    ],
    align=True,
)

_LEAST_LOW = hand_value(NO_PAIR, 0x87653)
_UNLIKELY, _IMPOSSIBLE = -2.0, -30.0
"""Log weights, for a hand that would have declared otherwise and for one that could not have."""
_STEPS = 128
"""The most that the engine's `random_below` serves."""


@compiled
def uniform(desk: Record) -> float:
    return (random_below(desk["table"], _STEPS) + 0.5) / _STEPS


@compiled
def seat_at(seats_left: int) -> int:
    """Where a seat's block starts in an observation."""
    return f.COMMON_SIZE + seats_left * f.SEAT_SIZE


@compiled
def coded_card(code: float) -> int:
    """The set that holds the card with this code, if there is one."""
    number = unscaled(code, NUM_CARDS)
    return card_bit(number - 1) if number else 0


@compiled
def board_of(seat: Row) -> int:
    cards = 0
    for place in range(CARDS_PER_SEAT):
        cards |= coded_card(seat[f.CARDS + place])
    return cards


@compiled
def unseen_cards(row: Row, rules: Record) -> int:
    seen = marked_cards(row[f.HAND :])
    for seats_left in range(1, rules["num_players"]):
        seen |= board_of(row[seat_at(seats_left) :])
    return DECK & ~seen


@compiled
def sample_seat(
    row: Row,
    seats_left: int,
    unseen: int,
    samples: int,
    rules: Record,
    beliefs: Record,
    almanac: Record,
    desk: Record,
) -> None:
    """Deal a seat its unseen cards and those to come, many times over."""
    seat, round_, own = row[seat_at(seats_left) :], round_of(row), marked_cards(row[f.HAND :])
    known = board_of(seat) | coded_card(row[f.SHARED]) if seats_left else own
    to_come = rules["hand_size"] - count(own)
    traced, unseen = _trace_sent_cards(row, seats_left, count(known), unseen, rules, desk)
    size = _fill_stock(unseen, desk)
    eagerness = _eagerness(seat, round_, beliefs) if seats_left else 0.0
    passed = 0
    for pass_ in range(rules["num_passes"] if seats_left else 0):
        passed += rules["pass_sizes"][pass_]
    owes = seats_left > 0 and seat[f.STACK] > 0 and seat[f.BET] < level_of(row)
    folds_under = math.log(beliefs["folds_under"]) if owes else -math.inf

    for index in range(samples):
        cards = known
        for place in range(traced):
            if count(cards) < count(own) and uniform(desk) < desk["kept"][place]:
                cards |= desk["sent"][place]
        held, left = _draw(count(own) - count(cards), size, desk)
        cards |= held
        high, low, wilds = best_values_with(cards, 0, rules)
        high_page, low_page = pages_of(cards, high, low, wilds, rules)
        standing = almanac["standing"][round_, high_page, low_page]
        log_weight = eagerness * standing
        if rules["num_reveals"]:
            build = almanac["build"][kind_of_deal(cards, rules), high_page, low_page]
            log_weight += beliefs["per_card_passed"] * passed * build
        if to_come:
            cards |= _draw(to_come, left, desk)[0]
            high, low, wilds = best_values_with(cards, 0, rules)
            high_page, low_page = pages_of(cards, high, low, wilds, rules)

        sample = desk["samples"][seats_left, index]
        sample["high"], sample["low"] = high, low
        sample["way"], sample["folds"] = almanac["way"][high_page, low_page], standing < folds_under
        if seat[f.GOING_LOW] or seat[f.GOING_HIGH]:
            log_weight += _hear_declaration(seat, sample)
        elif seats_left and low != NO_LOW and uniform(desk) < beliefs["surprises"]:
            sample["way"] = HIGH if sample["way"] == LOW else LOW
        sample["weight"] = math.exp(log_weight)


@compiled
def level_of(row: Row) -> float:
    """What the observer will have put in this round once it calls, less a rounding error."""
    return float(row[f.COMMON_SIZE + f.BET] + row[f.TO_CALL]) * (1 - 1e-5)


@compiled
def _eagerness(seat: Row, round_: int, beliefs: Record) -> float:
    eagerness = 0.0
    for earlier in range(round_ + 1):
        wagers = count(unscaled(seat[f.WAGERS + earlier], ALL_WAGERS))
        eagerness *= beliefs["memory"]
        eagerness += beliefs["per_call"] * min(seat[f.BETS + earlier] * 2, 1.0)
        eagerness += beliefs["per_wager"] * wagers
    return eagerness


@compiled
def _hear_declaration(seat: Row, sample: Record) -> float:
    """Make a sample declare as its seat did. Returns the log of how likely that was."""
    expected = sample["way"]
    sample["way"] = (BOTH if seat[f.GOING_HIGH] else LOW) if seat[f.GOING_LOW] else HIGH
    if seat[f.GOING_LOW] and sample["low"] == NO_LOW:
        sample["low"] = _LEAST_LOW
        return _IMPOSSIBLE
    return 0.0 if sample["way"] == expected else _UNLIKELY


@compiled
def _trace_sent_cards(
    row: Row, seats_left: int, shown: int, unseen: int, rules: Record, desk: Record
) -> tuple[int, int]:
    """Note the cards sent to a seat and not seen since, with the chance that it still has each.

    Returns how many there are, and the other cards that the seat may hold.
    """
    traced = accounted = 0
    kept = 1.0
    for pass_ in range(rules["num_passes"] - 1, -1, -1):  # A card may have been sent twice.
        start = len(row) - f.PICKS_SIZE + f.SENT + rules["pass_starts"][pass_]
        still_hidden = kept * (1 - shown / CARDS_PER_SEAT)
        for place in range(start, start + rules["pass_sizes"][pass_]):
            card = coded_card(row[place]) & unseen & ~accounted
            accounted |= card
            if card and rules["pass_distances"][pass_] == seats_left:
                desk["sent"][traced] = card
                desk["kept"][traced] = still_hidden / (still_hidden + 1 - kept)
                traced += 1
                unseen &= ~card
            elif kept == 1:
                unseen &= ~card
        kept *= 1 - rules["pass_sizes"][pass_] / CARDS_PER_SEAT
    return traced, unseen


@compiled
def _fill_stock(cards: int, desk: Record) -> int:
    size = count(cards)
    for place in range(size):
        desk["stock"][place] = 1 << lowest(cards)
        cards = without_lowest(cards)
    return size


@compiled
def _draw(how_many: int, size: int, desk: Record) -> tuple[int, int]:
    """Cards from the first `size` of the stock, and the size of the rest. They move behind it."""
    stock, cards = desk["stock"], 0
    for _ in range(min(how_many, size)):
        place = random_below(desk["table"], size)
        size -= 1
        stock[place], stock[size] = stock[size], stock[place]
        cards |= stock[size]
    return cards, size
