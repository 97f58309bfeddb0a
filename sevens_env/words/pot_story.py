"""Where every chip of a finished hand went, and why, as it would be told to a newcomer."""

from collections.abc import Iterator
from typing import NamedTuple

from sevens_env.hands.low import LowRule
from sevens_env.views.best_hands import Hand
from sevens_env.views.events import Contender, HandEnded
from sevens_env.views.pots import PotSide, PotView
from sevens_env.views.table_view import TableView
from sevens_env.words.comparisons import name_among, why_it_beats
from sevens_env.words.sentences import Sentence, Voice, Words, joined
from sevens_env.words.showdown import busts, payments, room_notes, shown, split


class Contest(NamedTuple):
    """The high or the low side of a pot, with the hands shown for it, from the best down."""

    name: str
    side: PotSide
    hands: dict[int, Hand]


class PotStory(NamedTuple):
    """A pot, less what went back uncalled."""

    pot: PotView
    title: str
    contests: list[Contest]
    outcome: Sentence
    """Who won what, in a line."""
    reasons: list[Sentence]


def tell_result(end: HandEnded, view: TableView, voice: Voice) -> Iterator[Sentence]:
    yield from shown(end, voice)
    for story in pot_stories(end, view, voice):
        yield Sentence(story.title)
        yield from story.reasons
    yield from outside_the_pots(end, view, voice)


def pot_stories(end: HandEnded, view: TableView, voice: Voice) -> Iterator[PotStory]:
    pots = [pot for pot in end.pots if pot.chips > pot.uncalled]
    for number, pot in enumerate(pots):
        name = f"Side pot {number}" if number else "The main pot" if pots[1:] else "The pot"
        chips = f"{view.money(pot.chips - pot.uncalled):,}"
        players = [each for each in end.contenders if each.seat in pot.players]
        if players[1:]:
            contests = list(_contests(pot, players, view))
            outcome = Sentence(joined(_winners(contests, view, voice), "; "))
            why = [*_players(pot, end, voice), *_piggies(pot, players, view, voice)]
            why += split(pot, view)
            for contest in contests:
                why += payments(contest.name, contest.side, view, voice)
                why += _verdict(contest, pot, players, voice)
        else:
            cause = "the others are all-in for less" if number else "everyone else folded"
            outcome = Sentence(voice.does(pot.players[0], "win"), f" {chips}, since {cause}")
            contests, why = [], [outcome.parts]
        reasons = [Sentence(words, is_detail=True) for words in why]
        yield PotStory(pot, f"{name}: {chips}", contests, outcome, reasons)


def outside_the_pots(end: HandEnded, view: TableView, voice: Voice) -> Iterator[Sentence]:
    """What went back uncalled, and what a card room kept."""
    if (last := end.pots[-1]).uncalled:
        chips = f" back {view.money(last.uncalled):,} that nobody called"
        yield Sentence(voice.does(last.players[0], "take"), chips)
    if not any(pot.chips for pot in end.pots):
        yield Sentence("Everyone else folded before anything was bet")
    yield from room_notes(end, view, voice)


def is_out(seat: int, pot: PotView) -> bool:
    """Whether it bust, and that stands: if every player busts, none is out."""
    return seat in pot.busted and pot.busted != pot.players


def _contests(pot: PotView, players: list[Contender], view: TableView) -> Iterator[Contest]:
    sides = [("high", pot.high), ("low", pot.low)]
    for name, side in sides[: 1 if view.rules.low == LowRule.NONE else 2]:
        hands = _hands([each for each in players if each.declared in (None, name, "both")], name)
        yield Contest(name, side, hands)


def _hands(players: list[Contender], side: str) -> dict[int, Hand]:
    hands = [(each.seat, hand) for each in players if (hand := getattr(each.best, side, None))]
    return dict(sorted(hands, key=lambda pair: pair[1].value, reverse=side == "high"))


def _winners(contests: list[Contest], view: TableView, voice: Voice) -> Iterator[Words]:
    for name, side, hands in contests:
        if seats := list(dict(side.shares)):
            hand = hands.get(seats[0])
            verb = "share" if seats[1:] else voice.verb(seats[0], "win")
            how = f" for {name}" * (len(contests) > 1)
            how += f" with {name_among(hand, [*hands.values()])}" if hand else ""
            yield voice.players(seats), f" {verb} {view.money(side.chips):,}{how}"


def _players(pot: PotView, end: HandEnded, voice: Voice) -> Iterator[Words]:
    short = [each.seat for each in end.contenders if each.seat not in pot.players]
    left_out = (": ", voice.players(short), " went all-in for less") if short else ""
    yield "It is between ", voice.players(pot.players), left_out


def _piggies(
    pot: PotView, players: list[Contender], view: TableView, voice: Voice
) -> Iterator[Words]:
    yield from busts(pot, view, voice)
    if pot.busted == pot.players:
        yield "Somebody must win it, so the busts are set aside and the best hands are paid"
    for seat, _, declared, _ in players:
        if declared == "both" and seat not in pot.busted:
            harm = "beats" if view.rules.piggy_survives_ties else "beats or ties"
            whom = "you" if seat == voice.you else "it"
            won = f" went both ways, and the Piggy wins: nobody {harm} {whom} on either side"
            yield voice.player(seat), won


def _verdict(
    contest: Contest, pot: PotView, players: list[Contender], voice: Voice
) -> Iterator[Words]:
    """Why the winners' hand is enough: against the next best, and against any better one."""
    name, side, hands = contest
    winners = dict(side.shares)
    if not (best := next((hands[seat] for seat in winners if seat in hands), None)):
        if winners:
            yield "No hand was shown, so the last player to give up takes it"
        return
    rivals = [seat for seat in hands if seat not in winners and not is_out(seat, pot)]
    if rivals:
        why = why_it_beats(best, hands[rivals[0]], name)
        yield f"The next best {name} is held by ", voice.player(rivals[0]), f": {why}"
    else:
        verb = "is left going" if players[0].declared else "shows a"
        yield f"Nobody else {verb} {name}"
    seat, hand = next(iter(_hands(players, name).items()))
    if hand.value != best.value:
        cause = "bust" if seat in pot.busted else f"did not declare {name}"
        yield voice.does(seat, "have"), f" a better {name}, but {cause}"
