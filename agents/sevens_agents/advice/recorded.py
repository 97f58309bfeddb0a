"""One seat's decisions in a recorded hand."""

from typing import NamedTuple

from sevens_env import TableView, action_name, parse_card
from sevens_env.errors import whole_number
from sevens_env.histories import HandRecord
from sevens_env.histories.replayer import Replayer
from sevens_env.histories.validation import checked_record
from sevens_env.views.events import bet_made
from sevens_env.words.phrases import action_words, bet_words


class Decision(NamedTuple):
    """A pass, one card of an ordering, a bet or a declaration."""

    view: TableView
    """What the seat knew."""
    action: str
    """What it did, as a `Choice` names it."""


def decisions_of(hand: HandRecord, seat: int) -> list[Decision]:
    """All of a seat's decisions, in order."""
    return [decision for decision, _ in worded_decisions(hand, seat)]


def worded_decisions(hand: HandRecord, seat: int) -> list[tuple[Decision, str]]:
    """`decisions_of`, each as a player would say it, such as "check" or "raise to 20"."""
    hand = checked_record(hand)
    seat = whole_number("seat", seat, 0, hand.rules.num_players - 1)
    replayer, found = Replayer(hand), list[tuple[Decision, str]]()
    for actor, action in hand.actions:
        if actor != seat:
            replayer.play(actor, action)
            continue
        replayer.give_turn(seat)
        view = replayer.view(seat)
        replayer.play(seat, action)
        name, words = action_name(action), action_words(action, view)
        if view.phase == "passing" and (picked := view.seats[seat].picked):
            view = found.pop()[0].view  # A whole pass is one decision.
            name = words = " ".join(sorted([*picked, name], key=parse_card))
        elif view.phase == "betting":
            words = bet_words(bet_made(view, seat, action, replayer.view(seat)), view)
        found.append((Decision(view, name), words))
    return found
