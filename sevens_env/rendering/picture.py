"""The whole picture: seats round a table, with the pot in the middle."""

import functools
import textwrap

from PIL import Image

from sevens_env.rendering import style
from sevens_env.rendering.seats import (
    CARD_WIDTH,
    PANEL_HEIGHT,
    PANEL_WIDTH,
    card_picture,
    draw_seat,
)
from sevens_env.rendering.style import box, draw_text, paste
from sevens_env.rules.options import Rules
from sevens_env.rules.records import engine_rules
from sevens_env.views.table_view import TableView, seat_name
from sevens_env.views.wilds import is_wild
from sevens_env.words.phrases import pass_lines, pot_lines, stage_name

WIDTH, HEIGHT = 1088, 640  # Video encoders like multiples of 16.
_MARGIN, _CENTRE = 16, WIDTH // 2
_TOP, _MIDDLE, _BOTTOM = 48, 236, 424
_SIDE, _CORNER, _HALF_WAY = _CENTRE - _MARGIN - PANEL_WIDTH // 2, 330, 180
# For each size of table, each panel's distance right of the centre and its top. Clockwise, and
# the same whoever is looking, so that nothing jumps about in an animation.
_FOOT, _HEAD, _WEST, _EAST = (0, _BOTTOM), (0, _TOP), (-_SIDE, _MIDDLE), (_SIDE, _MIDDLE)
_SOUTH_WEST, _SOUTH_EAST = (-_CORNER, _BOTTOM), (_CORNER, _BOTTOM)
_TWO_ON_TOP = (-_HALF_WAY, _TOP), (_HALF_WAY, _TOP)
_THREE_ON_TOP = (-_CORNER, _TOP), _HEAD, (_CORNER, _TOP)
_PLACES = {
    2: (_FOOT, _HEAD),
    3: (_FOOT, *_THREE_ON_TOP[::2]),
    4: (_FOOT, _WEST, _HEAD, _EAST),
    5: (_FOOT, _WEST, *_TWO_ON_TOP, _EAST),
    6: (_FOOT, _WEST, *_THREE_ON_TOP, _EAST),
    7: (_FOOT, _SOUTH_WEST, _WEST, *_TWO_ON_TOP, _EAST, _SOUTH_EAST),
    8: (_FOOT, _SOUTH_WEST, _WEST, *_THREE_ON_TOP, _EAST, _SOUTH_EAST),
}
_MIDDLE_WIDTH = WIDTH - 2 * (PANEL_WIDTH + _MARGIN) - 16
_MIDDLE_LINES, _LINES_FOR_SHARED = 9, 4
_CAPTION_COLUMNS, _CAPTION_LINES = 135, 2


def draw_table(view: TableView, caption: str = "") -> Image.Image:
    """An RGB picture of what the view holds. It is always `WIDTH` by `HEIGHT`."""
    image = _empty_table(view.rules).copy()
    viewer = "all cards open" if view.viewer is None else f"as {seat_name(view.viewer)} sees it"
    if view.rules.hands > 1:
        viewer = f"hand {view.hand_number + 1:,} of {view.rules.hands:,} · {viewer}"
    draw_text(image, (WIDTH - _MARGIN, 24), viewer, 15, style.MUTED, anchor="rm")
    for index, (offset, top) in enumerate(_PLACES[len(view.seats)]):
        paste(image, draw_seat(view, index), (_CENTRE + offset - PANEL_WIDTH // 2, top))
    _draw_middle(image, view)
    lines = textwrap.wrap(caption, _CAPTION_COLUMNS, max_lines=_CAPTION_LINES, placeholder=" …")
    for row, line in enumerate(lines):
        at = (_CENTRE, _BOTTOM + PANEL_HEIGHT + 16 + 19 * row)
        draw_text(image, at, line, 14, anchor="mm", width=WIDTH - 2 * _MARGIN)
    return image


def _draw_middle(image: Image.Image, view: TableView) -> None:
    lines = _middle_lines(view)
    height = 56 + 19 * len(lines) + (84 if view.shared else 0)
    top = _MIDDLE + (PANEL_HEIGHT - height) // 2
    draw_text(image, (_CENTRE, top + 8), stage_name(view), 15, style.ON_FELT, anchor="mm")
    draw_text(
        image, (_CENTRE, top + 36), f"Pot {view.money(view.pot):,}", 28, anchor="mm", bold=True
    )
    for row, line in enumerate(lines):
        at = (_CENTRE, top + 70 + 19 * row)
        draw_text(image, at, line, 13, style.ON_FELT, anchor="mm", width=_MIDDLE_WIDTH)
    if view.shared:
        top += 19 * len(lines)
        picture = card_picture(view.shared, wild=is_wild(view.shared, view.rules))
        paste(image, picture, (_CENTRE - CARD_WIDTH // 2, top + 62))
        draw_text(image, (_CENTRE, top + 130), "shared", 13, style.ON_FELT, anchor="mm")


def _middle_lines(view: TableView) -> list[str]:
    """The viewer's passes, then as many of the pots as there is room for."""
    passes, pots = list(map(str, pass_lines(view, "got"))), pot_lines(view)
    room = max(_MIDDLE_LINES - len(passes) - (_LINES_FOR_SHARED if view.shared else 0), 2)
    if len(pots) > room:
        pots[room - 1 :] = [f"and {len(pots) - room + 1} more side pots"]
    return passes + pots


@functools.lru_cache(maxsize=8)
def _empty_table(rules: Rules) -> Image.Image:
    image = Image.new("RGB", (WIDTH, HEIGHT), style.ROOM)
    paste(image, box((WIDTH - 160, 412), 200, style.FELT, style.RAIL, 14), (80, 100))
    draw_text(image, (_MARGIN, 24), rules.title, 20, bold=True)
    key = [(style.PANEL, style.GOLD, "to act"), (style.BACK, style.BACK, "face down")]
    if rules.wild_ranks:
        key.append((style.WILD_FACE, style.WILD_FACE, "wild"))
    if engine_rules(rules)[0]["max_composites"] or rules.groups:
        kind = "a group that totals seven" if rules.groups else "a composite"
        key.append((style.FACE, style.COMBINES, f"can be part of {kind}"))
    left = _MARGIN
    for fill, edge, meaning in key:
        paste(image, box((13, 18), 3, fill, edge, 2), (left, HEIGHT - 26))
        draw_text(image, (left + 19, HEIGHT - 17), meaning, 13, style.MUTED)
        left += 44 + int(style.font(13).getlength(meaning))
    return image
