"""Filling in an observation. This is the only way from the table to a policy."""

import numpy as np
from numpy.typing import NDArray

from sevens_env.cards import NUM_CARDS
from sevens_env.cardset import by_number, count, has, lowest, without_lowest
from sevens_env.engine.betting import owed, raise_aim
from sevens_env.engine.flow import is_simultaneous
from sevens_env.engine.picking import picks_left
from sevens_env.engine.showdown import best_hands
from sevens_env.engine.state import ALL_WAGERS, CARDS_PER_SEAT, NOBODY, Phase
from sevens_env.hands.values import HAND_SIZE, NO_LOW, category_of, rank_at
from sevens_env.jit import Record, compiled, inlined
from sevens_env.observation import fields as f
from sevens_env.observation.vectors import write_cards, write_scaled

Row = NDArray[np.float32]


@inlined
def write_observation(row: Row, table: Record, rules: Record, observer: int) -> None:
    for place in range(len(row)):
        row[place] = 0
    own = table["seats"][observer]
    _write_own_hand(row, own["hand"])
    _write_situation(row, table, rules, observer)

    known = 1 << observer if is_simultaneous(table, rules) else table["live"]
    going_high, going_low = table["going_high"] & known, table["going_low"] & known
    index = observer
    for block in range(rules["num_players"]):
        start = f.COMMON_SIZE + block * f.SEAT_SIZE
        _write_seat(row, start, table, rules, index)
        if going_high | going_low:
            row[start + f.GOING_HIGH] = has(going_high, index)
            row[start + f.GOING_LOW] = has(going_low, index)
        index = index + 1 if index + 1 < rules["num_players"] else 0
    _write_codes(row, f.COMMON_SIZE + f.CARDS, own["cards"])

    if rules["num_reveals"]:
        start = len(row) - f.PICKS_SIZE
        write_cards(row, start + f.PICKED, own["picked"])
        if table["phase"] < Phase.BETTING:
            row[start + f.PICKS_LEFT] = picks_left(table, rules, observer) * (1 / CARDS_PER_SEAT)
        _write_codes(row, start + f.SENT, own["sent"])
        _write_codes(row, start + f.RECEIVED, own["received"])


@compiled
def write_hidden(row: Row, table: Record, rules: Record, observer: int) -> None:
    for place in range(len(row)):
        row[place] = 0
    best_high, best_low = best_hands(table, table["live"], table["live"])
    for block in range(rules["num_players"]):
        index = (observer + block) % rules["num_players"]
        start, hand = block * f.HIDDEN_SIZE, table["seats"][index]["hand"]
        cards = by_number(hand["cards"])
        for place in range(count(cards)):
            row[start + f.HIDDEN_CARDS + place] = (lowest(cards) + 1) * (1 / NUM_CARDS)
            cards = without_lowest(cards)
        write_scaled(row, start + f.HIDDEN_STRENGTH, hand["summary"], 0, 1)
        row[start + f.HIDDEN_GOING_HIGH] = has(table["going_high"], index)
        row[start + f.HIDDEN_GOING_LOW] = has(table["going_low"], index)
        row[start + f.LEADS_HIGH] = 1 / count(best_high) if has(best_high, index) else 0.0
        row[start + f.LEADS_LOW] = 1 / count(best_low) if has(best_low, index) else 0.0


@inlined
def _write_codes(row: Row, start: int, cards: NDArray[np.int8]) -> None:
    """A card's code is (card + 1) / 52, which makes no card 0."""
    write_scaled(row, start, cards, 1, NUM_CARDS)


@inlined
def _in_bets(chips: int, rules: Record, bets: int) -> np.float32:
    return np.float32(chips) / np.float32(rules["big_bet"] * bets)


@inlined
def _write_own_hand(row: Row, hand: Record) -> None:
    high, low = hand["high"], hand["low"]
    write_cards(row, f.HAND, hand["cards"])
    write_scaled(row, f.HAND_STRENGTH, hand["summary"], 0, 1)
    row[f.HIGH_CATEGORY + category_of(high)] = 1
    for place in range(1, HAND_SIZE):
        row[f.HIGH_KICKERS + place - 1] = rank_at(high, place) * (1 / f.RANK_SCALE)
    row[f.LOW_CATEGORY] = 1.0 if low == NO_LOW else category_of(low) * (1 / f.CATEGORY_SCALE)
    for place in range(HAND_SIZE):
        row[f.LOW_RANKS + place] = rank_at(low, place) * (1 / f.RANK_SCALE)


@inlined
def _write_situation(row: Row, table: Record, rules: Record, observer: int) -> None:
    row[f.SHARED] = (table["shared"] + 1) * (1 / NUM_CARDS)
    row[f.PHASE + table["phase"]] = 1
    row[f.ROUND + table["round"]] = 1
    if table["actor"] != NOBODY and not is_simultaneous(table, rules):
        block = table["actor"] - observer
        block += rules["num_players"] if block < 0 else 0
        row[f.ACTOR] = (block + 1) * (1 / f.SEAT_SCALE)
    row[f.NUM_LIVE] = count(table["live"]) * (1 / f.SEAT_SCALE)
    row[f.HANDS_LEFT] = 1 / (rules["hands"] - table["hand_number"])
    row[f.POT] = _in_bets(table["pot"], rules, f.POT_BETS)
    if table["phase"] == Phase.BETTING and has(table["with_chips"], observer):
        stack, gap = table["seats"][observer]["stack"], owed(table, observer)
        to_call = min(gap, stack)
        to_raise = min(gap + raise_aim(table, rules) - table["level"], stack)
        row[f.TO_CALL] = _in_bets(to_call, rules, 1)
        row[f.TO_RAISE] = _in_bets(to_raise, rules, 1)
        row[f.POT_ODDS] = to_call / max(table["pot"] + to_call, 1)


@inlined
def _write_seat(row: Row, start: int, table: Record, rules: Record, index: int) -> None:
    """What everyone can see of a seat."""
    seat = table["seats"][index]
    row[start + f.SEATED] = 1
    row[start + f.LIVE] = table["live"] >> index & 1
    row[start + f.DEALER] = index == table["dealer"]
    row[start + f.STACK] = _in_bets(seat["stack"], rules, f.STACK_BETS)
    row[start + f.STAKED] = _in_bets(seat["staked"], rules, f.POT_BETS)
    if table["phase"] >= Phase.BETTING:
        row[start + f.BET] = _in_bets(seat["bets"][table["round"]], rules, 1)
        write_scaled(row, start + f.BOARD_STRENGTH, seat["board"]["summary"], 0, 1)
        _write_codes(row, start + f.CARDS, seat["up_cards"])
        write_scaled(row, start + f.BETS, seat["bets"], 0, rules["big_bet"])
        write_scaled(row, start + f.WAGERS, seat["wagers"], 0, ALL_WAGERS)
