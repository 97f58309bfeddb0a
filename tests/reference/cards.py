"""Cards as numbers: 4 * rank + suit, which is also the action that picks them."""

RANKS = "23456789TJQKA"
SUITS = "cdhs"
DECK = range(52)
ACE = 14


def parse(text):
    return [4 * RANKS.index(word[0]) + SUITS.index(word[1]) for word in text.split()]


def name(card):
    return RANKS[card // 4] + SUITS[card % 4]


def names(cards):
    return " ".join(map(name, cards))


def rank(card):
    """From 2 to 14: the ace is high."""
    return card // 4 + 2


def low_rank(card):
    """From 1 to 13: the ace is low."""
    return 1 if rank(card) == ACE else rank(card)


def suit(card):
    return card % 4


def is_red(card):
    return SUITS[suit(card)] in "dh"
