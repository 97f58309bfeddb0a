"""Seeded hands for every game, under its own wilds and under others."""

import random

from tests.reference.cards import DECK, low_rank, rank, suit
from tests.reference.rules import GAMES

VARIANTS = [
    *[(game, {}) for game in GAMES],
    *[(game, {"wild_ranks": ranks}) for game in GAMES for ranks in ("2", "A5K")],
    ("passing", {"wild_ranks": ""}),
    ("passing", {"composites": False}),
    ("passing", {"wild_ranks": "", "composites": False}),
]


def narrow_deck(rng):
    """Part of the deck, because a whole one seldom deals quads, flushes or ties."""
    ranks, suits = rng.sample(range(2, 15), rng.randint(2, 4)), rng.sample(range(4), 2)
    return rng.choice(
        [
            list(DECK),
            [card for card in DECK if low_rank(card) <= 8],
            [card for card in DECK if rank(card) in ranks],
            [card for card in DECK if suit(card) in suits],
            [card for card in DECK if suit(card) == suits[0]],
        ]
    )


def random_hands(game, options, count):
    rng = random.Random(f"{game} {options}")
    sizes = [5, 6, 7, 8, 8] if game == "spit" else [5, 6, 7, 7]
    for _ in range(count):
        yield rng.sample(narrow_deck(rng), rng.choice(sizes))
