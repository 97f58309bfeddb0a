"""How `equity` passes and orders cards, by the hand potential of those that it keeps."""

import math

import numpy as np
from numpy.typing import NDArray

from sevens_agents.equity.odds_tables import buckets_of, made_high_bucket, made_low_bucket
from sevens_env.compiled.bitsets import count, lowest, next_subset, without_lowest
from sevens_env.compiled.decorators import Record, compiled
from sevens_env.engine.state import Phase
from sevens_env.hands.best import best_values_with
from sevens_env.hands.card_sets import ACE, DEUCE, EVERY_SUIT, card_at, ranks_in
from sevens_env.hands.values import FIVE_OF_A_KIND, FOUR_OF_A_KIND, HAND_SIZE
from sevens_env.hands.wilds import combinable, wilds_made
from sevens_env.observation import fields as f
from sevens_env.observation.decoder import Row, picks_left, round_of
from sevens_env.rules.structure import MAX_PASSED

_PASSING = f.PHASE + Phase.PASSING.value
_SIX_FOUR = sum(1 << rank for rank in (ACE, DEUCE, 3, 4, 6))
_SIX_FIVE = _SIX_FOUR | 1 << 5
_MOST_OUTS = 24
_CARDS_IN_CIRCULATION = 36
"""About how many cards may be passed, given that few pass a wild."""
_ACE_OUTS = 0.4
"""How often aces are passed, relative to other ranks."""
_OTHER_SIDE = 0.35
"""The weight of a hand's weaker side, where its stronger side has 1."""


def _chance_table() -> NDArray[np.float64]:
    chances = np.zeros((MAX_PASSED + 1, _MOST_OUTS + 1, HAND_SIZE + 1))
    for draws, outs, needed in np.ndindex(chances.shape):
        hit = outs / _CARDS_IN_CIRCULATION
        chances[draws, outs, needed] = sum(
            math.comb(draws, hits) * hit**hits * (1 - hit) ** (draws - hits)
            for hits in range(needed, min(draws, outs) + 1)
        )
    return chances


_CHANCES = _chance_table()
"""The chance of completing a draw: by cards to come, outs, and how many outs are needed."""


@compiled
def card_to_pick(row: Row, cards: int, rules: Record, odds: Record) -> int:
    """A card of the set whose loss leaves the most potential: to pass, or to show next."""
    picks, draws = 1, rules["hand_size"]
    if row[_PASSING]:
        picks, draws = picks_left(row), 0
        for pass_ in range(round_of(row), rules["num_passes"]):
            draws += rules["pass_sizes"][pass_]
    naturals = cards & ~rules["wild_cards"]
    choice, best = naturals or cards, -1.0
    given = next_subset(0, naturals)
    while given:
        if count(given) == picks:
            potential = _potential(cards & ~given, draws, rules, odds)
            if potential > best:
                choice, best = given, potential
        given = next_subset(given, naturals)
    return card_at(lowest(choice))


@compiled
def _potential(cards: int, draws: int, rules: Record, odds: Record) -> float:
    """The rough final equity of some cards, with the best use of composites for each side."""
    if rules["hand_size"] < HAND_SIZE:  # It is worth what it would be if a wild came.
        best = best_values_with(cards, 1, rules)
        for_high, for_low = buckets_of(rules["deck"], best[0], best[1], best[2], rules)
        return float(max(odds["high_equity"][for_high], odds["low_equity"][for_low]))
    candidates = combinable(cards, rules)
    high = low = 0.0
    combined = made = 0
    while True:
        if made or not combined:
            naturals = cards & ~rules["wild_cards"] & ~combined
            wilds = count(cards & rules["wild_cards"]) + made
            room = rules["hand_size"] - wilds - made
            high = max(high, _high_potential(naturals, wilds, room, draws, rules, odds))
            low = max(low, _low_potential(naturals, wilds, room, draws, rules, odds))
        combined = next_subset(combined, candidates)
        if not combined:
            return max(high, low) + _OTHER_SIDE * min(high, low)
        made = wilds_made(combined, rules)


@compiled
def _high_potential(
    naturals: int, wilds: int, room: int, draws: int, rules: Record, odds: Record
) -> float:
    """The equity from making four or five of a kind, in any rank that is held."""
    equities, missed = odds["high_equity"], 1.0
    best = 0.0
    ranks = ranks_in(naturals) or 1 << ACE
    while ranks:
        rank = lowest(ranks)
        ranks = without_lowest(ranks)
        held = count(naturals & EVERY_SUIT << rank)
        outs = (4 - held) * (_ACE_OUTS if rank == ACE else 1.0)
        outs += _composite_outs(count(naturals) - held, room - HAND_SIZE + wilds, rules)
        five = _chance(draws, outs, HAND_SIZE - wilds - held)
        four = _chance(draws, outs, HAND_SIZE - wilds - held - 1) - five
        equity = five * equities[made_high_bucket(FIVE_OF_A_KIND, rank)]
        equity += four * equities[made_high_bucket(FOUR_OF_A_KIND, rank)]
        best, missed = max(best, equity), missed * (1 - equity)
    return best + _OTHER_SIDE * (1 - missed - best)


@compiled
def _low_potential(
    naturals: int, wilds: int, room: int, draws: int, rules: Record, odds: Record
) -> float:
    """The equity from making a six-four or a six-five."""
    ranks, equities = ranks_in(naturals), odds["low_equity"]
    best = equity = 0.0
    for wanted, second in ((_SIX_FOUR, 4), (_SIX_FIVE, 5)):
        held = count(ranks & wanted)
        needed = HAND_SIZE - wilds - held
        missing = count(wanted & ~ranks) - (1 - _ACE_OUTS) * (not ranks >> ACE)
        outs = 4 * (missing - max(needed - 1, 0) / 2)  # Each rank that comes is no more use.
        outs += _composite_outs(count(naturals) - held, room - HAND_SIZE + wilds, rules)
        chance = _chance(draws, outs, needed)
        equity += max(chance - best, 0.0) * equities[made_low_bucket(6, second)]
        best = chance
    return equity


@compiled
def _composite_outs(spares: int, room: int, rules: Record) -> float:
    """A spare card has two or three partners, if the hand has room for a composite."""
    return 2.0 * min(spares, room) if rules["max_composites"] else 0.0


@compiled
def _chance(draws: int, outs: float, needed: int) -> float:
    outs = min(max(outs, 0.0), _MOST_OUTS - 1)
    whole, needed = int(outs), max(needed, 0)
    under, over = _CHANCES[draws, whole, needed], _CHANCES[draws, whole + 1, needed]
    return float(under + (over - under) * (outs - whole))
