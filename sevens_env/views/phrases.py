"""The phrases that a table's text, its picture and its narration share."""

from sevens_env.views.best_hands import BestHands, Hand, evaluate
from sevens_env.views.table_view import SeatView, TableView

DECLARATIONS = {"high": "high", "low": "low", "both": "both ways"}


def seat_name(seat: int) -> str:
    return f"player_{seat}"


def stage_name(view: TableView) -> str:
    if view.phase == "passing":
        return f"pass {view.round + 1} of {len(view.rules.passes)}"
    if view.phase == "betting":
        return f"betting round {view.round + 1} of {len(view.rules.streets)}"
    return "the hand is over" if view.phase == "over" else view.phase


def net_chips(seat: SeatView) -> int:
    return seat.won_high + seat.won_low + seat.adjustment - seat.staked


def seat_status(seat: SeatView, view: TableView) -> list[str]:
    """What there is to say of a seat, besides its cards and stack."""
    notes = {
        "folded": seat.folded,
        "all-in": seat.all_in,
        f"bet {view.money(seat.bet)}": seat.bet and not seat.folded,
        f"picked {' '.join(seat.picked)}": seat.picked,
        f"declared {seat.declared}": seat.declared,
        "bust": seat.busted,
        f"net {view.money(net_chips(seat)):+}": view.phase == "over",
    }
    return [note for note, applies in notes.items() if applies]


def shown_hands(seat: SeatView, view: TableView) -> BestHands | None:
    """A seat's best hands, if it has shown all its cards."""
    cards = [card for card in (*seat.cards, view.shared) if card]
    is_shown = all(seat.face_up) and len(cards) == view.rules.hand_size
    return evaluate(cards, view.rules) if is_shown else None


def hand_name(hand: Hand, is_low: bool = False) -> str:
    if is_low and hand.category == "no_pair":
        return hand.ranks
    return f"{hand.category.replace('_', ' ')} {hand.ranks}"


def pass_lines(view: TableView) -> list[str]:
    """What the viewer sent and received in each pass so far."""
    if view.viewer is None:
        return []
    seat, num_players = view.seats[view.viewer], view.rules.num_players
    return [
        f"sent {' '.join(sent)} to {seat_name((view.viewer + distance) % num_players)}, "
        f"received {' '.join(received)} from {seat_name((view.viewer - distance) % num_players)}"
        for sent, received, (_, distance) in zip(
            seat.sent, seat.received, view.rules.passes, strict=False
        )
    ]
