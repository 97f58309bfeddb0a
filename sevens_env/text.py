"""A table as text."""

from sevens_env.views import SeatView, TableView


def stage_name(view: TableView) -> str:
    if view.phase == "passing":
        return f"pass {view.round + 1} of {len(view.rules.passes)}"
    if view.phase == "betting":
        return f"betting round {view.round + 1} of {len(view.rules.streets)}"
    return view.phase


def seat_status(seat: SeatView, view: TableView) -> list[str]:
    """What there is to say of a seat, besides its cards and stack."""
    notes = {
        "folded": seat.folded,
        "all-in": seat.all_in,
        f"bet {seat.bet}": seat.bet and not seat.folded,
        f"picked {' '.join(seat.picked)}": seat.picked,
        f"declared {seat.declared}": seat.declared,
        "bust": seat.busted,
        f"net {seat.won_high + seat.won_low - seat.staked:+}": view.phase == "over",
    }
    return [note for note, applies in notes.items() if applies]


def render_text(view: TableView) -> str:
    """One line a seat. `>` marks the seat to act, `D` the dealer, and brackets a down card."""
    heading = [view.rules.title, stage_name(view), f"pot {view.pot}"]
    if view.rules.hands > 1:
        heading.insert(1, f"hand {view.hand_number + 1} of {view.rules.hands}")
    if view.shared:
        heading.append(f"shared {view.shared}")
    lines = [" | ".join(heading)]
    for index, seat in enumerate(view.seats):
        marks = (">" if index == view.actor else " ") + ("D" if index == view.dealer else " ")
        cards = "".join(
            f" {card} " if up else f"[{card or '??'}]"
            for card, up in zip(seat.cards, seat.face_up, strict=True)
        )
        status = ", ".join(seat_status(seat, view))
        lines.append(f"{marks} player_{index} {seat.stack:>5}  {cards:<28}  {status}".rstrip())
    if view.viewer is not None:
        lines += _pass_lines(view, view.viewer)
    return "\n".join(lines)


def _pass_lines(view: TableView, viewer: int) -> list[str]:
    seat, num_players = view.seats[viewer], view.rules.num_players
    return [
        f"   sent {' '.join(sent)} to player_{(viewer + distance) % num_players}, "
        f"received {' '.join(received)} from player_{(viewer - distance) % num_players}"
        for sent, received, (_, distance) in zip(
            seat.sent, seat.received, view.rules.passes, strict=False
        )
    ]
