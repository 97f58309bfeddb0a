"""Swaps hidden cards by the Metropolis rule, so that worlds with a higher score are likelier."""

import math
from typing import NamedTuple

import numpy as np

from sevens_agents.advice.card_paths import NEVER, Paths, meeting_time, trade, trade_time
from sevens_agents.advice.evidence import Evidence
from sevens_agents.advice.hand_kinds import NUM_KINDS, Observer, kinds_of
from sevens_env.arrays import Flags, Floats, Ints, Records
from sevens_env.cards import NUM_CARDS
from sevens_env.compiled.bitsets import lowest, without_lowest
from sevens_env.compiled.decorators import Record, compiled
from sevens_env.engine.dealing import GENERATOR, random_below, random_fraction
from sevens_env.hands.card_sets import card_at, card_bit
from sevens_env.runtime.common_numbers import random_seeds


class Chain(NamedTuple):
    """The scratch arrays of `swap_cards`, which are reused for each world."""

    scores: Floats
    """By seat and kind of hand."""
    current: Floats
    """By seat, and then for the deck: the score of what it holds."""
    cards: Ints
    """The hidden cards: of live rivals, of folded ones, and of the deck."""
    generator: Records


def new_chain(players: int, rng: np.random.Generator) -> Chain:
    scores, current = np.zeros((players, NUM_KINDS), np.float32), np.zeros(players + 1, np.float32)
    generator = random_seeds(rng, 1).view(GENERATOR)
    return Chain(scores, current, np.zeros(NUM_CARDS, np.int64), generator)


@compiled
def swap_cards(
    swaps: int,
    chain: Chain,
    evidence: Evidence,
    row: int,
    observer: Observer,
    rules: Record,
    hands: Ints,
    paths: Paths,
    places: Paths,
) -> None:
    """Propose `swaps` swaps in one world. `places` makes the same trades as `paths`."""
    scores, current, cards, generator = chain
    rng, has_low = generator[0], evidence.has_low[row]
    in_play, held, size = _list_hidden(paths, evidence.hidden[row], evidence.live[row], cards)
    for seat in range(1, len(hands)):
        current[seat] = _score(hands[seat], seat, scores, has_low, observer, rules)
    for _ in range(swaps if held else 0):
        # The cards that are still in play matter most, so they get half of the tries.
        here = random_below(rng, in_play if in_play and random_fraction(rng) < 0.5 else held)
        there = random_below(rng, size)
        one, other, third = cards[here], cards[there], random_below(rng, NUM_CARDS)
        # Swapping two cards' pasts changes no score, but lets passed cards reach more hands.
        met = meeting_time(paths, other, third)
        trade(paths, other, third, 0, met)
        trade(places, other, third, 0, met)
        first, second, time = paths[one, -1], paths[other, -1], trade_time(paths, one, other)
        if first == second or time == NEVER:
            continue
        swap = card_bit(one) | card_bit(other)
        at_first = _score(hands[first] ^ swap, first, scores, has_low, observer, rules)
        at_second = _score(hands[second] ^ swap, second, scores, has_low, observer, rules)
        gain = at_first + at_second - current[first] - current[second]
        if random_fraction(rng) < math.exp(min(gain, 0.0)):
            current[first], current[second] = at_first, at_second
            cards[here], cards[there] = other, one
            hands[first] ^= swap
            hands[second] ^= swap
            trade(paths, one, other, time, paths.shape[1])
            trade(places, one, other, time, paths.shape[1])


@compiled
def _list_hidden(paths: Paths, hidden: int, live: Flags, cards: Ints) -> tuple[int, int, int]:
    """Fill in `Chain.cards`, and return where each of its three groups ends."""
    size = in_play = held = 0
    for group in range(3):
        in_play, held, left = held, size, hidden
        while left:
            card, left = card_at(lowest(left)), without_lowest(left)
            seat = paths[card, -1]
            if group == (2 if seat == len(live) else 1 - live[seat]):
                cards[size] = card
                size += 1
    return in_play, held, size


@compiled
def _score(
    cards: int,
    seat: int,
    scores: Floats,
    has_low: Flags,
    observer: Observer,
    rules: Record,
) -> float:
    if seat == len(scores):  # The deck.
        return 0.0
    kinds, is_low = kinds_of(cards, observer, rules)
    total = -math.inf if has_low[seat] and not is_low else 0.0
    for kind in kinds:
        total += scores[seat, kind]
    return total
