"""Checking a recorded hand by playing it through the engine.

The engine needs real cards, so it deals random ones in place of unknown ones. In stud, cards decide
who opens a round and who wins: `give_turn` and `finish` keep the random ones from deciding either.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sevens_env.actions import CALL, FOLD, RAISE, WAIT, action_name
from sevens_env.cards import NO_CARD
from sevens_env.compiled.bitsets import has, members_of
from sevens_env.engine.showdown import settle
from sevens_env.engine.state import LOG_SIZE
from sevens_env.errors import SevensError, brief, whole_number
from sevens_env.hands.values import NO_LOW
from sevens_env.histories.room_rules import (
    allows_payoffs,
    other_raises,
    possible_openers,
    room_bet,
)
from sevens_env.rules.options import MAX_CHIPS
from sevens_env.rules.records import engine_rules
from sevens_env.runtime.illegal_actions import as_action
from sevens_env.runtime.setup import arrange_table, fresh_tables
from sevens_env.runtime.table import Table
from sevens_env.views.hand_record import UNKNOWN, HandRecord
from sevens_env.views.table_view import TableView, in_money, seat_name

_ROOM_GAMES = ("stud8", "stud")
_DOWN_CARDS = (0, 1, 6)


class Replayer:
    """A table dealt from a record, which checks each action played. Errors use `names`."""

    def __init__(self, hand: HandRecord, names: Sequence[str] | None = None) -> None:
        self.hand, self.rules = hand, hand.rules
        self.names = names or list(map(seat_name, range(hand.rules.num_players)))
        self._has_unknowns = any(UNKNOWN in cards for cards in (*hand.cards, [hand.shared]))
        is_imported = self._has_unknowns or hand.mucked or hand.room_rules or hand.raises
        if is_imported and hand.rules.game not in _ROOM_GAMES:
            raise SevensError(
                "only stud8 and stud may have unknown cards, mucked hands or a room's rules, "
                f"not {hand.rules.game}"
            )
        self.table = _dealt_table(hand)
        self.record = self.table.record
        self.room_rule: str | None = None
        """The first thing so far that only a card room allows, in words."""
        self.raises: list[tuple[int, int]] = []
        """The raises so far whose size only a card room allows, as in `HandRecord.raises`."""
        self._recorded_raises = dict(hand.raises)

    @property
    def live(self) -> list[int]:
        return members_of(self.record["live"])

    def require_cards(self, counts: Sequence[int], has_shared: bool) -> None:
        """Refuse to go on unless the history has given every card that the engine has dealt."""
        due = self.record["num_cards"]
        for seat in self.live:
            if counts[seat] < due:
                raise SevensError(
                    f"{self.names[seat]} should have been dealt {due} cards by now, "
                    f"not {counts[seat]}"
                )
        if self.record["shared"] != NO_CARD and not has_shared:
            raise SevensError("the shared card should have been dealt by now")

    def give_turn(self, seat: int) -> None:
        """Let a seat open the round, if unknown up cards or a room's rules allow it."""
        if seat != self.table.actor and seat in self._openers(self.hand.room_rules):
            if seat not in self._openers(in_room=False):
                self._note_room_rule(f"seat {seat} to act first")
            self.table.give_turn(seat)

    def _note_room_rule(self, what: str) -> None:
        self.room_rule = self.room_rule or f"{what} in betting round {self.record['round'] + 1}"

    def _openers(self, in_room: bool) -> set[int]:
        """The seats that may open this round. Empty if only the engine's choice may."""
        if self.table.hand_is_over or self.record["acted"] or not (in_room or self._has_unknowns):
            return set()
        return possible_openers(self.record, self.hand, in_room)

    def check_turn(self, seat: int) -> int:
        """The legal actions of a seat that claims the turn."""
        if self.table.hand_is_over:
            raise SevensError("the hand has no decisions left")
        self.give_turn(seat)
        legal = self.table.observe(seat)[1]
        if legal != 1 << WAIT:
            return legal
        if seat not in self.live:
            raise SevensError(f"{self.names[seat]} has folded")
        openers = sorted(self._openers(self.hand.room_rules)) or [self.table.actor]
        due = " or ".join(self.names[opener] for opener in openers)
        raise SevensError(f"it is the turn of {due}, not of {self.names[seat]}")

    def play(self, seat: int, action: int, amount: int | None = None) -> None:
        """Play an action. `amount` is the level that it sets, if the history says."""
        seat = whole_number("the seat", seat, 0, self.rules.num_players - 1)
        action, legal = as_action(action, self.names[seat]), self.check_turn(seat)
        if self.record["log_length"] == LOG_SIZE:
            raise SevensError(f"the hand has more than {LOG_SIZE} rounds, raises and folds")
        if not has(legal, action):
            how = self.hand.room_rules and room_bet(self.record, self.rules, seat, action)
            if not how:
                choices = ", ".join(map(action_name, members_of(legal)))
                verb = action_name(action) if action in (FOLD, CALL, RAISE) else "choose that"
                raise SevensError(f"{self.names[seat]} may not {verb} now; legal: {choices}")
            self._note_room_rule(f"seat {seat}'s {how}")
            if action == RAISE and self.record["num_wagers"]:
                self.record["num_wagers"] -= 1  # The engine must not count past its cap.
        amount = self._recorded_raises.get(len(self.table.history), amount)
        if action == RAISE and amount is not None:
            self._size_raise(seat, amount)
        elif self.record["must_open"] and self.hand.room_rules and amount is not None:
            self._size_post(seat, amount)
        self.table.play(seat, action)

    def _size_post(self, seat: int, amount: int) -> None:
        """Let the others call only `amount`, if that is a whole stack and short of the bring-in."""
        if amount == self.record["seats"][seat]["stack"] < self.record["level"]:
            self.record["level"] = amount
            self.raises.append((len(self.table.history), amount))
            self._note_room_rule(f"the size of seat {seat}'s bring-in")

    def _size_raise(self, seat: int, amount: int) -> None:
        """Set the table so that the engine's next raise is to `amount`, if any rule allows that."""
        record, own = self.record, self.record["seats"][seat]
        all_in = int(own["stack"] + own["bets"][record["round"]])
        ours = int(record["full_level"]), int(record["bet_size"])
        choices = {min(sum(ours), all_in): ours}
        if amount not in choices and self.hand.room_rules:
            for other in other_raises(record, self.hand):
                choices.setdefault(min(sum(other), all_in), other)
        if amount not in choices:
            *legal, stated = (f"{in_money(n, self.hand.decimals):,}" for n in (*choices, amount))
            name = self.names[seat]
            raise SevensError(f"{name} can only make it {' or '.join(legal)}, not {stated}")
        if choices[amount] != ours:
            record["full_level"], record["bet_size"] = choices[amount]
            self.raises.append((len(self.table.history), amount))
            wager = "raise" if record["level"] else "bet"
            self._note_room_rule(f"the size of seat {seat}'s {wager}")

    def require_over(self) -> None:
        if not self.table.hand_is_over:
            raise SevensError("the actions stop before the hand is over")

    def finish(self, mucked: Sequence[int]) -> tuple[int, ...]:
        """The payoffs of the hand that is over, after these seats give up in turn."""
        at_showdown = self.live if len(self.live) > 1 else []
        if len(set(mucked)) < len(mucked) or not set(mucked) <= set(at_showdown):
            raise SevensError(
                f"mucked must list different seats of the showdown, {at_showdown}, "
                f"not {brief(list(mucked))}"
            )
        shown = [seat for seat in at_showdown if seat not in mucked]
        unknown = [seat for seat in shown if UNKNOWN in (*self.hand.cards[seat], self.hand.shared)]
        if unknown and len(shown) > 1:
            raise SevensError(
                f"{self.names[unknown[0]]} has unknown cards at the showdown, so nobody can tell "
                "who wins: give the cards, or muck the hand"
            )
        if unshown := [*mucked, *unknown]:
            self._settle_without(unshown)
        return tuple(self.table.payoffs())

    def _settle_without(self, unshown: list[int]) -> None:
        """An unshown hand loses to any that is shown, and to any that is given up later."""
        seats = self.record["seats"]
        seats["stack"] -= seats["won_high"] + seats["won_low"]
        seats["won_high"] = seats["won_low"] = 0
        for value, seat in enumerate(unshown, 1):
            seats[seat]["hand"]["high"], seats[seat]["hand"]["low"] = value, NO_LOW
        settle(self.record, engine_rules(self.rules)[0])
        seats["up_cards"][np.ix_(unshown, _DOWN_CARDS)] = NO_CARD

    def accepts(self, payoffs: Sequence[int]) -> bool:
        """Whether these can be the payoffs of the hand, after `finish`."""
        if list(payoffs) == self.table.payoffs():
            return True
        fits = self.hand.room_rules and len(payoffs) == self.rules.num_players
        if is_allowed := fits and allows_payoffs(self.table.view(), payoffs):
            self.room_rule = self.room_rule or "these payoffs"
        return is_allowed

    def view(self, viewer: int | None) -> TableView:
        """The table, with unknown cards face down for everyone and the recorded payoffs."""
        view, hand, seats = self.table.view(viewer), self.hand, []
        for seat, written, payoff in zip(view.seats, hand.cards, hand.payoffs, strict=True):
            known = [card != UNKNOWN for card in written]
            cards = tuple(card if ok else None for card, ok in zip(seat.cards, known, strict=False))
            face_up = tuple(up and ok for up, ok in zip(seat.face_up, known, strict=False))
            extra = payoff - seat.net if self.table.hand_is_over else 0
            stack = seat.stack + extra
            seats.append(replace(seat, cards=cards, face_up=face_up, stack=stack, adjustment=extra))
        view = replace(view, decimals=hand.decimals, room_rule=self.room_rule)
        shared = None if hand.shared == UNKNOWN else view.shared
        return replace(view, seats=tuple(seats), shared=shared)


def _dealt_table(hand: HandRecord) -> Table:
    rules, players = hand.rules, hand.rules.num_players
    for name in ("stacks", "cards", "names", "policies"):
        values = getattr(hand, name)
        if len(values) != players and (values or name in ("stacks", "cards")):
            raise SevensError(f"{name} must list {players} seats, not {len(values)}")
    records = fresh_tables(rules, [0])
    setup = {
        "dealer": hand.dealer,
        "cards": [[None if card == UNKNOWN else card for card in cards] for cards in hand.cards],
        "shared": None if hand.shared == UNKNOWN else hand.shared,
    }
    arrange_table(records[0], rules, setup)
    # Later in a match, one stack may be larger than any could start.
    stacks = [whole_number("each stack", stack, 1) for stack in hand.stacks]
    whole_number("the sum of the stacks", sum(stacks), players, players * MAX_CHIPS)
    records[0]["seats"]["stack"][:players] = stacks
    records["hand_number"] = whole_number("hand_number", hand.hand_number, 0, rules.hands - 1)
    table = Table(rules, seed=0)
    table.start(records)
    return table
