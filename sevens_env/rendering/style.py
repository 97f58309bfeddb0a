"""The picture's colours and fonts, and helpers that draw text and rounded boxes."""

import functools
from pathlib import Path

import matplotlib
from PIL import Image, ImageDraw, ImageFont

ROOM, RAIL, FELT, PANEL = "#11161d", "#4a3524", "#1c5c41", "#1d2631"
EDGE, TEXT, MUTED, ON_FELT = "#3b4859", "#f2f4f7", "#9aa7b8", "#c4e3d2"
GOLD, GAIN, LOSS = "#ffd54a", "#72e0a0", "#ff8d85"
FACE, WILD_FACE, BACK, COMBINES = "#ffffff", "#ffe27a", "#3b5fa0", "#a23fd6"
SUIT_COLOURS = {"c": "#0f7a35", "d": "#1560d0", "h": "#d11a2a", "s": "#15181d"}

_SMALLEST_TYPE = 8
_OVERSAMPLING = 3  # Pillow's shapes have jagged edges, so they are drawn large and reduced.


@functools.cache
def font(size: int, bold: bool = False) -> ImageFont.FreeTypeFont:
    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    path = Path(matplotlib.get_data_path(), "fonts", "ttf", name)
    return ImageFont.truetype(str(path), size, layout_engine=ImageFont.Layout.BASIC)


def draw_text(
    image: Image.Image,
    at: tuple[int, int],
    text: str,
    size: int,
    colour: str = TEXT,
    *,
    anchor: str = "lm",
    bold: bool = False,
    width: int | None = None,
) -> None:
    """Write a line, in smaller type if it would be wider than `width`."""
    stamp, (left, top) = _text_mask(text, size, bold, anchor, width)
    image.paste(colour, (at[0] + left, at[1] + top), stamp)


@functools.lru_cache(maxsize=1024)
def _text_mask(
    text: str, size: int, bold: bool, anchor: str, width: int | None
) -> tuple[Image.Image, tuple[int, int]]:
    """A line as a mask, with its offset. Most lines are the same from one frame to the next."""
    while width and size > _SMALLEST_TYPE and font(size, bold).getlength(text) > width:
        size -= 1
    left, top, right, bottom = map(int, font(size, bold).getbbox(text, anchor=anchor))
    stamp = Image.new("L", (right - left, bottom - top))
    ImageDraw.Draw(stamp).text((-left, -top), text, 255, font(size, bold), anchor)
    return stamp, (left, top)


@functools.cache
def box(
    size: tuple[int, int], radius: int, fill: str, edge: str = "", border: int = 1
) -> Image.Image:
    """A rounded rectangle. It is shared, so copy it to draw on it."""
    large = Image.new("RGBA", (size[0] * _OVERSAMPLING, size[1] * _OVERSAMPLING))
    bounds = (0, 0, large.width - 1, large.height - 1)
    ImageDraw.Draw(large).rounded_rectangle(
        bounds, radius * _OVERSAMPLING, fill, edge or fill, border * _OVERSAMPLING
    )
    return large.reduce(_OVERSAMPLING)


def paste(image: Image.Image, shape: Image.Image, at: tuple[int, int]) -> None:
    image.paste(shape, at, shape)
