"""The parts of a language model's prompt: the rules, the hand so far, and what may be answered."""

import functools
import itertools
from collections.abc import Iterable, Iterator

from sevens_env.cards import card_name, parse_card
from sevens_env.rules.options import Rules
from sevens_env.rules.structure import Street
from sevens_env.views import events as e
from sevens_env.views.table_view import Bet, TableView
from sevens_env.words.moves import either
from sevens_env.words.narration import narrate
from sevens_env.words.phrases import bet_words, card_count, choice_labels, stage_name
from sevens_env.words.rulebook import rulebook
from sevens_env.words.sentences import Sentence, Voice, cards
from sevens_env.worlds.observed import ObservedHand


def voice_of(seat: int, rules: Rules) -> Voice:
    """An observation does not say where its seat is, so the others are numbered from its left."""
    places = ((index - seat) % rules.num_players for index in range(rules.num_players))
    return Voice([f"P{place}" if place else "you" for place in places], you=seat)


@functools.lru_cache(maxsize=64)
def rules_text(rules: Rules) -> str:
    """It comes first and never changes, so a model's server can cache it."""
    sections = rulebook(rules, knows_poker=True).items()
    return "\n".join(
        [
            "# The rules",
            *(f"{heading}: {' '.join(map(str, lines))}" for heading, lines in sections),
            "A card is a rank and a suit: Td is the ten of diamonds. P1 is the player on your left"
            + (", P2 the next, and so on." if rules.num_players > 2 else "."),
        ]
    )


def hand_text(hand: ObservedHand) -> str:
    """All that the seat has seen, apart from its picks in this pass or ordering."""
    view, voice = hand.view, voice_of(0, hand.view.rules)
    lines = ["# The hand so far", *_deal(hand, voice)]
    for kind, events in itertools.groupby(hand.events, type):
        if kind is Bet:
            lines.append(_bets((each for each in events if isinstance(each, Bet)), view, voice))
        elif kind not in (e.HandStarted, e.SeatDealt):
            lines += (_event(event, view, voice) for event in events)
    if not hand.is_certain:
        lines.append("A short all-in may have been a raise or a call. All totals are exact.")
    return "\n".join(lines)


def decision_text(view: TableView) -> str:
    own, rules = view.seats[0], view.rules
    lines = [
        "# Your decision",
        f"Now: {stage_name(view)}. The pot is {view.pot:,}, and you have {own.stack:,} left.",
    ]
    if not view.is_picking:
        lines.append(f"You hold {_listed(own.cards)}.")
    if own.picked:
        lines.append(f"You have already chosen {_listed(own.picked)}.")
    if not view.legal:
        return "\n".join([*lines, "It is not your turn."])
    count = card_count(view.picks_left, more=bool(own.picked))
    task, wanted = f"Choose {either(choice_labels(view))}.", "your choice"
    if view.is_picking:
        purpose = "to turn up" + ", in order" * (view.picks_left > 1)
        if view.phase == "passing":
            purpose = f"to pass to P{rules.pass_partners(0, view.round)[0]}"
        task = f"Choose {count} {purpose}, from {_listed(map(card_name, view.legal))}."
        wanted = f"the {count}" if view.picks_left > 1 else "the card"
    ending = f'You may think first. End with a line that has "Answer:" and {wanted}.'
    return "\n".join([*lines, task, ending])


def _deal(hand: ObservedHand, voice: Voice) -> Iterator[str]:
    view, own, rules = hand.view, hand.view.seats[0], hand.view.rules
    if rules.hands > 1:
        yield f"This is hand {view.hand_number + 1:,}."
    seats = [event for event in hand.events if isinstance(event, e.SeatDealt)]
    stacks = "; ".join(f"{voice.names[each.seat]} {each.stack:,}" for each in seats)
    yield f"Dealer: {voice.names[view.dealer]}. Stacks before the ante: {stacks}."

    dealt, passes = seats[0].cards, list(zip(own.sent, own.received, strict=True))
    for sent, received in reversed(passes):
        dealt = (*(card for card in dealt if card not in received), *sent)
    yield f"You are dealt {_listed(_lowest_first(dealt) if rules.reveal_rounds else dealt)}."
    for round_, (sent, received) in enumerate(passes):
        to, source = rules.pass_partners(0, round_)
        yield f"You pass {_listed(sent)} to P{to}, and get {_listed(received)} from P{source}."
    if rules.reveal_rounds and not view.is_picking:
        up, down = own.cards[: rules.reveal_rounds], own.cards[rules.reveal_rounds :]
        yield f"You will turn up {_listed(up)}, and keep {_listed(down)} hidden."


def _event(event: e.Event, view: TableView, voice: Voice) -> str:
    if not isinstance(event, e.StreetDealt):
        return f"{narrate([event], view, voice)[0]}."
    each = ", ".join(f"{voice.names[seat]} {card}" for seat, card in event.cards if card)
    way = "face down" if event.street == Street.DOWN else "face up"
    return f"Round {event.round + 1}, {way}: {each or 'a card each'}."


def _bets(bets: Iterable[Bet], view: TableView, voice: Voice) -> str:
    """Seats that do the same in a row share a verb, which keeps the longest hands short."""

    def deed(bet: Bet) -> tuple[str, ...]:
        verb, space, rest = bet_words(bet, view).partition(" ")
        return verb, (space + rest) * (verb != "call" or bet.all_in) + " all-in" * bet.all_in

    phrases = []
    for (verb, rest), same in itertools.groupby(bets, deed):
        first, *others = (bet.seat for bet in same)
        who = ", ".join(voice.names[seat] for seat in (first, *others))
        phrases.append(f"{who} {verb if others else voice.verb(first, verb)}{rest}")
    return f"Bets: {'; '.join(phrases)}."


def _lowest_first(names: Iterable[str | None]) -> list[str]:
    return sorted(filter(None, names), key=parse_card)


def _listed(names: Iterable[str | None]) -> str:
    return str(Sentence(cards(names)))
