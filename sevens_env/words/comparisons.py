"""Why one hand beats another."""

from sevens_env.views.best_hands import Hand
from sevens_env.words.phrases import SINGULAR, spoken_hand

# How many of a hand's ranks its name tells. Any others are kickers.
_NAMED = {
    "high_card": 1,
    "pair": 2,
    "two_pair": 4,
    "three_of_a_kind": 3,
    "flush": 1,
    "four_of_a_kind": 4,
}
_COUNTED = ("pair", "straight", "flush", "full_house", "straight_flush")


def name_among(hand: Hand, rivals: list[Hand]) -> str:
    """A hand's name, with its kickers if a better or worse rival has the same name."""
    if not any(_name(rival) == _name(hand) and rival.value != hand.value for rival in rivals):
        return _name(hand)
    kickers = hand.ranks[_NAMED[hand.category] :]
    if kickers[1:]:
        return f"{_name(hand)}, then {spoken_hand('no_pair', kickers)}"
    return f"{_name(hand)}, {SINGULAR[kickers]} kicker"


def why_it_beats(winner: Hand, loser: Hand, side: str) -> str:
    """The first difference between two hands, for "high" or for "low"."""
    for_low = "for low, " * (side == "low")
    if winner.category != loser.category:
        return f"{for_low}{_kind(winner)} beats {_kind(loser)}"
    better, worse = next(
        (SINGULAR[a], SINGULAR[b]) for a, b in zip(winner.ranks, loser.ranks, strict=True) if a != b
    )
    if _name(winner) == _name(loser):
        rule = f"both have {_name(winner)}, so the highest other card that differs decides"
    elif winner.category == "no_pair":
        rule = "the highest card that differs decides"
    else:
        rule = f"both have {_kind(winner)}, so the ranks decide"
    return f"{rule}, and {for_low}{better} beats {worse}"


def _name(hand: Hand) -> str:
    return spoken_hand(hand.category, hand.ranks)


def _kind(hand: Hand) -> str:
    if hand.category in ("high_card", "no_pair"):
        return "an unpaired hand"
    return "a " * (hand.category in _COUNTED) + hand.category.replace("_", " ")
