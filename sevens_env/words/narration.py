"""Events in English sentences."""

from collections.abc import Iterable, Iterator

from sevens_env.rules.structure import Street
from sevens_env.views import events as e
from sevens_env.views.table_view import Bet, TableView
from sevens_env.words.phrases import DECLARATIONS, bet_words, card_count, pass_distance
from sevens_env.words.pot_story import tell_result
from sevens_env.words.sentences import Sentence, Voice, cards, joined
from sevens_env.words.showdown import narrate_result


def narrate(events: Iterable[e.Event], view: TableView, voice: Voice) -> list[Sentence]:
    """Word these events. The view, any of the same hand, gives only the rules and the currency."""
    return [sentence for event in events for sentence in _sentences(event, view, voice)]


def _sentences(event: e.Event, view: TableView, voice: Voice) -> Iterator[Sentence]:
    rules, does = view.rules, voice.does
    match event:
        case e.BoughtIn(seat, chips):
            yield Sentence(does(seat, "buy"), f" in again for {view.money(chips):,}")
        case e.HandStarted(dealer, ante):
            stakes = f"the ante is {view.money(ante):,}" if ante else "there is no ante"
            title = "" if voice.spoken else f"{rules.title}: "
            yield Sentence(title, does(dealer, "deal"), f", and {stakes}")
        case e.SeatDealt(seat, stack, all_in, dealt):
            is_ = voice.verb(seat, "are")
            has = f" {view.money(stack):,}" + f", {is_} all-in for the ante," * all_in
            hand = voice.cards(dealt, down=True)
            yield Sentence(does(seat, "have"), f"{has} and {is_} dealt ", hand)
        case e.Passed(round_, known):
            size, distance = rules.passes[round_]
            way = f", {abs(distance)} to the {'left' if distance > 0 else 'right'}"
            way = f" {pass_distance(distance)}" if voice.spoken else way
            yield Sentence(f"Pass {round_ + 1}: everyone passes {card_count(size)}{way}")
            for seat, target, passed in known:
                yield Sentence(does(seat, "pass"), " ", cards(passed), " to ", voice.player(target))
        case e.Ordered(orders):
            yield Sentence("Everyone puts their cards in order")
            for seat, order in orders:
                up, down = cards(order[: rules.reveal_rounds]), cards(order[rules.reveal_rounds :])
                yield Sentence(voice.player(seat), " will turn ", up, " and keep ", down, " hidden")
        case e.StreetDealt(round_, street, new):
            verb, is_down = "turn" if street == Street.REVEAL else "get", street == Street.DOWN
            each = ((does(n, verb), " ", voice.cards([card], down=is_down)) for n, card in new)
            yield Sentence(f"Round {round_ + 1}: ", joined(each))
        case e.SharedDealt(round_, card):
            yield Sentence(f"Round {round_ + 1}: the shared card is ", voice.cards([card]))
        case Bet(seat=seat, all_in=all_in):
            verb, space, rest = bet_words(event, view).partition(" ")
            ending = f" and {voice.verb(seat, 'are')} all-in" * all_in
            yield Sentence(does(seat, verb), space + rest + ending)
        case e.Declared(seat, declaration):
            yield Sentence(does(seat, "declare"), f" {DECLARATIONS[declaration]}")
        case e.HandEnded():
            yield from (tell_result if voice.spoken else narrate_result)(event, view, voice)
