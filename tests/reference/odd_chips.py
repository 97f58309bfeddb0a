"""Who is first in line for the chips left over in a tie."""

from itertools import product

from tests.reference.cards import ACE, DECK, low_rank, rank, suit
from tests.reference.hands import selections, shape
from tests.reference.ranking import LOW_RULES, high_value


def fives_worth(value, value_of, cards, rules):
    """Every five-card hand of exactly this value, with each wild as a definite card."""
    for naturals in selections(cards, rules):
        missing = [ACE if number == 1 else number for number in value.ranks]
        for card in naturals:
            if rank(card) in missing:
                missing.remove(rank(card))
        if len(missing) + len(naturals) != 5:
            continue
        choices = [[card for card in DECK if rank(card) == number] for number in missing]
        for wilds in product(*choices):
            if value_of(*shape(naturals + wilds)) == value:
                yield naturals + wilds


def in_line(tied, side, value, hands, rules):
    """Order the tied seats, given from the dealer's left."""
    if rules.game not in ("stud", "stud8") or len(tied) == 1:
        return tied
    value_of = high_value if side == "high" else LOW_RULES[rules.game]

    def from_the_top(seat):
        fives = fives_worth(value, value_of, hands[seat], rules)
        return max(sorted(five, reverse=True) for five in fives)

    def from_the_bottom(seat):
        fives = fives_worth(value, value_of, hands[seat], rules)
        return min(sorted((low_rank(card), suit(card)) for card in five) for five in fives)

    if side == "low" and rules.low_odd_chip == "low_card":
        return sorted(tied, key=from_the_bottom)
    return sorted(tied, key=from_the_top, reverse=True)
