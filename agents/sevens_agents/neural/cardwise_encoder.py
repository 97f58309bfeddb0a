"""Computes the card-wise network's input features from observations.

Saved policies depend on every bit of the output, so it must never change.
"""

from sevens_agents.neural import cardwise_fields as out
from sevens_env.actions import FOLD, NUM_ACTIONS, RAISE
from sevens_env.arrays import Floats, Ints, Masks, Records
from sevens_env.compiled.bitsets import count, lowest, without_lowest
from sevens_env.compiled.decorators import Record, compiled, kernel
from sevens_env.hands.best import best_high, best_low, best_values_with
from sevens_env.hands.card_sets import (
    DEUCE,
    by_number,
    card_bit,
    cards_of_rank,
    longest_suit,
    suit_ranks,
)
from sevens_env.hands.low import cards_toward_low, low_strength
from sevens_env.hands.values import NO_LOW, category_of, rank_at
from sevens_env.observation import decoder
from sevens_env.observation import fields as f
from sevens_env.observation.decoder import Facts, Row, Values
from sevens_env.rules.structure import CARDS_PER_SEAT


@kernel
def encode(
    observations: Floats,
    masks: Masks,
    rules: Records,
    contexts: Floats,
    cards: Floats,
    actions: Ints,
) -> int:
    """Fill `contexts` and `cards`, and say which action each choice is: -1 if illegal.

    Returns the first row that no table could have given, or -1.
    """
    game = rules[0]
    for row in range(len(observations)):
        observation, context, mask = observations[row], contexts[row], masks[row]
        facts = decoder.facts_of(observation, game)
        if count(facts.hand) > game["hand_size"]:
            return row
        for place in range(out.CONTEXT_SIZE):
            context[place] = 0
        left = decoder.picks_left(observation) if game["num_reveals"] else 0
        if left:
            context[out.PICKS_LEFT + min(left, 6) - 1] = 1
        own = best_values_with(facts.kept, 0, game)
        dead = (facts.sent | facts.rivals_show) & ~facts.hand
        if not facts.is_passing:
            _write_seats(context, observation, facts, own, game)
        _write_ranks(context, facts.kept, facts.picked | facts.up, dead)
        _write_strength(context, facts.kept, own, game)
        for place in range(out.SITUATION_SIZE):
            context[out.SITUATION + place] = min(observation[f.PHASE + place], 10)
        context[out.MAY_RAISE] = mask[RAISE]

        slots, choices = cards.shape[1], by_number(decoder.plane_cards(mask))
        for slot in range(slots):
            for place in range(out.CARD_SIZE):
                cards[row, slot, place] = 0
            actions[row, slot] = card = lowest(choices) if choices else -1
            if choices:
                _write_card(cards[row, slot], card, facts, dead, own, game)
                cards[row, slot, out.LOSES_LOW] += context[out.LOW + 1]
            choices = without_lowest(choices)
        for action in range(FOLD, NUM_ACTIONS):
            actions[row, slots + action - FOLD] = action if mask[action] else -1
    return -1


@compiled
def _write_ranks(context: Row, kept: int, shown: int, dead: int) -> None:
    for rank in range(out.NUM_RANKS):
        context[out.KEPT_RANKS + rank] = cards_of_rank(kept, rank) / 2
        context[out.HAS_RANK + rank] = cards_of_rank(kept, rank) > 0
        context[out.SHOWN_RANKS + rank] = cards_of_rank(shown, rank) / 2
        context[out.DEAD_RANKS + rank] = cards_of_rank(dead, rank) / 4


@compiled
def _write_strength(context: Row, kept: int, own: Values, rules: Record) -> None:
    high, low, wilds = own
    context[out.CATEGORY + category_of(high)] = 1
    for rank in range(out.NUM_RANKS):
        context[out.TOP_RANK + rank] = (rank_at(high, 0) >= rank + DEUCE) / 2
    for place in range(3):
        context[out.KICKERS + place] = rank_at(high, place + 2) / f.RANK_SCALE
    context[out.LOW] = low_strength(low, rules["low"])
    context[out.BEST_LOW] = context[out.LOW] == 1
    for spare in range(1, 3):
        drawn_high, drawn_low, _ = best_values_with(kept, spare, rules)
        context[out.HIGH_DRAW + spare - 1] = category_of(drawn_high) / f.CATEGORY_SCALE
        context[out.LOW + spare] = low_strength(drawn_low, rules["low"])
    toward_low = cards_toward_low(kept, rules)
    for level in range(5):
        context[out.LOW_DRAW + level] = toward_low > level
        context[out.WILDS + level] = wilds > level
    context[out.LONGEST_SUIT] = longest_suit(kept & ~rules["wild_cards"]) / 4


@compiled
def _write_card(row: Row, card: int, facts: Facts, dead: int, own: Values, rules: Record) -> None:
    (high, _, wilds), kept = own, facts.kept
    rank, rest, naturals = card // 4, kept & ~card_bit(card), kept & ~rules["wild_cards"]
    rest_high, rest_wilds = best_high(rest, rules)
    row[out.CARD_RANK + rank] = 1
    row[out.IS_WILD] = not naturals & card_bit(card)
    row[out.OF_A_KIND] = cards_of_rank(naturals, rank) >= 2
    row[out.OF_A_KIND + 1] = cards_of_rank(naturals, rank) >= 3
    row[out.OF_A_SUIT] = count(suit_ranks(naturals, card % 4)) / 4
    row[out.MAKES_HIGH] = rank_at(high, 0) == rank + DEUCE
    row[out.LOSES_CATEGORY] = (category_of(high) - category_of(rest_high)) / 3
    row[out.LOSES_WILD] = rest_wilds < wilds
    row[out.LOSES_LOW_DRAW] = cards_toward_low(rest, rules) < cards_toward_low(kept, rules)
    row[out.LOSES_LOW] = -low_strength(best_low(rest, 1, rules), rules["low"])
    row[out.PAIRS_PICKED] = cards_of_rank(facts.picked, rank) > 0
    row[out.DEAD] = cards_of_rank(dead, rank) / 2


@compiled
def _write_seats(context: Row, observation: Row, facts: Facts, own: Values, rules: Record) -> None:
    # The observer's seat is written last, so its place in the context is free until then.
    own_seat, scratch = observation[f.COMMON_SIZE :], context[out.OWN_SEAT :]
    to_call, latest_wager, is_behind = observation[f.TO_CALL], 0.0, not own_seat[f.DEALER]
    for seats_left in range(1, rules["num_players"]):
        seat = observation[decoder.seat_start(seats_left) :]
        board = decoder.cards_of(seat) if seat[f.LIVE] else 0
        if board:
            _write_seat(scratch, seat, board | facts.shared, facts.round, own, rules)
            owes, recency = seat[f.BET] < own_seat[f.BET] + to_call, decoder.wager_recency(seat)
            scratch[out.STILL_TO_ACT] = owes if to_call else is_behind
            for place in range(out.SEAT_SIZE):
                greatest = context[out.RIVALS_MAX + place]
                context[out.RIVALS_SUM + place] += scratch[place] / 3
                context[out.RIVALS_MAX + place] = max(greatest, scratch[place])
                if recency > latest_wager:
                    context[out.AGGRESSOR + place] = scratch[place]
            latest_wager = max(latest_wager, recency)
        is_behind &= not seat[f.DEALER]
    _write_seat(scratch, own_seat, facts.up | facts.shared, facts.round, own, rules)
    scratch[out.STILL_TO_ACT] = 0
    context[out.ONE_RIVAL] = context[out.RIVALS_SUM + out.PRESENT] < 0.5


@compiled
def _write_seat(row: Row, seat: Row, board: int, round_: int, own: Values, rules: Record) -> None:
    high, low, _ = own
    row[out.PRESENT] = 1
    for place in range(5):
        row[out.BOARD + place] = seat[f.BOARD_STRENGTH + place]
    row[out.BOARD + f.WILDS] *= 3
    row[out.ALL_LOW] = cards_toward_low(board, rules) >= min(count(board), 5)
    row[out.SUITED] = longest_suit(board & ~rules["wild_cards"]) / 4
    for level in range(4):
        spare = level if level < 3 else CARDS_PER_SEAT
        their_high, their_low, _ = decoder.values_with_wilds(board, spare, rules)
        row[out.BEATS_HIGH + level] = their_high > high
        row[out.BEATS_LOW + level] = their_low < low
        row[out.TIES_LOW + level] = their_low == low and low != NO_LOW
        if level == 1:
            row[out.TIES_HIGH] = their_high == high
    row[out.GOING], row[out.GOING + 1] = seat[f.GOING_HIGH], seat[f.GOING_LOW]
    row[out.SHORT] = max(1 - seat[f.STACK] * (f.STACK_BETS / 10), 0)

    row[out.AGGRESSION] = row[out.AGGRESSION + 1] = row[out.AGGRESSION + 2] = 0
    for earlier in range(round_ + 1):
        wagers = decoder.wagers_of(seat, earlier)
        row[out.AGGRESSION] += count(wagers) / 4
        if earlier >= round_ - 1:
            row[out.AGGRESSION + 1 + round_ - earlier] = count(wagers)
