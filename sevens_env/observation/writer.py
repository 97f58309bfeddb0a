"""Filling in an observation. This is the only way from the table to a policy."""

import numpy as np
from numpy.typing import NDArray

from sevens_env.cards import NUM_CARDS
from sevens_env.compiled.bitsets import count, has, lowest, without_lowest
from sevens_env.compiled.decorators import Record, compiled, inlined
from sevens_env.engine.betting import owed, raise_target
from sevens_env.engine.flow import is_simultaneous
from sevens_env.engine.picking import picks_left
from sevens_env.engine.showdown import best_hands
from sevens_env.engine.state import ALL_WAGERS, Phase
from sevens_env.engine.visibility import visible_declarations, visible_hands
from sevens_env.hands.card_sets import by_number
from sevens_env.hands.values import HAND_SIZE, category_of, rank_at
from sevens_env.observation import fields as f
from sevens_env.observation.simd import copy_values, write_cards, write_scaled
from sevens_env.rules.structure import CARDS_PER_SEAT

Row = NDArray[np.float32]
_RANK_VALUES = (np.arange(f.RANK_SCALE + 1) / f.RANK_SCALE).astype(np.float32)


@inlined
def write_observation(row: Row, table: Record, rules: Record, observer: int) -> None:
    """Fill a row with what the observer may know, laid out as in `fields.py`."""
    own = table["seats"][observer]
    _clear(row[f.HAND_STRENGTH :], f.COMMON_SIZE - f.HAND_STRENGTH)
    _write_own_hand(row, own["hand"])
    _write_situation(row, table, rules, observer)

    _write_seats(row, table, rules, observer)
    for empty in range(rules["num_players"], rules["max_players"]):
        _clear(row[_start_of(empty) :], f.SEAT_SIZE)

    if rules["num_reveals"]:
        start = len(row) - f.PICKS_SIZE
        write_cards(row, start + f.PICKED, own["picked"])
        left = picks_left(table, rules, observer) if table["phase"] < Phase.BETTING else 0
        row[start + f.PICKS_LEFT] = left * (1 / CARDS_PER_SEAT)
        _write_codes(row, start + f.SENT, own["sent"])
        _write_codes(row, start + f.RECEIVED, own["received"])


@compiled
def write_hidden(row: Row, table: Record, rules: Record, observer: int) -> None:
    """Fill a row with every seat's hidden cards, from the observer on. For critics only."""
    _clear(row, len(row))
    best_high, best_low = best_hands(table, table["live"], table["live"])
    for block in range(rules["num_players"]):
        index = (observer + block) % rules["num_players"]
        start, hand = block * f.HIDDEN_SIZE, table["seats"][index]["hand"]
        cards = by_number(hand["cards"])
        for place in range(count(cards)):
            row[start + f.HIDDEN_CARDS + place] = (lowest(cards) + 1) * (1 / NUM_CARDS)
            cards = without_lowest(cards)
        copy_values(row, start + f.HIDDEN_STRENGTH, hand["summary"])
        row[start + f.HIDDEN_GOING_HIGH] = has(table["going_high"], index)
        row[start + f.HIDDEN_GOING_LOW] = has(table["going_low"], index)
        row[start + f.LEADS_HIGH] = 1 / count(best_high) if has(best_high, index) else 0.0
        row[start + f.LEADS_LOW] = 1 / count(best_low) if has(best_low, index) else 0.0


@inlined
def _block_of(index: int, observer: int, rules: Record) -> int:
    """How many seats to the observer's left a seat is."""
    seats = rules["num_players"]
    return int(index - observer * (index < seats) + seats * (index < observer))


@inlined
def _start_of(block: int) -> int:
    return f.COMMON_SIZE + block * f.SEAT_SIZE


@inlined
def _clear(row: Row, length: int) -> None:
    for place in range(length):
        row[place] = 0


@inlined
def _write_codes(row: Row, start: int, cards: NDArray[np.int8]) -> None:
    """A card's code is (card + 1) / 52, which makes no card 0."""
    write_scaled(row, start, cards, 1, NUM_CARDS)


@inlined
def _in_bets(chips: int, big_bet: int, bets: int) -> np.float32:
    return np.float32(chips) / np.float32(big_bet * bets)


@inlined
def _write_seats(row: Row, table: Record, rules: Record, observer: int) -> None:
    # Read once, since the compiler must assume that each write changes the table. Saves 6-22%.
    num_seats, big_bet, round_ = rules["num_players"], rules["big_bet"], table["round"]
    live, dealer, open_hands = table["live"], table["dealer"], visible_hands(observer)
    declared = visible_declarations(table, rules, observer)
    going_high, going_low = table["going_high"] & declared, table["going_low"] & declared
    index = observer
    for seats_left in range(num_seats):
        block, seat = row[np.uint64(_start_of(seats_left)) :], table["seats"][np.uint64(index)]
        block[f.SEATED] = 1
        block[f.LIVE] = live >> index & 1
        block[f.DEALER] = index == dealer
        block[f.STACK] = _in_bets(seat["stack"], big_bet, f.STACK_BETS)
        block[f.STAKED] = _in_bets(seat["staked"], big_bet, f.POT_BETS)
        block[f.BET] = _in_bets(seat["bets"][round_], big_bet, 1)
        block[f.GOING_HIGH] = going_high >> index & 1
        block[f.GOING_LOW] = going_low >> index & 1
        copy_values(block, f.BOARD_STRENGTH, seat["board"]["summary"])
        _write_codes(block, f.CARDS, seat["cards"] if has(open_hands, index) else seat["up_cards"])
        write_scaled(block, f.BETS, seat["bets"], 0, big_bet)
        write_scaled(block, f.WAGERS, seat["wagers"], 0, ALL_WAGERS)
        index = (index + 1) * (index + 1 < num_seats)


@inlined
def _write_own_hand(row: Row, hand: Record) -> None:
    high, low = hand["high"], hand["low"]
    write_cards(row, f.HAND, hand["cards"])
    copy_values(row, f.HAND_STRENGTH, hand["summary"])
    row[f.HIGH_CATEGORY + category_of(high)] = 1
    for place in range(1, HAND_SIZE):
        row[f.HIGH_KICKERS + place - 1] = _RANK_VALUES[rank_at(high, place)]
    row[f.LOW_CATEGORY] = min(category_of(low), f.CATEGORY_SCALE) * (1 / f.CATEGORY_SCALE)
    for place in range(HAND_SIZE):
        row[f.LOW_RANKS + place] = _RANK_VALUES[rank_at(low, place)]


@inlined
def _write_situation(row: Row, table: Record, rules: Record, observer: int) -> None:
    row[f.SHARED] = (table["shared"] + 1) * (1 / NUM_CARDS)
    row[f.PHASE + table["phase"]] = 1
    row[f.ROUND + table["round"]] = 1
    if table["phase"] != Phase.OVER and not is_simultaneous(table, rules):
        row[f.ACTOR] = (_block_of(table["actor"], observer, rules) + 1) * (1 / f.SEAT_SCALE)
    row[f.NUM_LIVE] = count(table["live"]) * (1 / f.SEAT_SCALE)
    row[f.HANDS_LEFT] = 1 / (rules["hands"] - table["hand_number"])
    row[f.POT] = _in_bets(table["pot"], rules["big_bet"], f.POT_BETS)
    if table["phase"] == Phase.BETTING and has(table["with_chips"], observer):
        stack, gap = table["seats"][observer]["stack"], owed(table, observer)
        to_call = min(gap, stack)
        to_raise = min(gap + raise_target(table, rules) - table["level"], stack)
        row[f.TO_CALL] = _in_bets(to_call, rules["big_bet"], 1)
        row[f.TO_RAISE] = _in_bets(to_raise, rules["big_bet"], 1)
        row[f.POT_ODDS] = to_call / max(table["pot"] + to_call, 1)
