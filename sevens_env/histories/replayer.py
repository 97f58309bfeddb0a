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
from sevens_env.engine.openers import best_board, lowest_door
from sevens_env.engine.showdown import settle
from sevens_env.engine.state import first_from
from sevens_env.errors import SevensError, whole_number
from sevens_env.hands.values import NO_LOW
from sevens_env.histories.error_context import located, quoted
from sevens_env.rules.options import MAX_CHIPS
from sevens_env.rules.records import engine_rules
from sevens_env.runtime.illegal_actions import as_action
from sevens_env.runtime.setup import apply_setup, fresh_tables
from sevens_env.runtime.table import Table
from sevens_env.views.hand_record import UNKNOWN, HandRecord, cards_dealt
from sevens_env.views.table_view import TableView

_GAMES_WITH_UNKNOWNS = ("stud8", "stud")
_DOWN_CARDS = (0, 1, 6)


class Replayer:
    """A table dealt from a record, which checks each action played. Errors use `names`."""

    def __init__(self, hand: HandRecord, names: Sequence[str] | None = None) -> None:
        self.hand, self.rules = hand, hand.rules
        self.names = names or [f"player_{seat}" for seat in range(hand.rules.num_players)]
        self._has_unknowns = any(UNKNOWN in cards for cards in (*hand.cards, [hand.shared]))
        if (self._has_unknowns or hand.mucked) and hand.rules.game not in _GAMES_WITH_UNKNOWNS:
            raise SevensError(
                f"only stud8 and stud may have unknown cards or mucked hands, not {hand.rules.game}"
            )
        self.table = _dealt_table(hand)
        self.record = self.table.record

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
        """Let a seat open the round, if unknown up cards leave that possible."""
        is_opening = not self.table.hand_is_over and not self.record["acted"]
        if self._has_unknowns and is_opening and seat in self._possible_openers():
            self.record["actor"] = self.table.actor = seat

    def _possible_openers(self) -> set[int]:
        unknown = [seat for seat in self.live if self._has_unknown_board(seat)]
        known = self.record.copy()
        known["live"] &= ~sum(1 << seat for seat in unknown)
        leaders, rules = unknown, engine_rules(self.rules)[0]
        if known["live"]:
            is_first = known["round"] == 0
            leaders.append(
                lowest_door(known, rules, known["live"]) if is_first else best_board(known, rules)
            )
        return {int(first_from(int(known["to_act"]), seat)) for seat in leaders}

    def _has_unknown_board(self, seat: int) -> bool:
        board = zip(self.hand.cards[seat], self.record["seats"][seat]["up_cards"], strict=False)
        return any(card == UNKNOWN and up != NO_CARD for card, up in board)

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
        if self._has_unknowns and not self.record["acted"]:
            due = " or ".join(self.names[opener] for opener in sorted(self._possible_openers()))
        else:
            due = self.names[self.table.actor]
        raise SevensError(f"it is the turn of {due}, not of {self.names[seat]}")

    def play(self, seat: int, action: int) -> None:
        seat = whole_number("the seat", seat, 0, self.rules.num_players - 1)
        action, legal = as_action(action, self.names[seat]), self.check_turn(seat)
        if not has(legal, action):
            choices = ", ".join(map(action_name, members_of(legal)))
            verb = action_name(action) if action in (FOLD, CALL, RAISE) else "choose that"
            raise SevensError(f"{self.names[seat]} may not {verb} now; legal: {choices}")
        self.table.play(seat, action)

    def require_over(self) -> None:
        if not self.table.hand_is_over:
            raise SevensError("the actions stop before the hand is over")

    def finish(self, mucked: Sequence[int]) -> tuple[int, ...]:
        """The payoffs of the hand that is over, after these seats give up in turn."""
        at_showdown = self.live if len(self.live) > 1 else []
        if len(set(mucked)) < len(mucked) or not set(mucked) <= set(at_showdown):
            raise SevensError(
                f"mucked must list different seats of the showdown, {at_showdown}, "
                f"not {list(mucked)}"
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

    def finish_recorded(self) -> None:
        """Refuse the record unless its cards and its result are the engine's."""
        self.require_over()
        listed = list(map(len, self.hand.cards))
        for seat, dealt in enumerate(cards_dealt(self.record, self.rules)):
            if listed[seat] != dealt:
                raise SevensError(f"{self.names[seat]} is dealt {dealt} cards, not {listed[seat]}")
        if (self.record["shared"] == NO_CARD) != (self.hand.shared is None):
            which = "a" if self.hand.shared is None else "no"
            raise SevensError(f"shared is {self.hand.shared!r}, but {which} shared card is dealt")
        payoffs = self.finish(self.hand.mucked)
        if payoffs != tuple(self.hand.payoffs):
            raise SevensError(
                f"the payoffs are recorded as {list(self.hand.payoffs)}, "
                f"but the rules give {list(payoffs)}"
            )

    def view(self, viewer: int | None) -> TableView:
        """The table, with each unknown card face down for everyone."""
        view = self.table.view(viewer)
        if not self._has_unknowns:
            return view
        seats = []
        for seat, written in zip(view.seats, self.hand.cards, strict=True):
            known = [card != UNKNOWN for card in written]
            cards = tuple(card if ok else None for card, ok in zip(seat.cards, known, strict=False))
            face_up = tuple(up and ok for up, ok in zip(seat.face_up, known, strict=False))
            seats.append(replace(seat, cards=cards, face_up=face_up))
        shared = None if self.hand.shared == UNKNOWN else view.shared
        return replace(view, seats=tuple(seats), shared=shared)


def check_record(hand: HandRecord) -> None:
    """Refuse a record that breaks the rules, or whose result is not theirs."""
    if not isinstance(hand, HandRecord):
        raise SevensError(f"a hand must be one HandRecord, not {quoted(hand)}")
    replayer = Replayer(hand)
    for number, (seat, action) in enumerate(hand.actions, 1):
        with located(f"action {number}"):
            replayer.require_cards(list(map(len, hand.cards)), hand.shared is not None)
            replayer.play(seat, action)
    replayer.finish_recorded()


def _dealt_table(hand: HandRecord) -> Table:
    rules, players = hand.rules, hand.rules.num_players
    for name, values in (("stacks", hand.stacks), ("cards", hand.cards)):
        if len(values) != players:
            raise SevensError(f"{name} must list {players} seats, not {len(values)}")
    records = fresh_tables(rules, [0])
    setup = {
        "dealer": hand.dealer,
        "cards": [[None if card == UNKNOWN else card for card in cards] for cards in hand.cards],
        "shared": None if hand.shared == UNKNOWN else hand.shared,
    }
    apply_setup(records[0], rules, setup)
    # Later in a match, one stack may be larger than any could start.
    stacks = [whole_number("each stack", stack, 1) for stack in hand.stacks]
    whole_number("the sum of the stacks", sum(stacks), players, players * MAX_CHIPS)
    records[0]["seats"]["stack"][:players] = stacks
    records["hand_number"] = whole_number("hand_number", hand.hand_number, 0, rules.hands - 1)
    table = Table(rules, seed=0)
    table.start(records)
    return table
