"""One seat's panel: its name, chips, cards and what it has done."""

import functools

from PIL import Image

from sevens_env.cards import SUIT_SYMBOLS, SUITS
from sevens_env.hands.low import LowRule
from sevens_env.rendering import style
from sevens_env.rendering.style import box, draw_text, paste
from sevens_env.views.events import shown_hands
from sevens_env.views.pots import winners
from sevens_env.views.table_view import SeatView, TableView, seat_name
from sevens_env.views.wilds import combining_cards, is_wild
from sevens_env.words.phrases import DECLARATIONS, hand_name, last_bets

PANEL_WIDTH, PANEL_HEIGHT = SIZE = 308, 140
_LEFT, _RIGHT = 12, PANEL_WIDTH - 12
CARD_WIDTH, CARD_HEIGHT = _CARD_SIZE = 38, 56
_CARD_STEP, _CARD_RADIUS = CARD_WIDTH + 3, 5
_NAME_ROW, _CARD_ROW, _STATUS_ROW, _HAND_ROW = 18, 35, 106, 125


def draw_seat(view: TableView, index: int) -> Image.Image:
    seat = view.seats[index]
    edge, border = style.EDGE, 1
    if index == view.actor:
        edge, border = style.GOLD, 3
    elif index in winners(view.pots):
        edge, border = style.GAIN, 3
    panel = box(SIZE, 12, style.PANEL, edge, border).copy()
    colour = style.MUTED if seat.folded else style.TEXT
    draw_text(panel, (_LEFT, _NAME_ROW), seat_name(index), 16, colour, bold=True)
    draw_text(panel, (_RIGHT, _NAME_ROW), f"{view.money(seat.stack):,}", 16, colour, anchor="rm")
    if index == view.dealer:
        paste(panel, box((20, 20), 10, style.TEXT), (98, _NAME_ROW - 10))
        draw_text(panel, (108, _NAME_ROW), "D", 13, style.ROOM, anchor="mm", bold=True)
    _draw_cards(panel, seat, view)
    _draw_chips_and_status(panel, index, view)
    if best := shown_hands(seat, view):
        hands = [hand_name(best.high)]
        if view.rules.low != LowRule.NONE:
            hands.append(f"low {hand_name(best.low)}" if best.low else "no low")
        draw_text(panel, (_LEFT, _HAND_ROW), " · ".join(hands), 13, width=_RIGHT - _LEFT)
    return panel


@functools.cache
def card_picture(
    card: str | None, *, wild: bool = False, combines: bool = False, down: bool = False
) -> Image.Image:
    """A card's face, or for None a back. A known card that is `down` shows a strip of its back."""
    if card is None:
        return box(_CARD_SIZE, _CARD_RADIUS, style.BACK, style.MUTED, 2)
    face = style.WILD_FACE if wild else style.FACE
    picture = box(_CARD_SIZE, _CARD_RADIUS, face, style.COMBINES if combines else face, 3).copy()
    rank, suit = card[0], card[1]
    colour, middle = style.SUIT_COLOURS[suit], CARD_WIDTH // 2
    draw_text(picture, (middle, 14), rank.replace("T", "10"), 18, colour, anchor="mm", bold=True)
    draw_text(picture, (middle, 36), SUIT_SYMBOLS[SUITS.index(suit)], 22, colour, anchor="mm")
    if down:
        paste(picture, box((CARD_WIDTH, 8), 3, style.BACK), (0, CARD_HEIGHT - 8))
    return picture


def _draw_cards(panel: Image.Image, seat: SeatView, view: TableView) -> None:
    combining = combining_cards(seat.cards, view.rules)
    for position, (card, is_up) in enumerate(zip(seat.cards, seat.face_up, strict=True)):
        picture = card_picture(
            card,
            wild=card is not None and is_wild(card, view.rules),
            combines=card in combining,
            down=not is_up,
        )
        left = _LEFT + position * _CARD_STEP
        if seat.folded:
            picture = Image.blend(picture, box(_CARD_SIZE, _CARD_RADIUS, style.PANEL), 0.6)
        panel.alpha_composite(picture, (left, _CARD_ROW))
        if card in seat.picked:
            below = (left + CARD_WIDTH // 2, _STATUS_ROW)
            draw_text(panel, below, "▲", 15, style.GOLD, anchor="mm")
            draw_text(panel, (below[0], _HAND_ROW - 3), "picked", 10, style.GOLD, anchor="mm")


def _draw_chips_and_status(panel: Image.Image, index: int, view: TableView) -> None:
    seat = view.seats[index]
    if seat.picked:  # The arrows under its picks take this row.
        return
    did = "folded" if seat.folded else last_bets(view).get(index, "")
    notes = {
        did: did,
        "all-in": seat.all_in,
        f"declared {DECLARATIONS.get(seat.declared or '')}": seat.declared,
        "bust": seat.busted,
    }
    chips = f"bet {view.money(seat.bet):,}" if seat.bet and not seat.folded else ""
    colour = style.GOLD
    if view.phase == "over":
        net = view.money(seat.net)
        chips, colour = f"{net:+,}", style.GAIN if net >= 0 else style.LOSS
    draw_text(panel, (_RIGHT, _STATUS_ROW), chips, 15, colour, anchor="rm", bold=True)
    width = _RIGHT - _LEFT - int(style.font(15, bold=True).getlength(chips)) - 8
    status = ", ".join(note for note, applies in notes.items() if applies)
    draw_text(panel, (_LEFT, _STATUS_ROW), status, 14, style.MUTED, width=width)
