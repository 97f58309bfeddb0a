"""A hand at its best: every way to combine its cards, tried separately for high and for low."""

from sevens_env.compiled.bitsets import count, next_subset
from sevens_env.compiled.decorators import Record, compiled, inlined
from sevens_env.hands.high import high_value
from sevens_env.hands.low import low_value, short_low_value
from sevens_env.hands.values import HAND_SIZE, NO_LOW
from sevens_env.hands.wilds import combinable, wilds_made


@compiled
def best_values(cards: int, rules: Record) -> tuple[int, int, int]:
    """The best high, the best low, and the most wilds that a card set can make."""
    return best_values_with(cards, 0, rules)


@compiled
def best_values_with(cards: int, spare_wilds: int, rules: Record) -> tuple[int, int, int]:
    """`best_values` with extra wilds: a bound on what that many unseen cards could make."""
    return _best(cards, spare_wilds, rules, True, True)


@compiled
def best_high(cards: int, rules: Record) -> tuple[int, int]:
    """The best high and the most wilds, in half the time of `best_values`."""
    high, _, wilds = _best(cards, 0, rules, True, False)
    return high, wilds


@compiled
def best_low(cards: int, spare_wilds: int, rules: Record) -> int:
    return _best(cards, spare_wilds, rules, False, True)[1]


@inlined
def _best(
    cards: int, spare_wilds: int, rules: Record, for_high: bool, for_low: bool
) -> tuple[int, int, int]:
    naturals = cards & ~rules["wild_cards"]
    natives = count(cards & rules["wild_cards"]) + spare_wilds
    if rules["hand_size"] < HAND_SIZE:
        natives = min(natives, rules["hand_size"] - count(naturals))
        low = short_low_value(naturals, natives, rules["hand_size"])
        return high_value(naturals, natives), low, natives
    candidates = combinable(cards, rules)
    high, low, most_wilds = 0, NO_LOW, 0
    combined = made = 0
    while True:
        if made or not combined:
            wilds = natives + made
            if for_high:
                high = max(high, high_value(naturals & ~combined, wilds))
            if for_low:
                low = min(low, low_value(naturals & ~combined, wilds, rules["low"]))
            most_wilds = max(most_wilds, wilds)
        combined = next_subset(combined, candidates)
        if not combined:
            return high, low, most_wilds
        made = wilds_made(combined, rules)
