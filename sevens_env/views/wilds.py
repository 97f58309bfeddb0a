"""Which of some cards are wild, and which can make wilds together. For showing them to people."""

import functools
import itertools
from collections.abc import Iterable

from sevens_env.cards import card_name, parse_cards
from sevens_env.hands.card_sets import card_set, cards_in
from sevens_env.hands.wilds import combinable, wilds_made
from sevens_env.rules.options import Rules
from sevens_env.rules.records import engine_rules
from sevens_env.views.table_view import Cards


def is_wild(card: str, rules: Rules) -> bool:
    return card[0] in rules.wild_ranks


def wild_combinations(cards: Iterable[str | None], rules: Rules) -> tuple[Cards, ...]:
    """Each composite or group among the known cards. They may overlap: not all can be played.

    >>> from sevens_env import game_rules
    >>> wild_combinations(["2c", "6c", "Th", None], game_rules("passing"))
    (('2c', '6c'), ('2c', 'Th'))
    >>> wild_combinations(["Ad", "2c", "4h", "5s"], game_rules("makes_it"))
    (('2c', '5s'), ('2c', '4h', 'Ad'))
    """
    return _wild_combinations(card_set(parse_cards([card for card in cards if card])), rules)


@functools.lru_cache(maxsize=256)
def _wild_combinations(held: int, rules: Rules) -> tuple[Cards, ...]:
    record = engine_rules(rules)[0]
    candidates = cards_in(combinable(held, record))
    found: list[set[int]] = []
    for size in range(2, len(candidates) + 1):
        for cards in map(set, itertools.combinations(candidates, size)):
            if not any(unit < cards for unit in found) and wilds_made(card_set(cards), record):
                found.append(cards)
    return tuple(tuple(map(card_name, sorted(unit))) for unit in found)
