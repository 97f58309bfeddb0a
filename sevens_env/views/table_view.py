"""A table as plain Python values, from one seat's view or with all cards open."""

from dataclasses import dataclass
from decimal import Decimal
from itertools import islice

import numpy as np

from sevens_env.actions import CALL, FOLD, RAISE, WAIT
from sevens_env.cards import NO_CARD, card_name
from sevens_env.compiled.bitsets import has, members_of
from sevens_env.engine.action_log import PublicAction, public_actions
from sevens_env.engine.betting import raise_target
from sevens_env.engine.flow import legal_actions
from sevens_env.engine.picking import picks_left
from sevens_env.engine.state import Phase
from sevens_env.engine.visibility import ALL_OPEN, visible_declarations, visible_hands
from sevens_env.errors import SevensError, brief, whole_number
from sevens_env.hands.card_sets import card_bit, cards_in
from sevens_env.rules.options import Rules
from sevens_env.rules.records import engine_rules
from sevens_env.rules.structure import Opening
from sevens_env.views.pots import PotView, pot_view

Cards = tuple[str, ...]
_DECLARATIONS = {(True, False): "high", (False, True): "low", (True, True): "both"}


@dataclass(frozen=True)
class SeatView:
    """One seat, as far as the viewer may know it. Cards are names such as "As".

    Attributes:
        stack: The chips that it has left.
        staked: All that it has put in during this hand, the ante included.
        bet: What it has put in during this betting round.
        folded: Whether it has folded.
        all_in: Whether it is still in the hand and has put in all its chips.
        cards: In dealing or reveal order, once there is one. None is a card hidden from the viewer.
        face_up: For each of `cards`, whether everyone can see it.
        picked: Its picks so far in this pass or ordering. Empty unless the viewer may know.
        sent: The cards that it sent in each pass so far. Empty unless the viewer may know.
        received: Likewise, the cards that it received.
        declared: "high", "low" or "both", once the viewer knows it.
        busted: Whether it declared both ways, and failed in the main pot.
        won_high: Its chips from high halves, from pots that were not split, and uncalled.
        won_low: Its chips from low halves.
        adjustment: In a hand from a card room, what rake and odd chips changed of its winnings.
    """

    stack: int
    staked: int
    bet: int
    folded: bool
    all_in: bool
    cards: tuple[str | None, ...]
    face_up: tuple[bool, ...]
    picked: Cards
    sent: tuple[Cards, ...]
    received: tuple[Cards, ...]
    declared: str | None
    busted: bool
    won_high: int
    won_low: int
    adjustment: int = 0

    @property
    def net(self) -> int:
        """What it has won in this hand, less all that it has put in."""
        return self.won_high + self.won_low + self.adjustment - self.staked


@dataclass(frozen=True)
class Bet:
    """A fold, call or raise, with its price.

    Attributes:
        seat: Whose it is.
        verb: "fold", "check", "call", "bet", "raise", "bring-in" or "complete".
        cost: The chips that it adds to the pot.
        total: All that the seat has then put in during this round: what a raise is to.
        all_in: Whether it takes the seat's last chip.
    """

    seat: int
    verb: str
    cost: int
    total: int
    all_in: bool


@dataclass(frozen=True)
class TableView:
    """A table at one moment, in plain values. An environment's `view` method returns one.

    Attributes:
        rules: The game and its options.
        viewer: The seat whose view this is, or None if all cards are open.
        hand_number: The hand's place in a match, from 0.
        phase: "passing", "ordering", "betting", "declaring" or "over".
        round: The pass or the betting round, from 0.
        dealer: The dealer's seat.
        actor: The seat to act, or None when the hand is over.
        pot: All the chips that have been put in during this hand.
        level: What each seat must have put in during this betting round to stay.
        shared: The spit or the community card, once there is one.
        seats: Each seat, from seat 0 clockwise.
        actions: The hand's public actions so far, each as (round, seat, action). Card picks are
            never among them, and blind declarations are added together at the showdown.
        pots: When the hand is over, the main pot and then the side pots, with their winners.
        decimals: In a hand played for money, its decimal places: with 2, every chip is a cent.
        room_rule: In a recorded hand, the first action so far that only a card room allows.
        raise_to: The level that the next raise would go to, from a stack that is deep enough.
        legal: The viewer's legal actions, or with all cards open the actor's. Empty while it waits.
        picks_left: How many cards that seat has still to pick in this pass or ordering.
    """

    rules: Rules
    viewer: int | None
    hand_number: int
    phase: str
    round: int
    dealer: int
    actor: int | None
    pot: int
    level: int
    shared: str | None
    seats: tuple[SeatView, ...]
    actions: tuple[PublicAction, ...] = ()
    pots: tuple[PotView, ...] = ()
    decimals: int = 0
    room_rule: str | None = None
    raise_to: int = 0
    legal: tuple[int, ...] = ()
    picks_left: int = 0

    @property
    def is_picking(self) -> bool:
        """Whether cards are being passed or ordered."""
        return self.phase in ("passing", "ordering")

    def price(self, action: int) -> Bet:
        """What a fold, call or raise would cost the seat to act, where it is legal."""
        if self.phase != "betting" or self.actor is None or action not in (FOLD, CALL, RAISE):
            raise SevensError(f"action {brief(action)} is no bet in the {self.phase!r} phase")
        seat = self.seats[self.actor]
        level = {FOLD: seat.bet, CALL: self.level, RAISE: self.raise_to}[action]
        return bet_costing(self, self.actor, action, min(level - seat.bet, seat.stack))

    def money(self, chips: int) -> Decimal:
        """Chips in the unit that the hand was played for, to show to people."""
        return in_money(chips, self.decimals)


def seat_name(seat: int) -> str:
    return f"player_{seat}"


def bet_costing(view: TableView, index: int, action: int, cost: int) -> Bet:
    """A seat's bet, if it adds `cost` chips to this table."""
    has_bring_in = view.round == 0 and view.rules.opening == Opening.BRING_IN
    if action == RAISE:
        completes = has_bring_in and view.level == view.rules.bring_in
        verb = "complete" if completes else "raise" if view.level else "bet"
    elif not cost:
        verb = "fold" if action == FOLD else "check"
    else:
        is_opened = any(seat.bet for seat in view.seats)
        verb = "call" if is_opened else "bring-in" if has_bring_in else "bet"
    seat = view.seats[index]
    return Bet(index, verb, cost, seat.bet + cost, cost == seat.stack)


def in_money(chips: int, decimals: int) -> Decimal:
    """Chips as an exact amount with this many decimal places.

    >>> f"{in_money(123450, 2):,} {in_money(15, 0):+}"
    '1,234.50 +15'
    """
    return Decimal(f"{chips}e-{decimals}")


def table_view(table: np.void, rules: Rules, viewer: int | None) -> TableView:
    """The engine's record as `viewer` may know it, or with None as all cards open."""
    if viewer is not None:
        viewer = whole_number("seat", viewer, 0, rules.num_players - 1)
    phase, seen_by = Phase(int(table["phase"])), ALL_OPEN if viewer is None else viewer
    hands, game = visible_hands(seen_by), engine_rules(rules)[0]
    declarations = visible_declarations(table, game, seen_by)
    chooser = max(int(table["actor"]), 0) if viewer is None else viewer
    return TableView(
        rules=rules,
        viewer=viewer,
        hand_number=int(table["hand_number"]),
        phase=phase.name.lower(),
        round=int(table["round"]),
        dealer=int(table["dealer"]),
        actor=None if phase == Phase.OVER else int(table["actor"]),
        pot=int(table["pot"]),
        level=int(table["level"]) if phase == Phase.BETTING else 0,
        shared=None if table["shared"] == NO_CARD else card_name(table["shared"]),
        seats=tuple(
            _seat_view(table, rules, index, has(hands, index), has(declarations, index))
            for index in range(rules.num_players)
        ),
        actions=public_actions(table),
        pots=tuple(map(pot_view, table["pots"][: table["num_pots"]])),
        raise_to=raise_target(table, game) if phase == Phase.BETTING else 0,
        legal=tuple(members_of(legal_actions(table, game, chooser) & ~(1 << WAIT))),
        picks_left=picks_left(table, game, chooser) if phase < Phase.BETTING else 0,
    )


def _seat_view(table: np.void, rules: Rules, index: int, is_open: bool, is_heard: bool) -> SeatView:
    seat, phase = table["seats"][index], table["phase"]
    shared = 0 if table["shared"] == NO_CARD else card_bit(table["shared"])
    placed = [int(card) for card in seat["cards"] if card != NO_CARD]
    cards = placed + [c for c in cards_in(seat["hand"]["cards"] & ~shared) if c not in placed]
    face_up = tuple(bool(card != NO_CARD) for card in seat["up_cards"][: len(cards)])
    declared = _DECLARATIONS.get((has(table["going_high"], index), has(table["going_low"], index)))
    is_live = has(table["live"], index)
    return SeatView(
        stack=int(seat["stack"]),
        staked=int(seat["staked"]),
        bet=int(seat["bets"][table["round"]]) if phase == Phase.BETTING else 0,
        folded=not is_live,
        all_in=is_live and not has(table["with_chips"], index),
        cards=tuple(
            card_name(card) if is_open or up else None
            for card, up in zip(cards, face_up, strict=True)
        ),
        face_up=face_up,
        picked=tuple(map(card_name, _picks(seat, phase))) if is_open else (),
        sent=_by_pass(seat["sent"].tolist(), rules) if is_open else (),
        received=_by_pass(seat["received"].tolist(), rules) if is_open else (),
        declared=declared if is_heard else None,
        busted=has(table["busted"], index),
        won_high=int(seat["won_high"]),
        won_low=int(seat["won_low"]),
    )


def _by_pass(cards: list[int], rules: Rules) -> tuple[Cards, ...]:
    """Split a seat's `sent` or `received` into the passes that have been made."""
    names = (card_name(card) for card in cards if card != NO_CARD)
    return tuple(filter(None, (tuple(islice(names, size)) for size, _ in rules.passes)))


def _picks(seat: np.void, phase: int) -> list[int]:
    """In the order chosen, where that matters."""
    picked = cards_in(seat["picked"])
    return list(seat["cards"][: len(picked)].tolist()) if phase == Phase.ORDERING else picked
