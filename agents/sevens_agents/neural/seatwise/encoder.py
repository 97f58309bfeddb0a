"""Computes the seat-wise network's inputs from observations.

Saved policies depend on every bit of the output, so it must never change.
"""

import math
from typing import Any

import numpy as np

from sevens_agents.neural.seatwise import fields as out
from sevens_agents.neural.seatwise.holdings import (
    CACHE_SIZE,
    HOLDING,
    SPARE_WILDS,
    add_ranks,
    values_of,
    write_comparison,
    write_holding,
    write_outline,
)
from sevens_agents.neural.seatwise.rulewise import write_rulewise
from sevens_env.actions import FOLD, NUM_ACTIONS, RAISE
from sevens_env.arrays import Floats, Ints, Masks, Records, aligned_zeros
from sevens_env.compiled.bitsets import count, highest, lowest, without_lowest
from sevens_env.compiled.decorators import Record, compiled, inlined, kernel
from sevens_env.engine.state import ALL_WAGERS, Phase
from sevens_env.hands.card_sets import (
    ACE,
    DECK,
    EVERY_SUIT,
    LANE,
    LANE_BITS,
    by_number,
    card_bit,
    cards_of_rank,
    ranks_in,
    suit_ranks,
)
from sevens_env.hands.low import EIGHT_OR_UNDER, cards_toward_low
from sevens_env.hands.wilds import PARTNERS
from sevens_env.observation import decoder
from sevens_env.observation import fields as f
from sevens_env.observation.decoder import Facts, Row, Values
from sevens_env.rules.structure import CARDS_PER_SEAT, MAX_PASSED, Opening

_DECLARING = f.PHASE + Phase.DECLARING.value
_LOW_CARDS = (EIGHT_OR_UNDER | 1 << ACE) * EVERY_SUIT & DECK


def encode(
    observations: Floats,
    masks: Masks,
    rules: Records,
    contexts: Floats,
    rows: Floats,
    actions: Ints,
) -> int:
    """Fill `contexts` and `rows`, and say which action each choice is: -1 if illegal.

    Returns the first decision that no table could have given, or -1.
    """
    cache, is_rulewise = aligned_zeros((CACHE_SIZE,), HOLDING), contexts.shape[1] > out.CONTEXT_SIZE
    return encode_with(observations, masks, rules, contexts, rows, actions, cache, is_rulewise)


@kernel
def encode_with(
    observations: Floats,
    masks: Masks,
    rules: Records,
    contexts: Floats,
    rows: Floats,
    actions: Ints,
    cache: Records,
    is_rulewise: bool,
) -> int:
    game = rules[0]
    for index in range(len(observations)):
        seen, mask, context = observations[index], masks[index], contexts[index]
        facts = decoder.facts_of(seen, game)
        if count(facts.hand) > game["hand_size"]:
            return index
        _clear(context, out.RULEWISE_CONTEXT_SIZE if is_rulewise else out.CONTEXT_SIZE)
        for slot in range(out.SLOTS):
            _clear(rows[index, slot], out.RULEWISE_ROW_SIZE if is_rulewise else out.ROW_SIZE)
            actions[index, slot] = -1
        for action in range(FOLD, NUM_ACTIONS):
            actions[index, out.SLOTS + action - FOLD] = action if mask[action] else -1
        context[out.SEATS] = (game["max_players"] - game["num_players"]) / 4
        if facts.is_passing or facts.is_ordering:
            legal = decoder.plane_cards(mask)
            _write_picks(context, rows[index], actions[index], seen, facts, legal, game, cache)
        else:
            context[out.MAY], context[out.MAY + 1] = mask[FOLD] != 0, mask[RAISE] != 0
            _write_betting(context, rows[index], seen, facts, game, cache)
        if is_rulewise:
            write_rulewise(context, rows[index], actions[index], seen, facts, game)
    return -1


@inlined
def _clear(row: Row, length: int) -> None:
    for place in range(length):
        row[place] = 0


@compiled
def _write_picks(
    context: Row,
    rows: Floats,
    actions: Ints,
    seen: Row,
    facts: Facts,
    legal: int,
    rules: Record,
    cache: Records,
) -> None:
    picks, is_pass = seen[decoder.picks_start(seen) :], facts.is_passing
    hand, kept, picked = facts.hand, facts.kept, facts.picked
    dead, unseen = facts.sent & ~hand, rules["deck"] & ~(hand | facts.sent)
    high, low, wilds = _write_own_cards(context, kept, picked, dead, unseen, rules, cache)[0]
    add_ranks(context[out.RECEIVED :], decoder.coded_cards(picks[f.RECEIVED :], MAX_PASSED))
    context[out.STAGE] = Phase.PASSING.value if is_pass else Phase.ORDERING.value
    context[out.ROUND + (facts.round if is_pass else min(count(picked), 5))] = 1
    context[out.PICKS_LEFT + min(max(decoder.picks_left(seen), 1), 3) - 1] = is_pass
    context[out.POSITION + -(_dealer(seen, rules) + 1) % rules["num_players"]] = 1

    choices, naturals = by_number(legal & hand), kept & ~rules["wild_cards"]
    for slot in range(min(count(choices), out.SLOTS)):
        actions[slot] = card = lowest(choices)
        choices = without_lowest(choices)
        row, rank, rest = rows[slot], card // 4, kept & ~card_bit(card)
        if is_pass:
            without = write_holding(row, rest, unseen, rules, cache)
            row[out.PARTNERS] = count(_partners(rest, rules) & unseen) / 8
        else:
            write_holding(row, picked | card_bit(card), unseen, rules, cache)
            without = values_of(rest, 0, rules, cache)
        row[out.CARD_RANK + rank] = 1
        row[out.IS_WILD] = card_bit(card) & rules["wild_cards"] != 0
        row[out.OF_A_KIND] = cards_of_rank(rest, rank) / 2
        row[out.OF_A_SUIT] = count(suit_ranks(naturals & rest, card % 4)) / 4
        row[out.PAIRS_PICKED] = cards_of_rank(picked, rank) / 2
        row[out.DEAD] = cards_of_rank(dead, rank) / 2
        row[out.NEEDED], row[out.NEEDED + 1] = without[0] < high, without[1] > low
        row[out.NEEDED + 2] = without[2] < wilds


@compiled
def _partners(cards: int, rules: Record) -> int:
    partners, cards = 0, cards & ~rules["wild_cards"]
    while cards and rules["max_composites"]:
        partners |= PARTNERS[lowest(cards)]
        cards = without_lowest(cards)
    return partners


@compiled
def _write_own_cards(
    context: Row, hand: int, shown: int, dead: int, unseen: int, rules: Record, cache: Records
) -> tuple[Values, Values]:
    """Returns the values of the hand, and of what it shows."""
    add_ranks(context[out.DEAD_RANKS :], dead)
    naturals, of_its_ranks = hand & ~rules["wild_cards"], ranks_in(hand) * EVERY_SUIT
    longest = 0
    for suit in range(4):  # The most cards in hand, and then the most unseen.
        lane: Any = np.int64(LANE) << LANE_BITS * suit
        longest = max(longest, count(naturals & lane) * LANE_BITS + count(unseen & lane))
    context[out.OUTS] = count(unseen & rules["wild_cards"]) / 8
    context[out.OUTS + 1] = longest % LANE_BITS / 8
    context[out.OUTS + 2] = count(unseen & _LOW_CARDS & ~of_its_ranks) / 16
    context[out.OUTS + 3] = count(unseen & of_its_ranks) / 16
    return (
        write_holding(context[out.HAND :], hand, unseen, rules, cache),
        write_holding(context[out.SHOWN :], shown, unseen, rules, cache),
    )


@compiled
def _write_betting(
    context: Row, rows: Floats, seen: Row, facts: Facts, rules: Record, cache: Records
) -> None:
    seats, round_, known = rules["num_players"], facts.round, facts.rivals_show | facts.sent
    if rules["num_reveals"]:
        for place, later in enumerate((round_ + 1, np.int64(rules["num_reveals"]))):
            cards = decoder.own_up_cards(seen, later, rules)  # type: ignore[arg-type]
            write_outline(context[out.TO_SHOW + place * out.OUTLINE_SIZE :], cards, rules, cache)
    board, unseen = facts.up | facts.shared, rules["deck"] & ~(known | facts.hand)
    held, showing = _write_own_cards(
        context, facts.hand, board, known & ~facts.hand, unseen, rules, cache
    )
    _write_wagers(context[out.OWN_WAGERS :], seen[f.COMMON_SIZE :], round_)
    _write_prices(context, seen)

    rivals, best_board, best_seat, dealer = 0, showing[0] * seats, 0, _dealer(seen, rules)
    best_board += dealer  # Of equal boards, the nearest to the dealer's left is first.
    for seats_left in range(1, seats):
        seat = seen[decoder.seat_start(seats_left) :]
        if not seat[f.LIVE]:
            continue
        row, theirs = rows[rivals], decoder.cards_of(seat) | facts.shared
        rivals += 1
        high = _write_rival(row, seat, theirs, round_, held, unseen, rules, cache)
        row[out.SEATS_LEFT + seats_left - 1] = 1
        row[out.AGAINST_BOARD] = high > showing[0]
        row[out.AGAINST_BOARD + 1] = cards_toward_low(theirs, rules) > cards_toward_low(
            board, rules
        )
        if rules["num_passes"]:
            _write_passes(
                row, seen, seats_left, theirs, facts.hand | facts.rivals_show, held, rules, cache
            )
        claim = high * seats + (dealer - seats_left) % seats
        if claim > best_board:
            best_board, best_seat = claim, seats_left
    is_rotating = rules["opening"] == Opening.ROTATING
    opener = (dealer + 1 + round_) % seats if is_rotating else best_seat
    context[out.POSITION + -opener % seats] = 1
    context[out.RIVALS + max(rivals, 1) - 1] = context[out.ROUND + round_] = 1
    context[out.STAGE], context[out.DECLARING] = Phase.BETTING.value, seen[_DECLARING] != 0
    if not seen[_DECLARING]:
        _write_turn_order(context, rows, seen, opener or seats, rules)


@compiled
def _dealer(seen: Row, rules: Record) -> int:
    """How many seats to the observer's left it is."""
    for seats_left in range(rules["num_players"]):
        if seen[decoder.seat_start(seats_left) + f.DEALER]:
            return seats_left
    return 0


@compiled
def _write_prices(context: Row, seen: Row) -> None:
    context[out.PRICES] = math.log(1 + _bounded(seen[f.POT], 100) * f.POT_BETS) / 2
    context[out.PRICES + 1] = _bounded(seen[f.TO_CALL], 10) / 2
    context[out.PRICES + 2] = _bounded(seen[f.TO_RAISE], 10) / 2
    context[out.PRICES + 3] = _bounded(seen[f.COMMON_SIZE + f.BET], 10) / 2
    context[out.PRICES + 4] = _bounded(seen[f.POT_ODDS], 1) * 5


@inlined
def _bounded(value: float, most: float) -> float:
    return min(max(value, 0.0), most)


@compiled
def _write_wagers(row: Row, seat: Row, round_: int) -> None:
    for earlier in range(round_ + 1):
        wagers = decoder.wagers_of(seat, earlier)
        if wagers:
            opened = wagers >= ALL_WAGERS // 2
            row[out.OPENED + earlier], row[out.RAISED + earlier] = opened, count(wagers) - opened
            if earlier >= round_ - 1:
                row[out.RECENT + round_ - earlier] = count(wagers)
    row[out.SHORT] = _bounded(1 - seat[f.STACK] * (f.STACK_BETS / 5), 1)


@compiled
def _write_rival(
    row: Row,
    seat: Row,
    board: int,
    round_: int,
    own: Values,
    unseen: int,
    rules: Record,
    cache: Records,
) -> int:
    """Returns the board's best high."""
    high = write_holding(row, board, unseen, rules, cache)[0]
    hidden = max(rules["hand_size"] - count(board), 0)
    for level in range(SPARE_WILDS):
        theirs = values_of(board, min(level, hidden), rules, cache)
        write_comparison(row[out.AGAINST_HAND + level * out.COMPARISON_SIZE :], theirs, own)
    _write_wagers(row[out.RIVAL_WAGERS :], seat, round_)
    row[out.GOING], row[out.GOING + 1] = seat[f.GOING_HIGH] != 0, seat[f.GOING_LOW] != 0
    last = 0
    for place in range(CARDS_PER_SEAT):
        last = decoder.coded_cards(seat[f.CARDS + place :]) or last
    before = board & ~last
    row[out.LAST_CARD] = last & rules["wild_cards"] != 0
    row[out.LAST_CARD + 1] = cards_toward_low(board, rules) > cards_toward_low(before, rules)
    row[out.LAST_CARD + 2] = before & EVERY_SUIT << highest(last) % LANE_BITS != 0
    return high


@compiled
def _write_passes(
    row: Row,
    seen: Row,
    seats_left: int,
    board: int,
    exposed: int,
    own: Values,
    rules: Record,
    cache: Records,
) -> None:
    sent = received = 0
    for pass_ in range(rules["num_passes"]):
        if rules["pass_distances"][pass_] == seats_left:
            sent |= decoder.passed_cards(seen, f.SENT, pass_, rules)
        if rules["pass_distances"][pass_] + seats_left == rules["num_players"]:
            received |= decoder.passed_cards(seen, f.RECEIVED, pass_, rules)
    add_ranks(row[out.RECEIVED_FROM :], received)
    add_ranks(row[out.SENT_TO :], sent & ~exposed)
    row[out.SENT_SHOWN] = count(sent & board) / 2
    if sent & ~exposed:
        for spare in range(2):
            theirs = values_of(board | sent & ~exposed, spare, rules, cache)
            write_comparison(row[out.WITH_SENT + spare * out.COMPARISON_SIZE :], theirs, own)


@compiled
def _write_turn_order(context: Row, rows: Floats, seen: Row, opener: int, rules: Record) -> None:
    """Rivals act later if they have not matched the bet or, without one, sit before the opener."""
    level, slot = seen[f.COMMON_SIZE + f.BET] + seen[f.TO_CALL], 0
    for seats_left in range(1, rules["num_players"]):
        seat = seen[decoder.seat_start(seats_left) :]
        if seat[f.LIVE]:
            is_behind = seat[f.BET] < 0.999 * level if seen[f.TO_CALL] else seats_left < opener
            rows[slot, out.STILL_TO_ACT] = is_behind
            context[out.BEHIND] += is_behind / 2
            slot += 1
