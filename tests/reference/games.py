"""Each game from the deal to the showdown. Each returns the live seats' final cards."""

from tests.reference.actions import BOTH, CALL, FOLD, HIGH, LOW, Turn
from tests.reference.betting import Round
from tests.reference.cards import rank
from tests.reference.hands import best_high, best_low

DOOR = 2
UP_CARDS = slice(2, 6)


def pick(table, seat, count):
    picks = []
    for _ in range(count):
        picks.append((yield Turn(seat, set(table.held[seat]) - set(picks))))
    return picks


def passing(table):
    rules = table.rules
    table.deal(rules.hand_size)
    for count, seats_left in rules.passes:
        sent = {}
        for seat in table.live():
            sent[seat] = yield from pick(table, seat, count)
        for seat in table.live():
            kept = [card for card in table.held[seat] if card not in sent[seat]]
            table.held[seat] = kept + sent[(seat - seats_left) % table.size]
    for seat in table.live():
        yield from pick(table, seat, rules.reveal_rounds)
    for number in range(rules.reveal_rounds):
        betting = Round(table, rules.bet, cap=rules.bet_cap)
        yield from betting.play(table.dealer + 1 + number)
    if table.is_contested():
        for seat in table.live():
            table.declared[seat] = yield Turn(seat, {LOW, HIGH, BOTH})
    return {seat: table.held[seat] for seat in table.live()}


def board_values(table, shared=()):
    return {
        seat: best_high([*table.held[seat][UP_CARDS], *shared], table.rules)
        for seat in table.live()
    }


def best_board(table, values, ties="seat"):
    tied = [seat for seat, value in values.items() if value == max(values.values())]
    table.events["tied boards"] += len(tied) > 1
    if ties == "suit":
        return max(tied, key=lambda seat: sorted(table.held[seat][UP_CARDS], reverse=True))
    return tied[0]


def bring_in_seat(table):
    key = rank if table.rules.bring_in_ties == "seat" else int
    lowest = min(table.live(), key=lambda seat: key(table.held[seat][DOOR]))
    return next(seat for seat in table.clockwise_from(lowest) if table.stacks[seat])


def stud(table):
    rules = table.rules
    table.deal(3)
    if len(table.with_chips()) > 1:
        betting = Round(table, rules.small_bet, rules.max_raises + 1)
        seat = bring_in_seat(table)
        yield from betting.bring_in(seat, rules.bring_in)
        yield from betting.play(seat + 1)
    community = []
    for street in (4, 5, 6, 7):
        if not table.is_contested():
            break
        if street == 7 and table.undealt() < len(table.live()):
            table.events["community card"] += 1
            community = [table.shared]
        else:
            table.deal()
        bet = rules.small_bet if street == 4 else rules.big_bet
        first = best_board(table, board_values(table), rules.board_ties)
        yield from Round(table, bet, rules.max_raises + 1).play(first)
    return {seat: table.held[seat] + community for seat in table.live()}


def spit_opening_round(table):
    while len(table.with_chips()) > 1:
        seat = min(table.with_chips(), key=lambda seat: rank(table.held[seat][DOOR]))
        if (yield Turn(seat, {FOLD, CALL})) == FOLD:
            table.events["opening fold"] += 1
            table.folded.add(seat)
            continue
        betting = Round(table, table.rules.small_bet, table.rules.max_raises + 1)
        betting.open_with_full_wager(seat)
        yield from betting.play(seat + 1)
        return


def spit(table):
    rules = table.rules
    table.deal(3)
    yield from spit_opening_round(table)
    for own_cards in (3, 4, 5, 6, 7):
        if not table.is_contested():
            break
        if own_cards > 3:
            table.deal()
        values = board_values(table, [table.shared])
        pair_shows = any(value.rung > 0 for value in values.values())
        is_big = pair_shows or (own_cards == 7 and rules.big_last_round)
        betting = Round(table, rules.big_bet if is_big else rules.small_bet, rules.max_raises + 1)
        yield from betting.play(best_board(table, values))
    hands = {seat: [*table.held[seat], table.shared] for seat in table.live()}
    if table.is_contested():
        first = betting.last_raiser
        if first is None:
            first = best_board(table, board_values(table, [table.shared]))
        for seat in table.clockwise_from(first):
            if seat in hands:
                has_low = best_low(hands[seat], rules) is not None
                table.declared[seat] = yield Turn(seat, {LOW, HIGH, BOTH} if has_low else {HIGH})
    return hands


PLAY = {"passing": passing, "stud8": stud, "spit": spit, "makes_it": stud, "stud": stud}
