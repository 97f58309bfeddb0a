"""Which hidden cards the rivals are likely to hold, learned from watching their policies play.

Uniformly sampled worlds underrate the rivals: one who has passed four times and raised twice does
not hold random cards. So worlds are weighted by a log-linear model. A world's log weight is a sum
over the rivals, with a term for each pair of a piece of evidence and a kind of hand.

The weights are fitted by contrastive divergence (Hinton, 2002): sample a few swaps from a real
world, and move the weights towards what was held and away from what the swaps led to.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from sevens_agents.advice.card_paths import Paths
from sevens_agents.advice.evidence import NUM_CATEGORIES, Categories
from sevens_agents.advice.hand_kinds import NUM_KINDS, as_observer, kinds_of
from sevens_agents.advice.metropolis import Chain, new_chain, swap_cards
from sevens_agents.advice.watching import Examples, examples_at, watch
from sevens_agents.policy import Policy
from sevens_env import Rules
from sevens_env.arrays import Floats, Ints, Records
from sevens_env.cards import NUM_CARDS
from sevens_env.compiled.decorators import compiled, kernel
from sevens_env.rules.records import engine_rules

_HANDS_WATCHED, _SEED = 5000, 789
_UPDATES, _SWAPS_SAMPLED = 120_000, 800
"""The kernels take these as arguments: a global would be frozen into their cached code."""
_SWAPS_FOR_AN_UPDATE, _STEP = 60, 0.035


class RangeModel(NamedTuple):
    """A distribution over the rivals' hands, given what one seat has seen."""

    rules: Rules
    weights: Floats
    """By piece of evidence, its category, and kind of hand."""

    @classmethod
    def learn(
        cls,
        rules: Rules,
        policies: Sequence[Policy],
        draw: Callable[[np.random.Generator, int], Ints],
    ) -> "RangeModel":
        """Watch tables of these policies. `draw(rng, tables)` gives their seating."""
        rng = np.random.default_rng(_SEED)
        examples = watch(rules, policies, draw(rng, _HANDS_WATCHED), rng)
        shape = examples.evidence.categories.shape[2], NUM_CATEGORIES, NUM_KINDS
        weights, counts = np.zeros(shape, np.float32), np.ones(shape, np.float32)
        rows = rng.integers(len(examples.hands), size=_UPDATES)
        world = examples.hands[0].copy(), examples.paths[0].copy(), examples.paths[0].copy()
        chain = new_chain(rules.num_players, rng)
        _fit(rows, examples, engine_rules(rules), weights, counts, chain, *world)
        return cls(rules, weights)

    def relabel(self, observation: Floats, worlds: Records, rng: np.random.Generator) -> Ints:
        """By world, card and time: the card to put in its place, so that the worlds are likely.

        The observation is that of the seat to act.
        """
        examples = examples_at(worlds, np.arange(len(worlds)), observation[None], self.rules)
        places = np.zeros_like(examples.paths) + np.arange(NUM_CARDS, dtype=np.int8)[:, None]
        chain = new_chain(self.rules.num_players, rng)
        _sample(_SWAPS_SAMPLED, examples, engine_rules(self.rules), self.weights, chain, places)
        return places.argsort(axis=1)


@kernel
def _sample(
    swaps: int, examples: Examples, rules: Records, weights: Floats, chain: Chain, places: Paths
) -> None:
    evidence, hands, paths = examples
    observer = as_observer(hands[0, 0], evidence.passed[0], rules[0])
    _add_up(weights, evidence.categories[0], chain.scores)
    for row in range(len(hands)):
        swap_cards(
            swaps, chain, evidence, 0, observer, rules[0], hands[row], paths[row], places[row]
        )


@kernel
def _fit(
    rows: Ints,
    examples: Examples,
    rules: Records,
    weights: Floats,
    counts: Floats,
    chain: Chain,
    hands: Ints,
    paths: Paths,
    places: Paths,
) -> None:
    """By AdaGrad, with a step that decays to zero. The last three arguments are scratch."""
    evidence, game = examples.evidence, rules[0]
    for update, row in enumerate(rows):
        real, categories = examples.hands[row], evidence.categories[row]
        for seat in range(len(hands)):
            hands[seat] = real[seat]
        for place in np.ndindex(paths.shape):
            paths[place] = examples.paths[row][place]
        observer = as_observer(real[0], evidence.passed[row], game)
        _add_up(weights, categories, chain.scores)
        swap_cards(_SWAPS_FOR_AN_UPDATE, chain, evidence, row, observer, game, hands, paths, places)
        step = _STEP * (1 - update / len(rows))
        for seat in range(1, len(categories)):
            held = kinds_of(real[seat], observer, game)[0]
            sampled = kinds_of(hands[seat], observer, game)[0]
            for index in range(len(held)):
                if held[index] != sampled[index]:
                    _nudge(weights, counts, categories[seat], held[index], step)
                    _nudge(weights, counts, categories[seat], sampled[index], -step)


@compiled
def _add_up(weights: Floats, categories: Categories, scores: Floats) -> None:
    for seat in range(1, len(scores)):
        totals = scores[seat]
        totals[:] = 0
        for piece, category in enumerate(categories[seat]):
            terms = weights[piece, category]
            for kind in range(len(totals)):
                totals[kind] += terms[kind]


@compiled
def _nudge(weights: Floats, counts: Floats, categories: Categories, kind: int, step: float) -> None:
    for piece, category in enumerate(categories):
        counts[piece, category, kind] += 1
        weights[piece, category, kind] += step / math.sqrt(counts[piece, category, kind])
