"""The parts that a game is made of, and the limits on its size."""

from enum import IntEnum

MAX_SEATS = 8
CARDS_PER_SEAT = 7
MAX_ROUNDS = 6
"""The most betting rounds in a hand, and the most passes."""
MAX_PASSED = 12
"""The most cards that a seat passes in a hand."""


class Street(IntEnum):
    """What happens to the cards before a betting round."""

    UP = 0
    DOWN = 1
    SHARED = 2
    REVEAL = 3


class Opening(IntEnum):
    """Who opens the first round. Unless it rotates, the best board opens the later ones."""

    ROTATING = 0
    BRING_IN = 1
    FOLD_OR_WAGER = 2


class BetSize(IntEnum):
    SMALL = 0
    BIG = 1
    BIG_IF_PAIRED = 2


class Declaration(IntEnum):
    CARDS_SPEAK = 0
    BLIND = 1
    IN_TURN = 2
