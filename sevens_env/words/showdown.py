"""The end of a hand in sentences: briefly, or with every hand and pot explained."""

from collections.abc import Iterator

from sevens_env.hands.low import LowRule
from sevens_env.rules.structure import Declaration
from sevens_env.views.best_hands import Hand
from sevens_env.views.events import HandEnded
from sevens_env.views.pots import PotSide, PotView
from sevens_env.views.table_view import TableView
from sevens_env.words.phrases import DECLARATIONS, hand_name
from sevens_env.words.sentences import Card, Sentence, Voice, Words, cards, joined


def narrate_result(end: HandEnded, view: TableView, voice: Voice) -> Iterator[Sentence]:
    is_explained = voice.explain and all(each.best for each in end.contenders)
    yield from (_explained if is_explained else _brief)(end, view, voice)
    yield from room_notes(end, view, voice)


def room_notes(end: HandEnded, view: TableView, voice: Voice) -> Iterator[Sentence]:
    if end.rake:
        yield Sentence(f"{view.money(end.rake):,} was raked")
    for seat, chips in end.room_payments:
        yield Sentence("The room pays ", voice.player(seat), f" {view.money(chips):,} in all")


def shown(end: HandEnded, voice: Voice) -> Iterator[Sentence]:
    for seat, held, _, best in end.contenders:
        if best:
            high = hand_name(best.high, spoken=voice.spoken)
            low = f"; low {hand_name(best.low, spoken=voice.spoken)}" if best.low else ""
            yield Sentence(voice.does(seat, "show"), " ", cards(held), f": {high}{low}")
        elif end.contenders[1:]:
            yield Sentence(voice.does(seat, "do"), " not show")


def _brief(end: HandEnded, view: TableView, voice: Voice) -> Iterator[Sentence]:
    yield from shown(end, voice)
    for seat in end.pots[0].busted:
        yield Sentence(_busts(seat, voice))
    for seat, _, _, best in end.contenders:
        yield from _uncontested(end.pots[-1], seat, view, voice)
        wins = voice.does(seat, "win")
        if won := sum(dict(pot.high.shares).get(seat, 0) for pot in end.pots if pot.players[1:]):
            how = (" with ", _played(best.high, voice)) if best else ""
            yield Sentence(wins, f" {view.money(won):,}", how)
        if (won := sum(dict(p.low.shares).get(seat, 0) for p in end.pots)) and best and best.low:
            yield Sentence(wins, f" {view.money(won):,} for low with ", _played(best.low, voice))


def _explained(end: HandEnded, view: TableView, voice: Voice) -> Iterator[Sentence]:
    for seat, held, declared, best in end.contenders:
        high, low = (best.high, best.low) if best else (None, None)
        going = f", going {DECLARATIONS[declared]}" if declared else ""
        yield Sentence(voice.does(seat, "show"), " ", cards(held), going)
        yield Sentence("high: ", _played(high, voice), is_detail=True)
        if view.rules.low != LowRule.NONE:
            yield Sentence("low: ", _played(low, voice), is_detail=True)
    pots = [pot for pot in end.pots if pot.players[1:]]
    for number, pot in enumerate(pots):
        title = f"Side pot {number}" if number else "The main pot" if pots[1:] else "The pot"
        among = (", for ", voice.players(pot.players)) if pots[1:] else ""
        yield Sentence(f"{title} is {view.money(pot.chips):,}", among)
        why = [*busts(pot, view, voice)]
        why += ["Everyone busts, so the cards speak"] * (pot.busted == pot.players)
        why += [*split(pot, view), *payments("high", pot.high, view, voice)]
        why += payments("low", pot.low, view, voice)
        yield from (Sentence(words, is_detail=True) for words in why)
    yield from _uncontested(end.pots[-1], end.pots[-1].players[0], view, voice)


def busts(pot: PotView, view: TableView, voice: Voice) -> Iterator[Words]:
    for seat in pot.busted:
        failures = [
            (voice.verb(seat, "tie"), f" {name} with ", voice.players(rivals))
            if seat in side.best
            else (voice.verb(seat, "lose"), f" {name} to ", voice.players(rivals))
            for name, side in (("high", pot.high), ("low", pot.low))
            if (rivals := [rival for rival in side.best if rival != seat])
            and not (view.rules.piggy_survives_ties and seat in side.best)
        ]
        pronoun = ": you " if seat == voice.you else ": it "
        yield _busts(seat, voice), pronoun, joined(failures, ", and ")


def split(pot: PotView, view: TableView) -> Iterator[Words]:
    rules, high, low = view.rules, view.money(pot.high.chips), view.money(pot.low.chips)
    if pot.high.shares and pot.low.shares:
        odd = f", since the odd {high - low} goes to high" if high > low else ""
        yield f"High gets {high:,} and low gets {low:,}{odd}"
    elif rules.low != LowRule.NONE:
        taker, empty = ("high", "low") if pot.high.shares else ("low", "high")
        cards_speak = rules.declaration == Declaration.CARDS_SPEAK
        reason = "Nobody has a low" if cards_speak else f"Nobody is left going {empty}"
        yield f"{reason}, so {taker} gets it all"


def payments(name: str, side: PotSide, view: TableView, voice: Voice) -> Iterator[Words]:
    rules = view.rules
    if len(side.shares) > 1:
        yield voice.players(dict(side.shares)), f" tie for {name}"
    purpose = "" if rules.low == LowRule.NONE else f" for {name}"
    order = "by the cards' ranks and suits" if rules.odd_chips_by_card else "from the dealer's left"
    for seat, chips in side.shares:
        even_share = side.chips // len(side.shares)
        odd = f", with an odd chip: they go {order}" if chips > even_share else ""
        yield voice.does(seat, "win"), f" {view.money(chips):,}{purpose}{odd}"


def _uncontested(pot: PotView, seat: int, view: TableView, voice: Voice) -> Iterator[Sentence]:
    """Only the last pot can have a single player."""
    if pot.players == (seat,) and pot.uncalled:
        yield Sentence(voice.does(seat, "take"), f" back {view.money(pot.uncalled):,} uncalled")
    if pot.players == (seat,) and (won := pot.chips - pot.uncalled):
        yield Sentence(voice.does(seat, "win"), f" {view.money(won):,} uncontested")


def _busts(seat: int, voice: Voice) -> Words:
    return voice.player(seat), " went both ways and ", voice.verb(seat, "bust")


def _played(hand: Hand | None, voice: Voice) -> Words:
    if hand is None:
        return "none qualifies"
    wilds = [(cards(p.cards, "+"), " as ", Card(p.plays_as, False)) for p in hand.plays if p.wild]
    return hand_name(hand, spoken=voice.spoken), (" (", joined(wilds), ")") if wilds else ""
