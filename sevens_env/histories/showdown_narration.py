"""Describing the end of a hand: briefly, or with every hand and pot explained."""

from collections.abc import Iterable, Iterator

from sevens_env.hands.low import LowRule
from sevens_env.rules.structure import Declaration
from sevens_env.views.best_hands import BestHands, Hand
from sevens_env.views.phrases import DECLARATIONS, hand_name, net_chips, seat_name, shown_hands
from sevens_env.views.pots import PotSide, PotView
from sevens_env.views.table_view import TableView


def narrate_result(view: TableView, explain: bool) -> Iterator[str]:
    """Who shows what and who wins what. Nothing, unless the hand is over."""
    if view.phase != "over":
        return
    live = {
        index: shown_hands(seat, view) for index, seat in enumerate(view.seats) if not seat.folded
    }
    shown = {index: best for index, best in live.items() if best}
    yield from _explained(view, shown) if explain and shown == live else _brief(view, live)
    if rake := -sum(seat.adjustment for seat in view.seats):
        yield f"{view.money(rake):,} was raked"
    for index, seat in enumerate(view.seats):
        if seat.adjustment:
            paid = view.money(seat.staked + net_chips(seat))
            yield f"The room pays {seat_name(index)} {paid:,} in all"


def _brief(view: TableView, live: dict[int, BestHands | None]) -> Iterator[str]:
    for index, best in live.items():
        if best:
            low = f"; low {hand_name(best.low, is_low=True)}" if best.low else ""
            yield f"{_shows(view, index)}: {hand_name(best.high)}{low}"
        elif len(live) > 1:
            yield f"{seat_name(index)} does not show"
    for index in live:
        if view.seats[index].busted:
            yield f"{seat_name(index)} went both ways and busts"
    for index, best in live.items():
        seat, name = view.seats[index], seat_name(index)
        yield from _uncontested(view, index)
        if high := sum(dict(pot.high.shares).get(index, 0) for pot in _contested(view)):
            yield f"{name} wins {view.money(high):,}" + (
                f" with {_played(best.high)}" if best else ""
            )
        if seat.won_low and best and best.low:
            won = view.money(seat.won_low)
            yield f"{name} wins {won:,} for low with {_played(best.low, is_low=True)}"


def _explained(view: TableView, shown: dict[int, BestHands]) -> Iterator[str]:
    for index, best in shown.items():
        declared = view.seats[index].declared
        yield _shows(view, index) + (f", going {DECLARATIONS[declared]}" if declared else "")
        yield f"  high: {_played(best.high)}"
        if view.rules.low != LowRule.NONE:
            yield f"  low: {_played(best.low, is_low=True) if best.low else 'none qualifies'}"
    pots = _contested(view)
    for number, pot in enumerate(pots):
        title = f"Side pot {number}" if number else "The main pot" if pots[1:] else "The pot"
        among = f", for {_names(pot.players)}" if pots[1:] else ""
        yield f"{title} is {view.money(pot.chips):,}{among}"
        for sentence in explain_pot(pot, view):
            yield f"  {sentence}"
    for index in shown:
        yield from _uncontested(view, index)


def explain_pot(pot: PotView, view: TableView) -> tuple[str, ...]:
    """Who busts in a contested pot, how it is split, and who is paid."""
    return (*_busts(pot, view.rules.piggy_survives_ties), *_halves(pot, view))


def _busts(pot: PotView, survives_ties: bool) -> Iterator[str]:
    for index in pot.busted:
        failures = [
            f"ties {name} with {_names(rivals)}"
            if index in side.best
            else f"loses {name} to {_names(rivals)}"
            for name, side in (("high", pot.high), ("low", pot.low))
            if (rivals := [rival for rival in side.best if rival != index])
            and not (survives_ties and index in side.best)
        ]
        yield f"{seat_name(index)} went both ways and busts: it {', and '.join(failures)}"
    if pot.busted == pot.players:
        yield "Everyone busts, so the cards speak"


def _halves(pot: PotView, view: TableView) -> Iterator[str]:
    rules, high, low = view.rules, view.money(pot.high.chips), view.money(pot.low.chips)
    if pot.high.shares and pot.low.shares:
        odd = f", since the odd {high - low} goes to high" if high > low else ""
        yield f"High gets {high:,} and low gets {low:,}{odd}"
    elif rules.low != LowRule.NONE:
        taker, empty = ("high", "low") if pot.high.shares else ("low", "high")
        cards_speak = rules.declaration == Declaration.CARDS_SPEAK
        reason = "Nobody has a low" if cards_speak else f"Nobody is left going {empty}"
        yield f"{reason}, so {taker} gets it all"
    yield from _shares("high", pot.high, view)
    yield from _shares("low", pot.low, view)


def _shares(name: str, side: PotSide, view: TableView) -> Iterator[str]:
    rules = view.rules
    if len(side.shares) > 1:
        yield f"{_names(dict(side.shares))} tie for {name}"
    purpose = "" if rules.low == LowRule.NONE else f" for {name}"
    order = "by the cards' ranks and suits" if rules.odd_chips_by_card else "from the dealer's left"
    for index, chips in side.shares:
        even_share = side.chips // len(side.shares)
        odd = f", with an odd chip: they go {order}" if chips > even_share else ""
        yield f"{seat_name(index)} wins {view.money(chips):,}{purpose}{odd}"


def _contested(view: TableView) -> list[PotView]:
    return [pot for pot in view.pots if len(pot.players) > 1]


def _uncontested(view: TableView, index: int) -> Iterator[str]:
    for pot in view.pots:
        if pot.players == (index,) and pot.uncalled:
            yield f"{seat_name(index)} takes back {view.money(pot.uncalled):,} uncalled"
        if pot.players == (index,) and pot.chips > pot.uncalled:
            yield f"{seat_name(index)} wins {view.money(pot.chips - pot.uncalled):,} uncontested"


def _shows(view: TableView, index: int) -> str:
    return f"{seat_name(index)} shows {' '.join(map(str, view.seats[index].cards))}"


def _names(seats: Iterable[int]) -> str:
    *others, last = map(seat_name, seats)
    return f"{', '.join(others)} and {last}" if others else last


def _played(hand: Hand, is_low: bool = False) -> str:
    wilds = [f"{'+'.join(play.cards)} as {play.plays_as}" for play in hand.plays if play.wild]
    return hand_name(hand, is_low) + (f" ({', '.join(wilds)})" if wilds else "")
