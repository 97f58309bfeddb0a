"""A hand told step by step, from a record or at a live table."""

from collections.abc import Iterable
from typing import NamedTuple

from sevens_env.histories.replayer import Replayer
from sevens_env.histories.validation import checked_record
from sevens_env.views.events import Event, Moment, action_events, deal_events
from sevens_env.views.hand_record import HandRecord
from sevens_env.views.table_view import TableView
from sevens_env.words.narration import narrate
from sevens_env.words.sentences import Voice


class Frame(NamedTuple):
    """One step of a replay.

    Attributes:
        sentences: What has happened since the last frame.
        view: The table after that.
    """

    sentences: tuple[str, ...]
    view: TableView


def replay(hand: HandRecord, seat: int | None = None) -> list[Frame]:
    """Play a recorded hand again, step by step.

    Args:
        hand: The record.
        seat: Show only what this seat knew. With None, all cards are open.

    Returns:
        A frame for the deal, then one for each action that the viewer saw happen.

    Raises:
        SevensError: If the record breaks the rules or misstates its result.
    """
    return [Frame(_text(events, view), view) for events, view in replay_events(hand, seat)]


def replay_events(hand: HandRecord, seat: int | None = None) -> list[Moment]:
    """`replay`, with events in place of sentences."""
    hand = checked_record(hand)
    replayer = Replayer(hand)

    def view_after(num_actions: int) -> TableView:
        if num_actions < len(hand.actions):
            replayer.give_turn(hand.actions[num_actions][0])
        else:
            replayer.finish(hand.mucked)
        return replayer.view(seat)

    view = view_after(0)
    moments = [Moment(deal_events(view), view)]
    for number, (actor, action) in enumerate(hand.actions, 1):
        replayer.play(actor, action)
        before, view = view, view_after(number)
        if events := action_events(before, actor, action, view):
            moments.append(Moment(events, view))
    return moments


def narrate_deal(view: TableView, *, explain: bool = False) -> tuple[str, ...]:
    """Describe what happened before a hand's first decision: the antes and the first cards.

    Args:
        view: The table at that decision. The sentences tell no more than it holds.
        explain: If antes put everyone all-in, go through the showdown in full.
    """
    return _text(deal_events(view), view, explain)


def narrate_action(
    before: TableView, seat: int, action: int, after: TableView, *, explain: bool = False
) -> tuple[str, ...]:
    """Describe one decision and all that followed from it, such as new cards or the showdown.

    Picks and blind declarations give no sentence until the last is made.

    Args:
        before: The table before the decision.
        seat: Who decided.
        action: What it played.
        after: The table afterwards, in the same hand and for the same viewer.
        explain: At a showdown, say how every hand plays and account for each pot.
    """
    return _text(action_events(before, seat, action, after), after, explain)


def _text(events: Iterable[Event], view: TableView, explain: bool = False) -> tuple[str, ...]:
    return tuple(map(str, narrate(events, view, Voice(explain=explain))))
