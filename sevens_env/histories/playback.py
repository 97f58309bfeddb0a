"""A recorded hand, moment by moment."""

from typing import NamedTuple

from sevens_env.histories.narration import narrate_action, narrate_deal
from sevens_env.histories.replayer import Replayer, check_record
from sevens_env.views.hand_record import HandRecord
from sevens_env.views.table_view import TableView


class Frame(NamedTuple):
    sentences: tuple[str, ...]
    """What has happened since the last frame."""
    view: TableView
    """The table after that."""


def replay(hand: HandRecord, seat: int | None = None) -> list[Frame]:
    """The deal, then each thing that `seat` saw happen. With no seat, all cards are open.

    A record that breaks the rules, or whose result is not theirs, raises `SevensError`.
    """
    check_record(hand)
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
