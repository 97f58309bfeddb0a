"""Cards as people type them."""

import re

from sevens_env import parse_cards

_WORD = re.compile(r"(?:10|[\dTJQKA])[cdhs♣♦♥♠♧♢♡♤][\ufe0e\ufe0f]?|[^\s,;*+\[\]-]+", re.IGNORECASE)


def typed_cards(text: str) -> list[int]:
    """The cards may be run together, or pasted with the table's brackets and symbols.

    >>> typed_cards("[2c2d]-A♠")
    [0, 1, 51]
    """
    return parse_cards(_WORD.findall(text))
