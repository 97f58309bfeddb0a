"""A hand in sentences.

Cards and declarations are taken from the views alone, and the action is read only for a bet, which
is public. So the sentences can tell a viewer nothing that its views do not.
"""

from collections.abc import Iterator

from sevens_env.actions import FOLD, RAISE
from sevens_env.engine.state import Opening, Street
from sevens_env.explain import BestHands, Hand, evaluate
from sevens_env.histories.record import UNKNOWN
from sevens_env.views import SeatView, TableView

_BEFORE_BETTING = ("passing", "ordering")
_DECLARATIONS = {"high": "high", "low": "low", "both": "both ways"}


def narrate_deal(view: TableView) -> tuple[str, ...]:
    """What happened before a hand's first decision, given the view at that decision."""
    rules = view.rules
    ante = f"the ante is {rules.ante:,}" if rules.ante else "there is no ante"
    sentences = [f"{rules.title}: {_name(view.dealer)} deals, and {ante}"]
    for index, seat in enumerate(view.seats):
        stack = seat.stack + seat.staked - seat.won_high - seat.won_low
        cards = " ".join(card or UNKNOWN for card in seat.cards[: rules.hole_cards])
        all_in = ", is all-in for the ante," if seat.all_in else ""
        sentences.append(f"{_name(index)} has {stack:,}{all_in} and is dealt [{cards}]")
    return (*sentences, *_streets(view, 0), *_result(view))


def narrate_action(before: TableView, seat: int, action: int, after: TableView) -> tuple[str, ...]:
    """A decision and all that followed from it, given one viewer's views of the same hand.

    Picks and blind declarations give no sentences until the last one is made.
    """
    if before.phase == "betting":
        sentences = [_bet(before, seat, action, after)]
    elif before.phase == "declaring":
        sentences = list(_declarations(before, after))
    elif (before.phase, before.round) == (after.phase, after.round):
        return ()
    else:
        sentences = list(_passes(before, after) if before.phase == "passing" else _orders(after))
    first_new_round = 0 if before.phase in _BEFORE_BETTING else before.round + 1
    return (*sentences, *_streets(after, first_new_round), *_result(after))


def _name(seat: int) -> str:
    return f"player_{seat}"


def _live(view: TableView) -> dict[int, SeatView]:
    return {index: seat for index, seat in enumerate(view.seats) if not seat.folded}


def _passes(before: TableView, after: TableView) -> Iterator[str]:
    size, distance = after.rules.passes[before.round]
    cards = "1 card" if size == 1 else f"{size} cards"
    way = f"{abs(distance)} to the {'left' if distance > 0 else 'right'}"
    yield f"Pass {before.round + 1}: everyone passes {cards}, {way}"
    for index, sender in enumerate(after.seats):
        target = (index + distance) % len(after.seats)
        if known := sender.sent or after.seats[target].received:
            yield f"{_name(index)} passes {' '.join(known[before.round])} to {_name(target)}"


def _orders(after: TableView) -> Iterator[str]:
    yield "Everyone puts their cards in order"
    for index, seat in enumerate(after.seats):
        if after.viewer in (None, index):
            *revealed, hidden = map(str, seat.cards)
            yield f"{_name(index)} will turn {' '.join(revealed)} and keep {hidden} hidden"


def _streets(view: TableView, first_round: int) -> Iterator[str]:
    """The cards of each new round. When players are all-in there may be several."""
    if view.phase in _BEFORE_BETTING:
        return
    streets, live = [street for street, _ in view.rules.streets], _live(view)
    for round_ in range(first_round, view.round + 1):
        street, place = streets[round_], round_
        if street != Street.REVEAL:
            place += view.rules.hole_cards - streets[:round_].count(Street.SHARED)
        if street == Street.SHARED or any(len(seat.cards) <= place for seat in live.values()):
            yield f"Round {round_ + 1}: the shared card is {view.shared or UNKNOWN}"
            continue
        verb = "turns" if street == Street.REVEAL else "gets"
        form = "[{}]" if street == Street.DOWN else "{}"
        yield f"Round {round_ + 1}: " + ", ".join(
            f"{_name(index)} {verb} {form.format(seat.cards[place] or UNKNOWN)}"
            for index, seat in live.items()
        )


def _bet(before: TableView, index: int, action: int, after: TableView) -> str:
    chips = after.seats[index].staked - before.seats[index].staked
    total = before.seats[index].bet + chips
    has_bring_in = before.round == 0 and before.rules.opening == Opening.BRING_IN
    if action == FOLD:
        deed = "folds"
    elif action == RAISE and has_bring_in and before.level == before.rules.bring_in:
        deed = f"completes to {total:,}"
    elif action == RAISE:
        deed = f"raises to {total:,}" if before.level else f"bets {total:,}"
    elif not chips:
        deed = "checks"
    elif any(seat.bet for seat in before.seats):
        deed = f"calls {chips:,}"
    else:
        deed = f"brings in for {chips:,}" if has_bring_in else f"bets {chips:,}"
    return f"{_name(index)} {deed}{' and is all-in' if after.seats[index].all_in else ''}"


def _declarations(before: TableView, after: TableView) -> Iterator[str]:
    for index, (was, seat) in enumerate(zip(before.seats, after.seats, strict=True)):
        if seat.declared and not was.declared:
            yield f"{_name(index)} declares {_DECLARATIONS[seat.declared]}"


def _result(view: TableView) -> Iterator[str]:
    if view.phase != "over":
        return
    live = _live(view)
    shown = {index: best for index, seat in live.items() if (best := _shown_hands(seat, view))}
    for index, seat in live.items():
        if best := shown.get(index):
            low = f"; low {_described(best.low, is_low=True)}" if best.low else ""
            cards = " ".join(map(str, seat.cards))
            yield f"{_name(index)} shows {cards}: {_described(best.high)}{low}"
        elif len(live) > 1:
            yield f"{_name(index)} does not show"
    for index, seat in live.items():
        if seat.busted:
            yield f"{_name(index)} went both ways and busts"
    for index in live:
        for deed in _winnings(view, index, shown.get(index)):
            yield f"{_name(index)} {deed}"


def _shown_hands(seat: SeatView, view: TableView) -> BestHands | None:
    cards = [card for card in (*seat.cards, view.shared) if card]
    is_shown = all(seat.face_up) and len(cards) == view.rules.hand_size
    return evaluate(cards, view.rules) if is_shown else None


def _winnings(view: TableView, index: int, best: BestHands | None) -> Iterator[str]:
    """A view counts the chips that needed no hand with those won for high: tell them apart."""
    seat = view.seats[index]
    others = [other for number, other in enumerate(view.seats) if number != index]
    uncalled = max(seat.staked - max(other.staked for other in others), 0)
    contested = max((other.staked for other in others if not other.folded), default=0)
    unopposed = sum(max(min(each.staked, seat.staked) - contested, 0) for each in view.seats)
    if uncalled:
        yield f"takes back {uncalled:,} uncalled"
    if unopposed > uncalled:
        yield f"wins {unopposed - uncalled:,} uncontested"
    if high := seat.won_high - unopposed:
        yield f"wins {high:,} with {_played(best.high)}" if best else f"wins {high:,}"
    if seat.won_low and best and best.low:
        yield f"wins {seat.won_low:,} for low with {_played(best.low, is_low=True)}"


def _described(hand: Hand, is_low: bool = False) -> str:
    if is_low and hand.category == "no_pair":
        return hand.ranks
    return f"{hand.category.replace('_', ' ')} {hand.ranks}"


def _played(hand: Hand, is_low: bool = False) -> str:
    wilds = [f"{'+'.join(play.cards)} as {play.plays_as}" for play in hand.plays if play.wild]
    return _described(hand, is_low) + (f" ({', '.join(wilds)})" if wilds else "")
