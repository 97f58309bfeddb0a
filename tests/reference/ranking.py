"""The value of up to five cards with nothing wild. Values compare as tuples."""

from collections import Counter
from functools import cache
from typing import NamedTuple

from tests.reference.cards import ACE

# Worst first.
HIGH_CLASSES = (
    "high_card",
    "pair",
    "two_pair",
    "three_of_a_kind",
    "straight",
    "flush",
    "full_house",
    "four_of_a_kind",
    "straight_flush",
    "five_of_a_kind",
)
# Best first: the same ladder, and the lowest rung wins.
LOW_CLASSES = ("no_pair", *HIGH_CLASSES[1:])

_LETTERS = "?A23456789TJQKA"
_BY_TWO_LARGEST_GROUPS = {
    (5, 0): "five_of_a_kind",
    (4, 1): "four_of_a_kind",
    (4, 0): "four_of_a_kind",
    (3, 2): "full_house",
    (3, 1): "three_of_a_kind",
    (3, 0): "three_of_a_kind",
    (2, 2): "two_pair",
    (2, 1): "pair",
    (2, 0): "pair",
}


class Value(NamedTuple):
    rung: int
    ranks: tuple[int, ...]  # most significant first

    def spelled(self, classes):
        return classes[self.rung], "".join(_LETTERS[rank] for rank in self.ranks)


@cache
def plain_value(ranks, suited):
    """Class and ranks, with each rank taken as the number given. `ranks` is sorted."""
    count = Counter(ranks)
    ordered = tuple(sorted(ranks, key=lambda rank: (count[rank], rank), reverse=True))
    groups = [*sorted(count.values(), reverse=True), 0]
    category = _BY_TWO_LARGEST_GROUPS.get((groups[0], groups[1]), "high_card")
    if len(count) == 5:
        if ordered[0] - ordered[4] == 4:
            category = "straight_flush" if suited else "straight"
        elif suited:
            category = "flush"
    return Value(HIGH_CLASSES.index(category), ordered)


def high_value(ranks, suited):
    if ranks == (2, 3, 4, 5, ACE):
        ranks = (1, 2, 3, 4, 5)
    return plain_value(ranks, suited)


@cache
def ace_to_six_low(ranks, suited):
    return plain_value(tuple(sorted(1 if rank == ACE else rank for rank in ranks)), suited)


def eight_low(ranks, suited):
    """Five different ranks of 8 or under, whatever else they form; otherwise None."""
    ordered = ace_to_six_low(ranks, suited).ranks
    return Value(0, ordered) if len(set(ordered)) == 5 and max(ordered) <= 8 else None


def clean_eight_low(ranks, suited):
    """An eight low that is neither straight nor flush; otherwise None."""
    value = ace_to_six_low(ranks, suited)
    return value if value.rung == 0 and value.ranks[0] <= 8 else None


LOW_RULES = {"passing": ace_to_six_low, "stud8": eight_low, "spit": clean_eight_low}
