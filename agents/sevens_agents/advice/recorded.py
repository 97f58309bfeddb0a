"""One seat's decisions in a recorded hand."""

from typing import NamedTuple

from sevens_env import TableView, action_name
from sevens_env.errors import whole_number
from sevens_env.histories import HandRecord
from sevens_env.histories.replayer import Replayer
from sevens_env.histories.validation import checked_record


class Decision(NamedTuple):
    """A pass, one card of an ordering, a bet or a declaration."""

    view: TableView
    """What the seat knew."""
    action: str
    """What it did, as a `Choice` names it."""


def decisions_of(hand: HandRecord, seat: int) -> list[Decision]:
    """All of a seat's decisions, in order."""
    hand = checked_record(hand)
    seat = whole_number("seat", seat, 0, hand.rules.num_players - 1)
    replayer, found = Replayer(hand), list[tuple[TableView, list[int]]]()
    for actor, action in hand.actions:
        if actor == seat:
            replayer.give_turn(seat)
            view = replayer.view(seat)
            if not (view.phase == "passing" and view.seats[seat].picked):
                found.append((view, []))
            found[-1][1].append(action)
        replayer.play(actor, action)
    return [Decision(view, " ".join(map(action_name, sorted(each)))) for view, each in found]
