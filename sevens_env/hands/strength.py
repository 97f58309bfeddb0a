"""The high and low values of a hand or a board, and five features of them from 0 to 1."""

from sevens_env.compiled.bitsets import count
from sevens_env.compiled.decorators import Record, compiled
from sevens_env.hands.best import best_values
from sevens_env.hands.card_sets import ACE
from sevens_env.hands.low import low_draw, low_strength
from sevens_env.hands.values import FIVE_OF_A_KIND, HAND_SIZE, category_of, rank_at

SUMMARY_SIZE = 5
CATEGORY, RANK, LOW, LOW_DRAW, WILDS = range(SUMMARY_SIZE)
CATEGORY_SCALE = FIVE_OF_A_KIND
RANK_SCALE = ACE
WILDS_SCALE = 8


@compiled
def update_strength(strength: Record, rules: Record) -> None:
    """Bring a strength record up to date with its cards."""
    cards, wild_cards, summary = strength["cards"], rules["wild_cards"], strength["summary"]
    high, low, most_wilds = best_values(cards, rules)
    toward_low = low_draw(cards & ~wild_cards, count(cards & wild_cards), rules["low"])
    strength["high"], strength["low"] = high, low
    summary[CATEGORY] = category_of(high) * (1 / CATEGORY_SCALE)
    summary[RANK] = rank_at(high, 0) * (1 / RANK_SCALE)
    summary[LOW] = low_strength(low, rules["low"])
    summary[LOW_DRAW] = toward_low * (1 / HAND_SIZE)
    summary[WILDS] = most_wilds * (1 / WILDS_SCALE)
