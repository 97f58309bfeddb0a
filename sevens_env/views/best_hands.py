"""`evaluate`: a hand's best high and low, with the part that each card plays."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sevens_env.cards import SUITS, card_name, parse_cards
from sevens_env.compiled.decorators import kernel
from sevens_env.errors import SevensError
from sevens_env.hands import values as v
from sevens_env.hands.best import best_values
from sevens_env.hands.card_sets import card_bit, card_set
from sevens_env.hands.low import LowRule
from sevens_env.hands.wilds import wild_units
from sevens_env.rules.games import game_rules
from sevens_env.rules.options import Rules, require_in_deck
from sevens_env.rules.records import engine_rules

_RANK_NAMES = " A23456789TJQKA"
Cards = tuple[int, ...]


@dataclass(frozen=True)
class Play:
    """One of a hand's five places: the card, or the two of a composite, and what it plays as."""

    cards: tuple[str, ...]
    plays_as: str
    wild: bool


@dataclass(frozen=True)
class Hand:
    """The five cards that play for high or for low.

    Attributes:
        category: Such as "full_house", or "no_pair" for a clean low.
        ranks: The five ranks in the order in which they are compared, such as "KKK44".
        plays: For each rank, the `cards` that fill it, the card made (`plays_as`), and `wild`.
        value: Only for comparing hands: a greater one is a better high, and a worse low.
    """

    category: str
    ranks: str
    plays: tuple[Play, ...]
    value: int


@dataclass(frozen=True)
class BestHands:
    """What `evaluate` returns.

    Attributes:
        high: The best high hand.
        low: The best low hand, or None if the game has no low or none qualifies.
    """

    high: Hand
    low: Hand | None


def evaluate(
    cards: str | Iterable[str], game: str | Rules = "passing", **options: object
) -> BestHands:
    """The best high and the best low that these cards make in a game.

    Args:
        cards: Five to seven cards, eight in `spit`, or all of a shorter hand. A list of names,
            or text such as "As 2h".
        game: A game's name or its rules.
        **options: Rule options to change, such as `wild_ranks`.

    Returns:
        Both hands, with what each wild card plays as.

    >>> best = evaluate("As 2h 3d 7c 8h Qs Kc")
    >>> best.high.category, best.high.ranks, best.low.ranks
    ('straight', 'AKQJT', '6432A')
    """
    rules = game_rules(game, **options)
    held = tuple(parse_cards(cards))
    size = min(v.HAND_SIZE, rules.hand_size)
    if not size <= len(held) <= rules.hand_size:
        sizes = f"{size} to {rules.hand_size}" if size < rules.hand_size else size
        raise SevensError(f"a hand in {rules.game} has {sizes} cards, not {len(held)}")
    require_in_deck(held, rules)
    record = engine_rules(rules)
    # Composites must leave five cards to play.
    record["max_composites"] = min(record["max_composites"][0], len(held) - size)
    high, low, _ = _best_values(card_set(held), record)
    flushes_spoil_low = rules.low != LowRule.EIGHT_OR_BETTER
    return BestHands(
        _explain(high, v.HIGH_CATEGORIES, held, record, suits_count=True),
        None
        if low == v.NO_LOW
        else _explain(low, v.LOW_CATEGORIES, held, record, suits_count=flushes_spoil_low),
    )


def rank_names(value: int) -> str:
    """A hand value's ranks, in the order in which they are compared."""
    return "".join(_RANK_NAMES[v.rank_at(value, place)] for place in range(v.HAND_SIZE)).rstrip()


@kernel
def _best_values(cards: int, rules: NDArray[np.void]) -> tuple[int, int, int]:
    return best_values(cards, rules[0])


def _explain(
    value: int, categories: tuple[str, ...], held: Cards, rules: NDArray[np.void], suits_count: bool
) -> Hand:
    """Find cards for a known value, with as few combinations and wilds as will do."""
    ranks, category = rank_names(value), v.category_of(value)
    is_flush = category in (v.FLUSH, v.STRAIGHT_FLUSH)
    for naturals, wilds in _wild_choices(held, rules):
        for num_naturals in range(len(ranks), max(len(ranks) - len(wilds), 0) - 1, -1):
            for chosen in itertools.combinations(map(card_name, naturals), num_naturals):
                suits = {name[1] for name in chosen}
                is_forced_flush = suits_count and num_naturals == v.HAND_SIZE and len(suits) == 1
                wrong_suits = len(suits) > 1 if is_flush else is_forced_flush
                if not wrong_suits and (plays := _plays(ranks, chosen, wilds, is_flush)):
                    return Hand(categories[category], ranks, plays, value)
    raise AssertionError(f"no five of {held} make {value:#x}")


def _plays(
    ranks: str, naturals: tuple[str, ...], wilds: list[Cards], is_flush: bool
) -> tuple[Play, ...]:
    """Give each rank a natural card or else a wild; empty if a natural card finds no place."""
    unused, unused_wilds = list(naturals), list(wilds)
    names = list(naturals)
    plays = []
    for rank in ranks:
        if natural := next((name for name in unused if name[0] == rank), None):
            unused.remove(natural)
            plays.append(Play((natural,), natural, wild=False))
        elif unused_wilds:
            names.append(rank + _wild_suit(rank, names, is_flush))
            plays.append(Play(tuple(map(card_name, unused_wilds.pop(0))), names[-1], wild=True))
    return () if unused else tuple(plays)


def _wild_suit(rank: str, names: list[str], is_flush: bool) -> str:
    suits = [name[1] for name in names]
    if is_flush:
        return suits[0] if suits else SUITS[-1]
    return min(SUITS, key=lambda suit: (rank + suit in names, suits.count(suit)))


def _wild_choices(held: Cards, rules: NDArray[np.void]) -> Iterator[tuple[Cards, list[Cards]]]:
    """Each way to split cards into naturals and wilds, with the fewest combined first."""
    natives = [card for card in held if card_bit(card) & rules["wild_cards"][0]]
    groups = bool(rules["groups"][0])
    units = wild_units(card_set(held), rules[0])
    for how_many in range((len(held) // 2 if groups else rules["max_composites"][0]) + 1):
        for chosen in itertools.combinations(units, how_many):
            combined = [card for unit in chosen for card in unit]
            if len(set(combined)) == len(combined):
                singles = dict.fromkeys(natives + combined if groups else natives)
                wilds = [(card,) for card in singles] + ([] if groups else list(chosen))
                yield tuple(card for card in held if card not in natives + combined), wilds
