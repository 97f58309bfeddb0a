"""What happens in a hand, as typed events.

Events are made from one viewer's views alone, and an action is read only if it is a bet, which is
public. So an event holds nothing that its viewer may not know. A hidden card is None.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from sevens_env.rules.structure import Street
from sevens_env.views.best_hands import BestHands, evaluate
from sevens_env.views.pots import PotView
from sevens_env.views.table_view import Bet, Cards, SeatView, TableView, bet_costing


@dataclass(frozen=True)
class BoughtIn:
    seat: int
    chips: int


@dataclass(frozen=True)
class HandStarted:
    dealer: int
    ante: int


@dataclass(frozen=True)
class SeatDealt:
    seat: int
    stack: int
    """Before the ante."""
    all_in: bool
    cards: tuple[str | None, ...]


@dataclass(frozen=True)
class Passed:
    round: int
    known: tuple[tuple[int, int, Cards], ...]
    """(sender, receiver, cards) for each pass that the viewer saw."""


@dataclass(frozen=True)
class Ordered:
    known: tuple[tuple[int, tuple[str | None, ...]], ...]
    """(seat, its cards in order) for each hand that the viewer sees."""


@dataclass(frozen=True)
class StreetDealt:
    round: int
    street: Street
    cards: tuple[tuple[int, str | None], ...]
    """(seat, card) for each live seat."""


@dataclass(frozen=True)
class SharedDealt:
    round: int
    card: str | None


@dataclass(frozen=True)
class Declared:
    seat: int
    declaration: str


class Contender(NamedTuple):
    """A seat that is still in when the hand ends."""

    seat: int
    cards: tuple[str | None, ...]
    declared: str | None
    best: BestHands | None
    """None unless it showed all its cards."""


@dataclass(frozen=True)
class HandEnded:
    contenders: tuple[Contender, ...]
    pots: tuple[PotView, ...]
    """Each says who was in it, what went back uncalled, who had the best hands and who was paid."""
    rake: int
    room_payments: tuple[tuple[int, int], ...]
    """(seat, chips) for each seat that a card room paid otherwise than `pots` says."""


_Cards = SeatDealt | Passed | Ordered | StreetDealt | SharedDealt
Event = BoughtIn | HandStarted | _Cards | Bet | Declared | HandEnded


class Moment(NamedTuple):
    """Some events, and the table after them."""

    events: tuple[Event, ...]
    view: TableView


def deal_events(view: TableView) -> tuple[Event, ...]:
    """All that came before a hand's first decision, from the view at that decision."""
    dealt = (
        SeatDealt(index, seat.stack - seat.net, seat.all_in, seat.cards[: view.rules.hole_cards])
        for index, seat in enumerate(view.seats)
    )
    return HandStarted(view.dealer, view.rules.ante), *dealt, *_sequel(view, 0)


def action_events(before: TableView, seat: int, action: int, after: TableView) -> tuple[Event, ...]:
    """A decision and all that followed. Picks and blind declarations give none until the last."""
    if before.phase == "betting":
        return bet_made(before, seat, action, after), *_sequel(after, before.round + 1)
    if before.phase == "declaring":
        declared = (
            Declared(index, now.declared)
            for index, (was, now) in enumerate(zip(before.seats, after.seats, strict=True))
            if now.declared and not was.declared
        )
        return *declared, *_sequel(after, before.round + 1)
    if (before.phase, before.round) == (after.phase, after.round):
        return ()
    if before.phase == "passing":
        return Passed(before.round, tuple(_known_passes(after, before.round))), *_sequel(after, 0)
    seen = ((n, each.cards) for n, each in enumerate(after.seats) if after.viewer in (None, n))
    return Ordered(tuple(seen)), *_sequel(after, 0)


def bet_made(before: TableView, seat: int, action: int, after: TableView) -> Bet:
    """A bet at the size that it had, which in a card room's hand may not be its `price`."""
    return bet_costing(before, seat, action, after.seats[seat].staked - before.seats[seat].staked)


def hand_ended(view: TableView) -> HandEnded:
    """The result, from a view of a hand that is over."""
    seats = list(enumerate(view.seats))
    live = ((n, seat) for n, seat in seats if not seat.folded)
    return HandEnded(
        tuple(Contender(n, seat.cards, seat.declared, shown_hands(seat, view)) for n, seat in live),
        view.pots,
        -sum(seat.adjustment for seat in view.seats),
        tuple((n, seat.staked + seat.net) for n, seat in seats if seat.adjustment),
    )


def shown_hands(seat: SeatView, view: TableView) -> BestHands | None:
    """A seat's best hands, if it has shown all its cards."""
    cards = [card for card in (*seat.cards, view.shared) if card]
    is_shown = all(seat.face_up) and len(cards) == view.rules.hand_size
    return evaluate(cards, view.rules) if is_shown else None


def _known_passes(view: TableView, round_: int) -> Iterator[tuple[int, int, Cards]]:
    for index, sender in enumerate(view.seats):
        receiver, _ = view.rules.pass_partners(index, round_)
        if known := sender.sent or view.seats[receiver].received:
            yield index, receiver, known[round_]


def _sequel(view: TableView, first_round: int) -> Iterator[Event]:
    """The cards of each new round, of which an all-in may bring several, and then any result."""
    if view.is_picking:
        return
    streets = [street for street, _ in view.rules.streets]
    live = {index: seat for index, seat in enumerate(view.seats) if not seat.folded}
    for round_ in range(first_round, view.round + 1):
        street, place = streets[round_], round_
        if street != Street.REVEAL:
            place += view.rules.hole_cards - streets[:round_].count(Street.SHARED)
        if street == Street.SHARED or any(len(seat.cards) <= place for seat in live.values()):
            yield SharedDealt(round_, view.shared)
        else:
            yield StreetDealt(round_, street, tuple((n, s.cards[place]) for n, s in live.items()))
    if view.phase == "over":
        yield hand_ended(view)
