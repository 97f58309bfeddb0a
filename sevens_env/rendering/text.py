"""A table as text."""

from sevens_env.views.table_view import TableView, seat_name
from sevens_env.words.phrases import pass_lines, seat_status, stage_name


def render_text(view: TableView) -> str:
    """One line a seat. `>` marks the seat to act, `D` the dealer, and brackets a down card."""
    heading = [view.rules.title, stage_name(view), f"pot {view.money(view.pot)}"]
    if view.rules.hands > 1:
        heading.insert(1, f"hand {view.hand_number + 1} of {view.rules.hands}")
    if view.shared:
        heading.append(f"shared {view.shared}")
    lines = [" | ".join(heading)]
    digits = max(5, *(len(str(view.money(seat.stack))) for seat in view.seats))
    for index, seat in enumerate(view.seats):
        marks = (">" if index == view.actor else " ") + ("D" if index == view.dealer else " ")
        cards = "".join(
            f" {card} " if up else f"[{card or '??'}]"
            for card, up in zip(seat.cards, seat.face_up, strict=True)
        )
        status = seat_status(seat, view)
        stack = f"{view.money(seat.stack):>{digits}}"
        lines.append(f"{marks} {seat_name(index)} {stack}  {cards:<28}  {status}".rstrip())
    return "\n".join(lines + [f"   {line}" for line in pass_lines(view)])
