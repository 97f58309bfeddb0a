"""Who is first in line for the chips left over in a tie."""

from itertools import combinations

from tests.reference.cards import low_rank, suit
from tests.reference.hands import best_high, best_low


def in_line(tied, side, value, hands, rules):
    """Order the tied seats, given from the dealer's left. A wild counts as the card it is."""
    if rules.game not in ("stud", "stud8") or len(tied) == 1:
        return tied
    value_of = best_high if side == "high" else best_low

    def fives(seat):
        return [five for five in combinations(hands[seat], 5) if value_of(five, rules) == value]

    def from_the_top(seat):
        return max(sorted(five, reverse=True) for five in fives(seat))

    def from_the_bottom(seat):
        return min(sorted((low_rank(card), suit(card)) for card in five) for five in fives(seat))

    if side == "low" and rules.low_odd_chip == "low_card":
        return sorted(tied, key=from_the_bottom)
    return sorted(tied, key=from_the_top, reverse=True)
