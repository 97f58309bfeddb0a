"""Filling in an observation and a mask. This is the only way from the table to a policy."""

import numpy as np
from numpy.typing import NDArray

from sevens_env.actions import NUM_ACTIONS
from sevens_env.cards import NUM_CARDS
from sevens_env.cardset import LOW_ACE, by_number, card_at, count, has, lowest, without_lowest
from sevens_env.engine.betting import owed, raise_aim
from sevens_env.engine.flow import is_simultaneous
from sevens_env.engine.picking import picks_left
from sevens_env.engine.showdown import best_hands
from sevens_env.engine.state import (
    ALL_WAGERS,
    CARDS_PER_SEAT,
    MAX_PASSED,
    MAX_ROUNDS,
    NOBODY,
    Phase,
)
from sevens_env.hands.low import LowRule
from sevens_env.hands.values import HAND_SIZE, NO_LOW, NO_PAIR, category_of, rank_at
from sevens_env.jit import Record, compiled
from sevens_env.observation import fields as f

Row = NDArray[np.float32]

_WHEEL = sum(1 << rank for rank in (LOW_ACE, 2, 3, 4, 5))
_SIX_FOUR = sum(1 << rank for rank in (LOW_ACE, 2, 3, 4, 6))


@compiled
def write_mask(mask: NDArray[np.int8], legal: int) -> None:
    for action in range(NUM_ACTIONS):
        mask[action] = legal >> action & 1


@compiled
def write_observation(row: Row, table: Record, rules: Record, observer: int) -> None:
    for place in range(len(row)):
        row[place] = 0
    _write_own_hand(row, table["seats"][observer]["hand"], rules)
    _write_situation(row, table, rules, observer)
    index = observer
    for block in range(rules["num_players"]):
        _write_seat(row[f.COMMON_SIZE + block * f.SEAT_SIZE :], table, rules, index, block == 0)
        index = index + 1 if index + 1 < rules["num_players"] else 0
    if rules["num_reveals"]:
        _write_picks(row[len(row) - f.PICKS_SIZE :], table, rules, observer)


@compiled
def write_hidden(row: Row, table: Record, rules: Record, observer: int) -> None:
    for place in range(len(row)):
        row[place] = 0
    best_high, best_low = best_hands(table, table["live"], table["live"])
    for offset in range(rules["num_players"]):
        index = (observer + offset) % rules["num_players"]
        block, hand = row[offset * f.HIDDEN_SIZE :], table["seats"][index]["hand"]
        cards = by_number(hand["cards"])
        for place in range(count(cards)):
            block[f.HIDDEN_CARDS + place] = _card_code(lowest(cards))
            cards = without_lowest(cards)
        _write_strength(block[f.HIDDEN_STRENGTH :], hand, rules)
        block[f.HIDDEN_GOING_HIGH] = has(table["going_high"], index)
        block[f.HIDDEN_GOING_LOW] = has(table["going_low"], index)
        block[f.LEADS_HIGH] = 1 / count(best_high) if has(best_high, index) else 0.0
        block[f.LEADS_LOW] = 1 / count(best_low) if has(best_low, index) else 0.0


@compiled
def _card_code(card: int) -> float:
    """(card + 1) / 52, which makes no card 0."""
    return (card + 1) * (1 / NUM_CARDS)


@compiled
def _mark_cards(plane: Row, cards: int) -> None:
    while cards:
        plane[card_at(lowest(cards))] = 1
        cards = without_lowest(cards)


@compiled
def _write_strength(block: Row, strength: Record, rules: Record) -> None:
    block[f.CATEGORY] = category_of(strength["high"]) * (1 / f.CATEGORY_SCALE)
    block[f.RANK] = rank_at(strength["high"], 0) * (1 / f.RANK_SCALE)
    block[f.LOW_DRAW] = strength["low_draw"] * (1 / HAND_SIZE)
    block[f.WILDS] = strength["wilds"] * (1 / f.WILDS_SCALE)
    if category_of(strength["low"]) == NO_PAIR:
        ranks = 0
        for place in range(HAND_SIZE):
            ranks |= 1 << rank_at(strength["low"], place)
        block[f.LOW] = (_WHEEL if rules["low"] == LowRule.EIGHT_OR_BETTER else _SIX_FOUR) / ranks


@compiled
def _write_own_hand(row: Row, hand: Record, rules: Record) -> None:
    _mark_cards(row[f.HAND :], hand["cards"])
    _write_strength(row[f.HAND_STRENGTH :], hand, rules)
    row[f.HIGH_CATEGORY + category_of(hand["high"])] = 1
    for place in range(1, HAND_SIZE):
        row[f.HIGH_KICKERS + place - 1] = rank_at(hand["high"], place) * (1 / f.RANK_SCALE)
    low = hand["low"]
    row[f.LOW_CATEGORY] = 1.0 if low == NO_LOW else category_of(low) * (1 / f.CATEGORY_SCALE)
    for place in range(HAND_SIZE):
        row[f.LOW_RANKS + place] = rank_at(low, place) * (1 / f.RANK_SCALE)


@compiled
def _write_situation(row: Row, table: Record, rules: Record, observer: int) -> None:
    per_bet = 1 / rules["big_bet"]
    row[f.SHARED] = _card_code(table["shared"])
    row[f.PHASE + table["phase"]] = 1
    row[f.ROUND + table["round"]] = 1
    if table["actor"] != NOBODY and not is_simultaneous(table, rules):
        block = table["actor"] - observer
        block += rules["num_players"] if block < 0 else 0
        row[f.ACTOR] = (block + 1) * (1 / f.SEAT_SCALE)
    row[f.NUM_LIVE] = count(table["live"]) * (1 / f.SEAT_SCALE)
    row[f.HANDS_LEFT] = 1 / (rules["hands"] - table["hand_number"])
    row[f.POT] = table["pot"] * per_bet * (1 / f.POT_BETS)
    if table["phase"] == Phase.BETTING and has(table["with_chips"], observer):
        stack, gap = table["seats"][observer]["stack"], owed(table, observer)
        call = min(gap, stack)
        row[f.TO_CALL] = call * per_bet
        row[f.TO_RAISE] = min(gap + raise_aim(table, rules) - table["level"], stack) * per_bet
        row[f.POT_ODDS] = call / max(table["pot"] + call, 1)


@compiled
def _write_seat(block: Row, table: Record, rules: Record, index: int, is_observer: bool) -> None:
    seat, per_bet = table["seats"][index], 1 / rules["big_bet"]
    block[f.SEATED] = 1
    block[f.LIVE] = has(table["live"], index)
    block[f.DEALER] = index == table["dealer"]
    block[f.STACK] = seat["stack"] * per_bet * (1 / f.STACK_BETS)
    block[f.STAKED] = seat["staked"] * per_bet * (1 / f.POT_BETS)
    if table["phase"] < Phase.BETTING and not is_observer:
        return
    cards = seat["cards"] if is_observer else seat["up_cards"]
    for place in range(CARDS_PER_SEAT):
        block[f.CARDS + place] = _card_code(cards[place])
    if is_observer or not is_simultaneous(table, rules):
        block[f.GOING_HIGH] = has(table["going_high"], index)
        block[f.GOING_LOW] = has(table["going_low"], index)
    _write_strength(block[f.BOARD_STRENGTH :], seat["board"], rules)
    block[f.BET] = seat["bets"][table["round"]] * per_bet
    for round_ in range(MAX_ROUNDS):
        block[f.BETS + round_] = seat["bets"][round_] * per_bet
        block[f.WAGERS + round_] = seat["wagers"][round_] * (1 / ALL_WAGERS)


@compiled
def _write_picks(block: Row, table: Record, rules: Record, observer: int) -> None:
    seat = table["seats"][observer]
    if table["phase"] < Phase.BETTING:
        _mark_cards(block[f.PICKED :], seat["picked"])
        block[f.PICKS_LEFT] = picks_left(table, rules, observer) * (1 / CARDS_PER_SEAT)
    for place in range(MAX_PASSED):
        block[f.SENT + place] = _card_code(seat["sent"][place])
        block[f.RECEIVED + place] = _card_code(seat["received"][place])
