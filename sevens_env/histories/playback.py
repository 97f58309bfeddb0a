"""Replaying a recorded hand as a list of views with their narration."""

from typing import NamedTuple

from sevens_env.histories.narration import narrate_action, narrate_deal
from sevens_env.histories.replayer import Replayer
from sevens_env.histories.validation import checked_record
from sevens_env.views.hand_record import HandRecord
from sevens_env.views.table_view import TableView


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
    hand = checked_record(hand)
    replayer = Replayer(hand)

    def view_after(num_actions: int) -> TableView:
        if num_actions < len(hand.actions):
            replayer.give_turn(hand.actions[num_actions][0])
        else:
            replayer.finish(hand.mucked)
        return replayer.view(seat)

    view = view_after(0)
    frames = [Frame(narrate_deal(view), view)]
    for number, (actor, action) in enumerate(hand.actions, 1):
        replayer.play(actor, action)
        before, view = view, view_after(number)
        if sentences := narrate_action(before, actor, action, view):
            frames.append(Frame(sentences, view))
    return frames
