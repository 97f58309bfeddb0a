"""Pictures of cards."""

import functools

from PIL import Image

from sevens_env.cards import SUIT_SYMBOLS, SUITS
from sevens_env.rendering import style
from sevens_env.rendering.style import box, draw_text, paste

CARD_WIDTH, CARD_HEIGHT = SIZE = 38, 56
_MIDDLE, _RADIUS = CARD_WIDTH // 2, 5


@functools.cache
def card_picture(
    card: str | None, *, wild: bool = False, combines: bool = False, down: bool = False
) -> Image.Image:
    """A card's face, or for None a back. A known card that is `down` shows a strip of its back."""
    if card is None:
        return box(SIZE, _RADIUS, style.BACK, style.MUTED, 2)
    face = style.WILD_FACE if wild else style.FACE
    picture = box(SIZE, _RADIUS, face, style.COMBINES if combines else face, 3).copy()
    rank, suit = card[0], card[1]
    colour = style.SUIT_COLOURS[suit]
    draw_text(picture, (_MIDDLE, 14), rank.replace("T", "10"), 18, colour, anchor="mm", bold=True)
    draw_text(picture, (_MIDDLE, 36), SUIT_SYMBOLS[SUITS.index(suit)], 22, colour, anchor="mm")
    if down:
        paste(picture, box((CARD_WIDTH, 8), 3, style.BACK), (0, CARD_HEIGHT - 8))
    return picture
