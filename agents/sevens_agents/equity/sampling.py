"""Samples each seat's hidden cards, with importance weights for how that seat has played."""

import math

import numpy as np

from sevens_agents.equity.odds_tables import buckets_of, kind_of_deal
from sevens_env.actions import BOTH, HIGH, LOW
from sevens_env.cards import NUM_CARDS
from sevens_env.compiled.bitsets import count, lowest, without_lowest
from sevens_env.compiled.decorators import Record, compiled
from sevens_env.engine.dealing import random_below
from sevens_env.hands.best import best_values_with
from sevens_env.hands.values import NO_LOW, NO_PAIR, hand_value
from sevens_env.observation import fields as f
from sevens_env.observation.decoder import (
    Row,
    coded_cards,
    picks_start,
    plane_cards,
    round_of,
    seat_start,
    wagers_of,
)
from sevens_env.rules.structure import CARDS_PER_SEAT, MAX_PASSED, MAX_SEATS

MAX_SAMPLES = 256
SHOWDOWNS = 128

SAMPLE = np.dtype(
    [
        ("high", np.int32),
        ("low", np.int32),
        ("weight", np.float64),
        ("declaration", np.int32),  # the action that it declares
        ("folds", np.bool_),  # rather than pay what it now owes
    ],
    align=True,
)

# All that the engine reads in order to compare hands.
_SEAT = np.dtype([("hand", [("high", np.int32), ("low", np.int32)])])
_SHOWDOWN = np.dtype(
    [
        *((name, np.int64) for name in ("live", "going_high", "going_low")),
        ("seats", _SEAT, MAX_SEATS),
    ]
)

# Working memory, since kernels cannot allocate. Seats count from the observer's.
SCRATCH = np.dtype(
    [
        ("rng_state", np.uint64),
        ("showdown", _SHOWDOWN),
        ("samples", SAMPLE, (MAX_SEATS, MAX_SAMPLES)),
        ("entries", np.int64, (MAX_SEATS, SHOWDOWNS)),  # the sample that plays in each showdown
        ("deck", np.int64, NUM_CARDS),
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
def uniform(scratch: Record) -> float:
    return (random_below(scratch, _STEPS) + 0.5) / _STEPS


@compiled
def unseen_cards(row: Row, rules: Record) -> int:
    seen = plane_cards(row[f.HAND :])
    for seats_left in range(1, rules["num_players"]):
        seen |= coded_cards(row[seat_start(seats_left) + f.CARDS :], CARDS_PER_SEAT)
    return int(rules["deck"]) & ~seen


@compiled
def sample_seat(
    row: Row,
    seats_left: int,
    unseen: int,
    samples: int,
    rules: Record,
    assumed: Record,
    odds: Record,
    scratch: Record,
) -> None:
    """Sample a seat's hidden and future cards `samples` times, with a weight for each."""
    seat, round_, own = row[seat_start(seats_left) :], round_of(row), plane_cards(row[f.HAND :])
    board = coded_cards(seat[f.CARDS :], CARDS_PER_SEAT) | coded_cards(row[f.SHARED :])
    known = board if seats_left else own
    to_come = rules["hand_size"] - count(own)
    traced, unseen = _trace_sent_cards(row, seats_left, count(known), unseen, rules, scratch)
    size = _fill_deck(unseen, scratch)
    exponent = _betting_exponent(seat, round_, assumed) if seats_left else 0.0
    passed = 0
    for pass_ in range(rules["num_passes"] if seats_left else 0):
        passed += rules["pass_sizes"][pass_]
    owes = seats_left > 0 and seat[f.STACK] > 0 and seat[f.BET] < bet_to_match(row)
    folds_under = math.log(assumed["folds_under"]) if owes else -math.inf

    for index in range(samples):
        cards = known
        for place in range(traced):
            if count(cards) < count(own) and uniform(scratch) < scratch["kept"][place]:
                cards |= scratch["sent"][place]
        held, left = _draw(count(own) - count(cards), size, scratch)
        cards |= held
        high, low, wilds = best_values_with(cards, 0, rules)
        high_bucket, low_bucket = buckets_of(cards, high, low, wilds, rules)
        log_percentile = odds["log_percentile"][round_, high_bucket, low_bucket]
        log_weight = exponent * log_percentile
        if rules["num_reveals"]:
            alike = odds["log_percentile_by_deal"][kind_of_deal(cards, rules)]
            log_weight += assumed["per_card_passed"] * passed * alike[high_bucket, low_bucket]
        if to_come:
            cards |= _draw(to_come, left, scratch)[0]
            high, low, wilds = best_values_with(cards, 0, rules)
            high_bucket, low_bucket = buckets_of(cards, high, low, wilds, rules)

        sample = scratch["samples"][seats_left, index]
        sample["high"], sample["low"], sample["folds"] = high, low, log_percentile < folds_under
        sample["declaration"] = odds["declaration"][high_bucket, low_bucket]
        if seat[f.GOING_LOW] or seat[f.GOING_HIGH]:
            log_weight += _condition_on_declaration(seat, sample)
        elif seats_left and low != NO_LOW and uniform(scratch) < assumed["off_side_rate"]:
            sample["declaration"] = HIGH if sample["declaration"] == LOW else LOW
        sample["weight"] = math.exp(log_weight)


@compiled
def bet_to_match(row: Row) -> float:
    """What the observer will have put in this round once it calls, less a rounding error."""
    return float(row[f.COMMON_SIZE + f.BET] + row[f.TO_CALL]) * (1 - 1e-5)


@compiled
def _betting_exponent(seat: Row, round_: int, assumed: Record) -> float:
    """What a seat's calls and wagers add to the exponent k of `Assumptions`."""
    exponent = 0.0
    for earlier in range(round_ + 1):
        exponent *= assumed["decay"]
        exponent += assumed["per_call"] * min(seat[f.BETS + earlier] * 2, 1.0)
        exponent += assumed["per_wager"] * count(wagers_of(seat, earlier))
    return exponent


@compiled
def _condition_on_declaration(seat: Row, sample: Record) -> float:
    """Give a sample its seat's real declaration. Returns the log of how likely that was."""
    expected = sample["declaration"]
    sample["declaration"] = (BOTH if seat[f.GOING_HIGH] else LOW) if seat[f.GOING_LOW] else HIGH
    if seat[f.GOING_LOW] and sample["low"] == NO_LOW:
        sample["low"] = _LEAST_LOW
        return _IMPOSSIBLE
    return 0.0 if sample["declaration"] == expected else _UNLIKELY


@compiled
def _trace_sent_cards(
    row: Row, seats_left: int, shown: int, unseen: int, rules: Record, scratch: Record
) -> tuple[int, int]:
    """Note the cards sent to a seat and not seen since, with the chance that it still has each.

    Returns how many there are, and the other cards that the seat may hold.
    """
    traced = accounted = 0
    kept = 1.0
    for pass_ in range(rules["num_passes"] - 1, -1, -1):  # A card may have been sent twice.
        start = f.SENT + rules["pass_starts"][pass_]
        still_hidden = kept * (1 - shown / rules["hand_size"])
        for place in range(start, start + rules["pass_sizes"][pass_]):
            card = coded_cards(row[picks_start(row) + place :]) & unseen & ~accounted
            accounted |= card
            if card and rules["pass_distances"][pass_] == seats_left:
                scratch["sent"][traced] = card
                scratch["kept"][traced] = still_hidden / (still_hidden + 1 - kept)
                traced += 1
                unseen &= ~card
            elif kept == 1:
                unseen &= ~card
        kept *= 1 - rules["pass_sizes"][pass_] / rules["hand_size"]
    return traced, unseen


@compiled
def _fill_deck(cards: int, scratch: Record) -> int:
    size = count(cards)
    for place in range(size):
        scratch["deck"][place] = 1 << lowest(cards)
        cards = without_lowest(cards)
    return size


@compiled
def _draw(how_many: int, size: int, scratch: Record) -> tuple[int, int]:
    """Draw from the first `size` cards of the deck. Returns the cards, and how many are left."""
    deck, cards = scratch["deck"], 0
    for _ in range(min(how_many, size)):
        place = random_below(scratch, size)
        size -= 1
        deck[place], deck[size] = deck[size], deck[place]
        cards |= deck[size]
    return cards, size
