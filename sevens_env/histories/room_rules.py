"""Where card rooms play stud differently from us. Only a record with `room_rules` may use these.

The environments never use them. The replayer checks here any action that the engine refuses.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np

from sevens_env.actions import FOLD, RAISE
from sevens_env.cards import NO_CARD
from sevens_env.compiled.bitsets import count, has, members_of
from sevens_env.engine.betting import legal_bets
from sevens_env.engine.openers import best_board, lowest_door
from sevens_env.engine.state import NOBODY, first_from
from sevens_env.hands.values import PAIR, category_of
from sevens_env.rules.options import Rules
from sevens_env.rules.records import engine_rules
from sevens_env.views.hand_record import UNKNOWN, HandRecord
from sevens_env.views.table_view import TableView

MAX_RAKE = 0.25
"""The largest share of a seat's winnings that rake may take. More counts as a wrong result."""
USUAL_RAKE = 0.1
"""The largest share of a pot that a PHH hand's stacks alone may show as rake."""
_FOURTH_STREET = 1


def _unknown_boards(table: np.void, hand: HandRecord) -> int:
    """The set of seats with an up card so far that nobody wrote down."""
    boards = map(compress, hand.cards, table["seats"]["up_cards"] != NO_CARD)
    return sum((UNKNOWN in board) << seat for seat, board in enumerate(boards))


def possible_openers(table: np.void, hand: HandRecord, in_room: bool) -> set[int]:
    """Who may open this round, given that some up cards may be unknown.

    In a room so may any equal board, and the next best one when the best is all-in.
    """
    unknown, game = _unknown_boards(table, hand), engine_rules(hand.rules)[0]
    leaders, known = members_of(unknown & table["live"]), table.copy()
    highs = table["seats"]["board"]["high"]
    for seats in (table["live"], table["with_chips"]) if in_room else (table["live"],):
        known["live"] = seats & ~unknown
        if known["live"] and table["round"] == 0:
            leaders.append(lowest_door(known, game, known["live"]))
        elif known["live"]:
            best = best_board(known, game)
            equals = [seat for seat in members_of(known["live"]) if highs[seat] == highs[best]]
            leaders += equals if in_room else [best]
    return {int(first_from(int(table["to_act"]), seat)) for seat in leaders}


def room_bet(table: np.void, rules: Rules, seat: int, action: int) -> str | None:
    """For a bet that we refuse and a room allows, what it is in words."""
    if action != RAISE:
        return "fold to no bet" if action == FOLD and not table["must_open"] else None
    loose, what = table.copy(), "raise past the cap"
    if table["last_raiser"] == NOBODY:
        what = "completion that nobody can call in full"
        loose["seats"]["stack"][members_of(table["with_chips"] & ~(1 << seat))] += table["level"]
    elif not table["num_wagers"]:
        what, loose["acted"] = "raise of a short all-in", 0
    elif count(table["with_chips"]) == 2:
        loose["num_wagers"] = 0
    return what if has(legal_bets(loose, engine_rules(rules)[0], seat), RAISE) else None


def other_raises(table: np.void, hand: HandRecord) -> Iterator[tuple[int, int]]:
    """The raises that a room may allow besides ours, each as (the level raised from, its size)."""
    rules, unknown = hand.rules, _unknown_boards(table, hand)
    size, boards = int(table["bet_size"]), table["seats"]["board"][: rules.num_players]
    if rules.game == "stud" and table["round"] == _FOURTH_STREET:
        # A seat that has folded since the street was dealt still counts.
        for seat, board in enumerate(boards):
            may_pair = has(unknown, seat) or category_of(board["high"]) >= PAIR
            if may_pair and count(board["cards"]) == 2:
                yield int(table["full_level"]), rules.big_bet
    is_short_post = table["round"] == 0 and table["level"] < rules.bring_in
    if table["last_raiser"] != NOBODY or is_short_post:  # A whole bet on top of a short all-in.
        yield int(table["level"]), size


def matched_stakes(view: TableView) -> list[int]:
    """What each seat put in the pots of a finished hand, without any bet that nobody called."""
    stakes = [seat.staked for seat in view.seats]
    stakes[view.pots[-1].players[0]] -= view.pots[-1].uncalled
    return stakes


def allows_payoffs(view: TableView, payoffs: Sequence[int]) -> bool:
    """Whether a room's payoffs differ from ours only by rake and by rounding to whole chips."""
    rules = view.rules
    paid = [payoff + stake for stake, payoff in zip(matched_stakes(view), payoffs, strict=True)]
    # No file states its smallest chip. It makes up the small bet, and the stakes or the payments.
    stakes = rules.ante, rules.bring_in, rules.big_bet
    chip = max(math.gcd(rules.small_bet, *stakes), math.gcd(rules.small_bet, *paid))
    for seat, theirs in enumerate(paid):
        ours = rounding = 0
        for pot in view.pots:
            is_split = bool(pot.high.shares and pot.low.shares)
            for shares in (dict(pot.high.shares), dict(pot.low.shares)):
                if seat in shares:
                    ours += shares[seat] - pot.uncalled
                    rounding += is_split * (chip - 1) + (len(shares) - 1) * chip
        least = max(int(ours * (1 - MAX_RAKE)) - rounding, min(ours, 1))
        if not least <= theirs <= ours + rounding:
            return False
    return sum(payoffs) <= 0
