"""Describing the play of a hand in English sentences.

Cards and declarations are taken from the views alone, and the action is read only for a bet, which
is public. So the sentences can tell a viewer nothing that its views do not.
"""

from collections.abc import Iterator

from sevens_env.actions import FOLD, RAISE
from sevens_env.histories.showdown_narration import narrate_result
from sevens_env.rules.structure import Opening, Street
from sevens_env.views.hand_record import UNKNOWN
from sevens_env.views.phrases import DECLARATIONS, net_chips, seat_name
from sevens_env.views.table_view import TableView

_BEFORE_BETTING = ("passing", "ordering")


def narrate_deal(view: TableView, *, explain: bool = False) -> tuple[str, ...]:
    """Describe what happened before a hand's first decision: the antes and the first cards.

    Args:
        view: The table at that decision. The sentences tell no more than it holds.
        explain: If antes put everyone all-in, go through the showdown in full.

    Returns:
        The sentences, in order.
    """
    rules = view.rules
    ante = f"the ante is {view.money(rules.ante):,}" if rules.ante else "there is no ante"
    sentences = [f"{rules.title}: {seat_name(view.dealer)} deals, and {ante}"]
    for index, seat in enumerate(view.seats):
        stack = view.money(seat.stack - net_chips(seat))
        cards = " ".join(card or UNKNOWN for card in seat.cards[: rules.hole_cards])
        all_in = ", is all-in for the ante," if seat.all_in else ""
        sentences.append(f"{seat_name(index)} has {stack:,}{all_in} and is dealt [{cards}]")
    return (*sentences, *_streets(view, 0), *narrate_result(view, explain))


def narrate_action(
    before: TableView, seat: int, action: int, after: TableView, *, explain: bool = False
) -> tuple[str, ...]:
    """Describe one decision and all that followed from it, such as new cards or the showdown.

    Args:
        before: The table before the decision.
        seat: Who decided.
        action: What it played.
        after: The table afterwards, in the same hand and for the same viewer.
        explain: At a showdown, say how every hand plays and account for each pot.

    Returns:
        The sentences, in order. Picks and blind declarations give none until the last is made.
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
    return (*sentences, *_streets(after, first_new_round), *narrate_result(after, explain))


def _passes(before: TableView, after: TableView) -> Iterator[str]:
    size, distance = after.rules.passes[before.round]
    cards = "1 card" if size == 1 else f"{size} cards"
    way = f"{abs(distance)} to the {'left' if distance > 0 else 'right'}"
    yield f"Pass {before.round + 1}: everyone passes {cards}, {way}"
    for index, sender in enumerate(after.seats):
        target = (index + distance) % len(after.seats)
        if known := sender.sent or after.seats[target].received:
            passed = " ".join(known[before.round])
            yield f"{seat_name(index)} passes {passed} to {seat_name(target)}"


def _orders(after: TableView) -> Iterator[str]:
    yield "Everyone puts their cards in order"
    for index, seat in enumerate(after.seats):
        if after.viewer in (None, index):
            cards, rounds = list(map(str, seat.cards)), after.rules.reveal_rounds
            revealed, hidden = " ".join(cards[:rounds]), " ".join(cards[rounds:])
            yield f"{seat_name(index)} will turn {revealed} and keep {hidden} hidden"


def _streets(view: TableView, first_round: int) -> Iterator[str]:
    """The cards of each new round. When players are all-in there may be several."""
    if view.phase in _BEFORE_BETTING:
        return
    streets = [street for street, _ in view.rules.streets]
    live = {index: seat for index, seat in enumerate(view.seats) if not seat.folded}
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
            f"{seat_name(index)} {verb} {form.format(seat.cards[place] or UNKNOWN)}"
            for index, seat in live.items()
        )


def bet_words(before: TableView, index: int, action: int, after: TableView) -> tuple[str, str]:
    """A fold, call or raise as a verb and what follows it, such as ("raise", " to 20")."""
    added = after.seats[index].staked - before.seats[index].staked
    chips, total = after.money(added), after.money(before.seats[index].bet + added)
    has_bring_in = before.round == 0 and before.rules.opening == Opening.BRING_IN
    if action == FOLD:
        return "fold", ""
    if action == RAISE and has_bring_in and before.level == before.rules.bring_in:
        return "complete", f" to {total:,}"
    if action == RAISE:
        return ("raise", f" to {total:,}") if before.level else ("bet", f" {total:,}")
    if not chips:
        return "check", ""
    if any(seat.bet for seat in before.seats):
        return "call", f" {chips:,}"
    return ("bring", f" in for {chips:,}") if has_bring_in else ("bet", f" {chips:,}")


def _bet(before: TableView, index: int, action: int, after: TableView) -> str:
    verb, amount = bet_words(before, index, action, after)
    all_in = " and is all-in" if after.seats[index].all_in else ""
    return f"{seat_name(index)} {verb}s{amount}{all_in}"


def _declarations(before: TableView, after: TableView) -> Iterator[str]:
    for index, (was, seat) in enumerate(zip(before.seats, after.seats, strict=True)):
        if seat.declared and not was.declared:
            yield f"{seat_name(index)} declares {DECLARATIONS[seat.declared]}"
