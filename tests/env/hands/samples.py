"""Seeded hands for every game, under its own wilds and under others."""

import random

from tests.reference.cards import DECK, low_rank, rank, suit
from tests.reference.rules import GAMES, rules_for

COMPOSITE_DECK = "2c 6c 3c 5c Th Jh Kh Ah 4s Qd 2h 6h 7d 8d"
VARIANTS = [
    *[(game, {}) for game in GAMES],
    *[(game, {"wild_ranks": ranks}) for game in GAMES for ranks in ("2", "A5K")],
    ("passing", {"wild_ranks": ""}),
    ("passing", {"composites": False}),
    ("passing", {"wild_ranks": "", "composites": False}),
    *[
        ("mini", {"deck": "full", "hand_size": size, "wild_ranks": ranks})
        for size in range(2, 7)
        for ranks in ("789", "A5K", "")
    ],
    ("mini", {}),
    ("mini", {"deck": "As 2c 7c Kc Kd", "hand_size": 2}),
    ("mini", {"deck": COMPOSITE_DECK, "hand_size": 5}),
    ("mini", {"deck": COMPOSITE_DECK, "hand_size": 6}),
    ("mini", {"deck": COMPOSITE_DECK, "hand_size": 7}),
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
    rules = rules_for(game, **options)
    if game == "mini":
        sizes = [rules.hand_size]
    for _ in range(count):
        deck = narrow_deck(rng) if len(rules.cards) == len(DECK) else rules.cards
        yield rng.sample(deck, rng.choice(sizes))
