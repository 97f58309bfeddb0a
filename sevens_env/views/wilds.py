"""Which cards to mark on a screen as wild, or as able to make a wild together."""

import functools

from sevens_env.cards import card_name, parse_cards
from sevens_env.hands.card_sets import card_set
from sevens_env.hands.wilds import wild_units
from sevens_env.rules.options import Rules
from sevens_env.rules.records import engine_rules
from sevens_env.views.table_view import Cards


def is_wild(card: str, rules: Rules) -> bool:
    return card[0] in rules.wild_ranks


def combining_cards(cards: tuple[str | None, ...], rules: Rules) -> set[str]:
    return {card for unit in wild_combinations(cards, rules) for card in unit}


@functools.lru_cache(maxsize=256)  # It is slow, and a hand is drawn many times.
def wild_combinations(cards: tuple[str | None, ...], rules: Rules) -> tuple[Cards, ...]:
    """Each composite or group among the known cards. They may overlap: not all can be played.

    >>> from sevens_env import game_rules
    >>> wild_combinations(("2c", "6c", "Th", None), game_rules("passing"))
    (('2c', '6c'), ('2c', 'Th'))
    >>> wild_combinations(("Ad", "2c", "4h", "5s"), game_rules("makes_it"))
    (('2c', '5s'), ('2c', '4h', 'Ad'))
    """
    held = card_set(parse_cards([card for card in cards if card]))
    return tuple(tuple(map(card_name, unit)) for unit in wild_units(held, engine_rules(rules)[0]))
