"""Computes the "features" encoding from a raw observation, its mask and the rules alone."""

import numpy as np
from numpy.typing import NDArray

from sevens_env.actions import RAISE
from sevens_env.cards import NUM_CARDS
from sevens_env.compiled.bitsets import count, lowest, without_lowest
from sevens_env.compiled.decorators import Record, compiled, inlined, kernel
from sevens_env.hands.best import best_high, best_values, best_values_with
from sevens_env.hands.card_sets import (
    ACE,
    DEUCE,
    EVERY_SUIT,
    card_at,
    card_bit,
    cards_of_rank,
    longest_suit,
)
from sevens_env.hands.low import cards_toward_low, low_strength
from sevens_env.hands.values import HAND_SIZE, NO_LOW, category_of, rank_at
from sevens_env.observation import decoder
from sevens_env.observation import feature_fields as f
from sevens_env.observation import fields as raw
from sevens_env.observation.decoder import Facts, Mask, Row, Values
from sevens_env.rules.structure import MAX_ROUNDS

_UNUSED = ((0, 0, 0),) * f.WILD_LEVELS
_LOW_CARDS = (1 << ACE | 0b1111100) * EVERY_SUIT
"""Aces to sixes."""


@kernel
def write_features(observations: Row, masks: Mask, rules: NDArray[np.void], out: Row) -> int:
    """Fill a row of `out` for each observation. Returns the first that no table gives, or -1."""
    game = rules[0]
    for index in range(len(observations)):
        row, features = observations[index], out[index]
        facts = decoder.facts_of(row, game)
        if count(facts.hand) > game["hand_size"]:
            return index
        for place in range(len(features)):
            features[place] = 0
        _write_row(features, row, masks[index], facts, game)
        for place in range(len(features)):
            features[place] = min(max(features[place], np.float32(0)), np.float32(1))
    return -1


@compiled
def _write_row(features: Row, row: Row, mask: Mask, facts: Facts, rules: Record) -> None:
    cards = features[f.COMMON_SIZE + rules["max_players"] * f.SEAT_SIZE :]
    played = facts.picked | facts.up | facts.shared
    _mark(cards, f.HELD, facts.hand & ~played, 1.0)
    _mark(cards, f.PLAYED, played, 1.0)
    _mark(cards, f.RIVAL_SHOWS, facts.rivals_show, 1.0)
    own = _write_hand(features, facts.kept, rules)
    if rules["num_reveals"]:
        _write_passes(cards, row, facts.rivals_show | facts.up | facts.shared, rules)
        _write_picks(cards, decoder.plane_cards(mask) & facts.hand, facts, own, rules)
    _write_situation(features, row, mask, rules)
    _write_seats(features, row, facts, own, rules)


@inlined
def _mark(cards: Row, field: int, members: int, value: float) -> None:
    size = len(cards) // NUM_CARDS
    while members:
        cards[card_at(lowest(members)) * size + field] = value
        members = without_lowest(members)


@compiled
def _write_passes(cards: Row, row: Row, face_up: int, rules: Record) -> None:
    moved = 0
    for number in range(rules["num_passes"]):
        sent = decoder.passed_cards(row, raw.SENT, number, rules)
        received = decoder.passed_cards(row, raw.RECEIVED, number, rules)
        left, farthest = rules["pass_distances"][number], rules["max_players"] - 1
        _mark(cards, f.SENT_TO, sent, left / farthest)
        _mark(cards, f.RECEIVED_FROM, received, (rules["num_players"] - left) / farthest)
        moved |= sent | received
    _mark(cards, f.UNSHOWN, moved & ~face_up, 1.0)


@compiled
def _write_picks(cards: Row, choices: int, facts: Facts, own: Values, rules: Record) -> None:
    """What each card that may be picked does for the hand, and would do for the board."""
    if not choices:
        return
    (high, _, wilds), kept, board = own, facts.kept, facts.picked
    toward_low, naturals = cards_toward_low(kept, rules), kept & ~rules["wild_cards"]
    showing = category_of(best_high(board, rules)[0]) if facts.is_ordering else 0
    while choices:
        card = card_at(lowest(choices))
        block, rest = cards[card * (len(cards) // NUM_CARDS) :], kept & ~card_bit(card)
        rest_high, rest_wilds = best_high(rest, rules)
        block[f.MAKES_WILD] = rest_wilds < wilds
        block[f.OF_A_KIND] = (cards_of_rank(naturals, card // 4) - 1) / 2
        block[f.HIGH_LOSS] = (category_of(high) - category_of(rest_high)) / 3
        block[f.LOW_LOSS] = cards_toward_low(rest, rules) < toward_low
        if facts.is_ordering:
            shown = category_of(best_high(board | card_bit(card), rules)[0])
            block[f.BOARD_GAIN] = (shown - showing) / 3
        choices = without_lowest(choices)


@compiled
def _saturated(bets: float, half: float) -> float:
    """Keeps any number of bets under 1, and small numbers far apart."""
    return bets / (bets + half) if bets > 0 else 0.0


@compiled
def _write_situation(features: Row, row: Row, mask: Mask, rules: Record) -> None:
    for place in range(f.PICKS_LEFT - f.PHASE):
        features[f.PHASE + place] = row[raw.PHASE + place]
    if rules["num_reveals"] and decoder.picks_left(row):
        features[f.PICKS_LEFT + min(decoder.picks_left(row), f.MAX_PICKS) - 1] = 1
    own = row[raw.COMMON_SIZE :]
    features[f.NUM_LIVE] = row[raw.NUM_LIVE]
    features[f.HEADS_UP] = decoder.unscaled(row[raw.NUM_LIVE], raw.SEAT_SCALE) == 2
    features[f.HANDS_LEFT] = row[raw.HANDS_LEFT]
    features[f.POT] = _saturated(row[raw.POT] * raw.POT_BETS, 20)
    features[f.STAKED] = _saturated(own[raw.STAKED] * raw.POT_BETS, 5)
    features[f.STACK] = _saturated(own[raw.STACK] * raw.STACK_BETS, 50)
    features[f.TO_CALL] = _saturated(row[raw.TO_CALL], 1)
    features[f.TO_RAISE] = _saturated(row[raw.TO_RAISE], 1)
    features[f.POT_ODDS] = row[raw.POT_ODDS]
    features[f.MAY_RAISE] = mask[RAISE]


@compiled
def _write_hand(features: Row, hand: int, rules: Record) -> Values:
    high, low, wilds = best_values(hand, rules)
    for rank in range(f.NUM_RANKS):
        features[f.HELD_RANKS + rank] = cards_of_rank(hand, rank) / 4
        features[f.HAS_RANK + rank] = cards_of_rank(hand, rank) > 0
        features[f.TOP_RANK + rank] = rank_at(high, 0) >= rank + DEUCE
    features[f.CATEGORY + category_of(high)] = 1
    for place in range(1, HAND_SIZE):
        features[f.KICKERS + place - 1] = rank_at(high, place) / raw.RANK_SCALE
    features[f.LOW] = low_strength(low, rules["low"])
    features[f.BEST_LOW] = features[f.LOW] == 1
    for more in range(1, 3):
        drawn_high, drawn_low, _ = best_values_with(hand, more, rules)
        features[f.HIGH_DRAW + more - 1] = category_of(drawn_high) / raw.CATEGORY_SCALE
        features[f.LOW + more] = low_strength(drawn_low, rules["low"])
    toward_low = cards_toward_low(hand, rules)
    for level in range(HAND_SIZE):
        features[f.LOW_DRAW + level] = toward_low > level
        features[f.WILDS + level] = wilds > level
    features[f.LONGEST_SUIT] = longest_suit(hand & ~rules["wild_cards"]) / HAND_SIZE
    return high, low, wilds


@compiled
def _write_seats(features: Row, row: Row, facts: Facts, own: Values, rules: Record) -> None:
    own_board = facts.picked if facts.is_ordering else facts.up | facts.shared
    showing = _by_wilds(own_board, rules) if own_board | facts.rivals_show else _UNUSED
    level = row[raw.COMMON_SIZE + raw.BET] + row[raw.TO_CALL] - 1e-4
    latest_wager, is_behind = 0.0, True
    for seats_left in range(rules["num_players"]):
        seat = row[decoder.seat_start(seats_left) :]
        block = features[f.COMMON_SIZE + seats_left * f.SEAT_SIZE :]
        if seat[raw.LIVE]:
            board = own_board
            if seats_left:
                board = (facts.rivals_show and decoder.cards_of(seat)) | facts.shared
            _write_seat(block, seat, facts.round)
            if board:
                values = _by_wilds(board, rules) if seats_left else showing
                _write_board(block, board, values, own, showing, rules)
            if seats_left:
                block[f.TO_ACT] = seat[raw.BET] < level if row[raw.TO_CALL] else is_behind
                _write_exchanges(block, row, seats_left, board, facts, own, rules)
                recency = decoder.wager_recency(seat)
                _pool(features, block, recency > latest_wager)
                latest_wager = max(latest_wager, recency)
        is_behind &= not seat[raw.DEALER]


@compiled
def _by_wilds(board: int, rules: Record) -> tuple[Values, ...]:
    return (
        decoder.values_with_wilds(board, 0, rules),
        decoder.values_with_wilds(board, 1, rules),
        decoder.values_with_wilds(board, 2, rules),
        decoder.values_with_wilds(board, 3, rules),
    )


@compiled
def _versus_high(theirs: int, mine: int) -> float:
    return 1.0 if theirs > mine else 0.5 * (theirs == mine)


@compiled
def _versus_low(theirs: int, mine: int) -> float:
    return 0.0 if theirs == NO_LOW else _versus_high(mine, theirs)


@compiled
def _write_seat(block: Row, seat: Row, round_: int) -> None:
    block[f.LIVE], block[f.DEALER] = 1, seat[raw.DEALER]
    block[f.SHORT] = max(1 - seat[raw.STACK] * (raw.STACK_BETS / 10), 0)
    block[f.GOING], block[f.GOING + 1] = seat[raw.GOING_HIGH], seat[raw.GOING_LOW]
    for earlier in range(MAX_ROUNDS):
        if not seat[raw.WAGERS + earlier]:
            continue
        wagers = decoder.wagers_of(seat, earlier)
        block[f.WAGERS + earlier] = count(wagers) / 2
        block[f.RECENT_WAGERS + 2] += count(wagers) / 4
        if 0 <= round_ - earlier <= 1:
            block[f.RECENT_WAGERS + round_ - earlier] = count(wagers) / 2


@compiled
def _write_board(
    block: Row,
    board: int,
    values: tuple[Values, ...],
    own: Values,
    showing: tuple[Values, ...],
    rules: Record,
) -> None:
    board_high, board_low, wilds = values[0]
    toward_low = cards_toward_low(board, rules)
    block[f.BOARD + raw.CATEGORY] = category_of(board_high) / raw.CATEGORY_SCALE
    block[f.BOARD + raw.RANK] = rank_at(board_high, 0) / raw.RANK_SCALE
    block[f.BOARD + raw.LOW] = low_strength(board_low, rules["low"])
    block[f.BOARD + raw.LOW_DRAW] = toward_low / HAND_SIZE
    block[f.BOARD + raw.WILDS] = wilds / 4
    block[f.ALL_LOW] = toward_low >= min(count(board), HAND_SIZE)
    block[f.SUITED] = longest_suit(board & ~rules["wild_cards"]) / HAND_SIZE
    for level in range(f.WILD_LEVELS):
        board_high, board_low, _ = values[level]
        block[f.HIGH_VS_HAND + level] = _versus_high(board_high, own[0])
        block[f.LOW_VS_HAND + level] = _versus_low(board_low, own[1])
        block[f.HIGH_VS_BOARD + level] = _versus_high(board_high, showing[level][0])
        block[f.LOW_VS_BOARD + level] = _versus_low(board_low, showing[level][1])


@compiled
def _write_exchanges(
    block: Row, row: Row, seats_left: int, board: int, facts: Facts, own: Values, rules: Record
) -> None:
    """What the passes say of one rival."""
    sent = received = 0
    for number in range(rules["num_passes"]):
        distance = rules["pass_distances"][number]
        if distance == seats_left:
            sent |= decoder.passed_cards(row, raw.SENT, number, rules)
        elif sent:  # A card that came back may have gone on to another seat.
            sent &= ~decoder.passed_cards(row, raw.SENT, number, rules)
        if distance == rules["num_players"] - seats_left:
            received |= decoder.passed_cards(row, raw.RECEIVED, number, rules)
    sent &= ~(facts.hand | facts.rivals_show)
    if not sent | received:
        return
    _count_kinds(block[f.SENT :], sent, rules)
    _count_kinds(block[f.RECEIVED :], received, rules)
    if sent and count(board | sent) <= rules["hand_size"]:
        their_high, their_low, _ = decoder.values_with_wilds(board | sent, 1, rules)
        block[f.SENT_VS_HAND] = _versus_high(their_high, own[0])
        block[f.SENT_VS_HAND + 1] = _versus_low(their_low, own[1])


@compiled
def _count_kinds(values: Row, cards: int, rules: Record) -> None:
    naturals = cards & ~rules["wild_cards"]
    values[0] = count(cards & rules["wild_cards"]) / 3
    values[1] = count(naturals & _LOW_CARDS) / 3
    values[2] = count(naturals & ~_LOW_CARDS) / 3


@compiled
def _pool(features: Row, block: Row, wagered_last: bool) -> None:
    for place in range(f.SEAT_SIZE):
        features[f.RIVALS_SUM + place] += block[place] / 3
        features[f.RIVALS_MAX + place] = max(features[f.RIVALS_MAX + place], block[place])
    for place in range(f.SEAT_SIZE * wagered_last):
        features[f.AGGRESSOR + place] = block[place]
