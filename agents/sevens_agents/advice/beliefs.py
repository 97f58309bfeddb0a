"""Which hidden cards the rivals are likely to hold, learned from watching their policies play.

Worlds that merely fit the view are far too kind: a rival who has passed four times and raised twice
does not hold random cards. So a world's weight is the exponential of a sum of scores, one for each
rival, and a score is linear in the pairs of a kind of evidence and a kind of hand.

The scores are fitted by logistic regression, to tell real hands from the same hands with two unseen
cards swapped. Sampling makes the same swaps, by the Metropolis rule.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sevens_agents.advice.evidence import evidence_in
from sevens_agents.game_loop import OPEN_SEAT
from sevens_agents.policy import Policy, PolicyWithMemory
from sevens_agents.search.play_outs import PlayOuts
from sevens_env import Action, Rules
from sevens_env.cards import NUM_CARDS
from sevens_env.compiled.bitsets import count, lowest, without_lowest
from sevens_env.compiled.decorators import Record, compiled, kernel
from sevens_env.engine.dealing import random_below, random_fraction
from sevens_env.engine.state import NOBODY
from sevens_env.hands import values as v
from sevens_env.hands.best import best_values
from sevens_env.hands.card_sets import ACE, card_at, card_bit
from sevens_env.hands.low import cards_toward_low
from sevens_env.rules.records import engine_rules
from sevens_env.runtime.common_numbers import NO_STREAMS, new_streams
from sevens_env.runtime.illegal_actions import IllegalActionRule
from sevens_env.runtime.kernels import Floats, Ints, Records
from sevens_env.runtime.setup import fresh_tables

_HANDS_WATCHED, _SEED = 3000, 789
_SWAPS_LEARNED_FROM, _SWAPS_SAMPLED = 1_500_000, 600
"""The kernels take these as arguments: a global would be frozen into their cached code."""
_STEP = 0.06
_HIGHS, _LOWS, _WILDS, _PAIRINGS = 0, 55, 69, 74
_KINDS_OF_HAND = 90
"""Each hand is of four kinds at once, which are numbered from these four starts."""
_GENERATOR = np.dtype([("rng_state", np.uint64)])

Kinds = tuple[int, int, int, int]


class Beliefs(NamedTuple):
    rules: Rules
    weights: Floats
    """By category of evidence and kind of hand."""

    @classmethod
    def learn(cls, rules: Rules, policies: Sequence[Policy], rivals: Ints) -> "Beliefs":
        """Watch from a seat that `policies[0]` plays. `rivals` indexes `policies` too."""
        rng = np.random.default_rng(_SEED)
        observations, hands = _watch(rules, policies, rivals, rng)
        evidence = evidence_in(observations, rules)
        weights = np.zeros((evidence.size, _KINDS_OF_HAND), np.float32)
        state = np.ones_like(weights), np.zeros((2, NUM_CARDS), np.int64), _generator(rng)
        examples = hands, evidence.categories, evidence.unseen
        _fit(_SWAPS_LEARNED_FROM, *examples, engine_rules(rules), weights, *state)
        return cls(rules, weights)

    def relabel(self, observation: Floats, hands: Ints, rng: np.random.Generator) -> Ints:
        """By world and card: the unseen card to put in its place, so that the worlds are likely.

        `hands` is by world and seat, from the observer's.
        """
        evidence = evidence_in(observation[None], self.rules)
        labels = np.tile(np.arange(NUM_CARDS), (len(hands), 1))
        scores = self.weights[evidence.categories[0]].sum(axis=1)
        known = evidence.unseen[0], evidence.has_low[0], engine_rules(self.rules)
        scratch = np.zeros((2, NUM_CARDS), np.int64), np.zeros(hands.shape[1]), _generator(rng)
        _sample(_SWAPS_SAMPLED, hands.copy(), scores, *known, labels, *scratch)
        return labels


def _generator(rng: np.random.Generator) -> Records:
    return new_streams(rng, 1).view(_GENERATOR)


def _watch(
    rules: Rules, policies: Sequence[Policy], rivals: Ints, rng: np.random.Generator
) -> tuple[Floats, Ints]:
    """Seat 0's observation and everyone's cards, at the start of each of its decisions."""
    seating = rng.choice(rivals, (_HANDS_WATCHED, rules.num_players))
    seating[:, 0] = OPEN_SEAT
    loop, records = (
        PlayOuts(rules, policies, len(seating)),
        fresh_tables(rules, new_streams(rng, len(seating))),
    )
    which, observations, hands = loop.start(records, NO_STREAMS, seating), [], []
    loop.play(rng, which)
    while len(which := which[records["actor"][which] != NOBODY]):
        seen, mask, seats, _, _ = loop.tables.step(which, np.full(len(which), Action.WAIT))
        is_start = records["seats"]["picked"][which, 0] == 0
        observations.append(seen[is_start])
        hands.append(records["seats"]["hand"]["cards"][which[is_start], : rules.num_players])
        if isinstance(policies[0], PolicyWithMemory):
            policies[0].locate(which, seats.copy())
        actions, _ = loop.tables.checked(
            which, policies[0].act(seen.copy(), mask.copy(), rng), IllegalActionRule("raise")
        )
        which, actions = which[actions != Action.FOLD], actions[actions != Action.FOLD]
        loop.play(rng, which, actions)
    return np.concatenate(observations), np.concatenate(hands)


@compiled
def _kinds_of(cards: int, rules: Record) -> tuple[Kinds, bool]:
    """Its high, its low, its native wilds, and the first two together; and whether it has a low."""
    high, low, _ = best_values(cards, rules)
    category, rank, draw = v.category_of(high), v.rank_at(high, 0), cards_toward_low(cards, rules)
    of_high = 4 * category + (rank > 6) + (rank > 10) + (rank == ACE)
    if category == v.FIVE_OF_A_KIND:  # Between these, every rank counts.
        of_high = 40 + rank
    top, of_low = v.rank_at(low, 0), 8 + min(draw, v.HAND_SIZE)
    if v.category_of(low) == v.NO_PAIR and v.HAND_SIZE <= top <= 8:
        of_low = 2 * (top - v.HAND_SIZE) + (v.rank_at(low, 1) == top - 1)
    tier = (
        (category >= v.STRAIGHT) + (category >= v.FOUR_OF_A_KIND) + (category == v.FIVE_OF_A_KIND)
    )
    pairing = 4 * tier + (3 if of_low < 8 else min(max(draw - 2, 0), 2))
    wilds = min(count(cards & rules["wild_cards"]), 4)
    return (_HIGHS + of_high, _LOWS + of_low, _WILDS + wilds, _PAIRINGS + pairing), low != v.NO_LOW


@compiled
def _list_unseen(hands: Ints, unseen: int, places: Ints) -> tuple[int, int]:
    """Fill in each unseen card and its holder, or 0 for the deck, which comes last.

    Returns how many the rivals hold, and how many there are.
    """
    size = held = 0
    for turn in range(1, len(hands) + 1):
        held, seat = size, turn % len(hands)
        cards = hands[seat] & unseen if seat else unseen
        unseen &= ~cards
        while cards:
            places[0, size], places[1, size] = card_at(lowest(cards)), seat
            size += 1
            cards = without_lowest(cards)
    return held, size


@kernel
def _fit(
    swaps: int,
    hands: Ints,
    categories: Ints,
    unseen: Ints,
    rules: Records,
    weights: Floats,
    squares: Floats,
    places: Ints,
    generator: Records,
) -> None:
    """By AdaGrad, whose sums of squared gradients are `squares`."""
    rng = generator[0]
    for _ in range(swaps):
        row = int(random_fraction(rng) * len(hands))
        held, size = _list_unseen(hands[row], unseen[row], places)
        one, other = random_below(rng, held), random_below(rng, size)
        if not held or places[1, one] == places[1, other]:
            continue
        swap, lead = card_bit(places[0, one]) | card_bit(places[0, other]), 0.0
        seats = places[1, one], places[1, other]
        real = (
            _kinds_of(hands[row, seats[0]], rules[0])[0],
            _kinds_of(hands[row, seats[1]], rules[0])[0],
        )
        fake = _kinds_of(hands[row, seats[0]] ^ swap, rules[0])[0], real[1]
        if seats[1]:
            fake = fake[0], _kinds_of(hands[row, seats[1]] ^ swap, rules[0])[0]
        for is_update in range(2):
            gradient = 1 / (1 + math.exp(min(lead, 30.0)))
            for side in range(2):
                for kind in range(4):
                    up, down = real[side][kind], fake[side][kind]
                    for each in categories[row, seats[side], : categories.shape[2] * (up != down)]:
                        if is_update:
                            squares[each, up] += gradient**2
                            squares[each, down] += gradient**2
                            weights[each, up] += _STEP * gradient / math.sqrt(squares[each, up])
                            weights[each, down] -= _STEP * gradient / math.sqrt(squares[each, down])
                        else:
                            lead += weights[each, up] - weights[each, down]


@compiled
def _score(
    cards: int, seat: int, scores: Floats, has_low: NDArray[np.bool_], rules: Record
) -> float:
    if not seat:
        return 0.0
    kinds, is_low = _kinds_of(cards, rules)
    total = scores[seat, kinds[0]] + scores[seat, kinds[1]] + scores[seat, kinds[2]]
    return -math.inf if has_low[seat] and not is_low else float(total + scores[seat, kinds[3]])


@kernel
def _sample(
    swaps: int,
    hands: Ints,
    scores: Floats,
    unseen: int,
    has_low: NDArray[np.bool_],
    rules: Records,
    labels: Ints,
    places: Ints,
    current: NDArray[np.float64],
    generator: Records,
) -> None:
    rng, game = generator[0], rules[0]
    for world in range(len(hands)):
        cards, label = hands[world], labels[world]
        held, size = _list_unseen(cards, unseen, places)
        for seat in range(len(cards)):
            current[seat] = _score(cards[seat], seat, scores, has_low, game)
        for _ in range(swaps if held else 0):
            one, other = random_below(rng, held), random_below(rng, size)
            first, second = places[1, one], places[1, other]
            if first == second:
                continue
            one, other = places[0, one], places[0, other]
            swap = card_bit(label[one]) | card_bit(label[other])
            at_first = _score(cards[first] ^ swap, first, scores, has_low, game)
            at_second = _score(cards[second] ^ swap, second, scores, has_low, game)
            gain = at_first + at_second - current[first] - current[second]
            if random_fraction(rng) < math.exp(min(gain, 0.0)):
                current[first], current[second] = at_first, at_second
                label[one], label[other] = label[other], label[one]
                cards[first] ^= swap
                cards[second] ^= swap
