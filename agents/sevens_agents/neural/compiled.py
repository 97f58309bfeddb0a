"""The card-wise and seat-wise networks as compiled code, which takes one decision at a time."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from sevens_agents.batch_checks import NO_ACTION
from sevens_agents.neural import cardwise_encoder, cardwise_fields
from sevens_agents.neural.cardwise_fields import CARD_SIZE
from sevens_agents.neural.layers import (
    BLOCK,
    LANES,
    LAYER,
    MAX_DEPTH,
    Places,
    Words,
    apply_layer,
    pack,
)
from sevens_agents.neural.seatwise import encoder, fields
from sevens_agents.neural.seatwise.fields import MAX_WIDTH, NUM_CHOICES, SLOTS, STAGES
from sevens_env import Action, ObservationLayout, Phase, SevensError, TableStates
from sevens_env.arrays import Floats, Ints, Masks, Records
from sevens_env.compiled.decorators import Record, compiled, kernel
from sevens_env.rules.records import engine_rules

# A seat-wise stage's layers, in the order of their weights. The trunk's and the head follow.
_ROW_CONTEXT, _ROW_INPUT, _ROW_OUTPUT, _ROW_HEAD, _CONTEXT, _POOLED = range(6)
_NUM_ACTIONS, _NUM_STAGES = len(Action), len(STAGES)
_BETS_BEYOND_POT = 4

NETWORK = np.dtype(
    [
        ("start", np.int64),  # Its first row among the words of several networks.
        ("stages", np.int64),  # 0 in a card-wise network.
        ("layers_per_stage", np.int64),
        ("layers", LAYER, _NUM_STAGES * (_POOLED + 1 + MAX_DEPTH)),
        ("temperatures", np.float32, _NUM_STAGES),
    ],
    align=True,
)


class Scratch(NamedTuple):
    """Kernels cannot allocate, so their callers bring this. Inputs are batches of one row."""

    context: Floats
    rows: Floats
    cards: Floats
    actions: Ints
    values: Floats
    chances: Floats
    units: Floats
    places: Places

    @classmethod
    def empty(cls, has_picks: bool) -> "Scratch":
        return cls(
            np.zeros(
                (1, max(fields.CONTEXT_SIZE, cardwise_fields.CONTEXT_SIZE) + LANES), np.float32
            ),
            np.zeros((1, SLOTS, fields.ROW_SIZE), np.float32),
            np.zeros((1, SLOTS * has_picks, CARD_SIZE), np.float32),
            np.zeros((1, NUM_CHOICES), np.int64),
            np.zeros(NUM_CHOICES, np.float32),
            np.zeros(NUM_CHOICES, np.float32),
            np.zeros((5, MAX_WIDTH + BLOCK), np.float32),
            np.zeros(MAX_WIDTH, np.int32),
        )


class CompiledNetwork:
    """A network's weights at one moment, from `Network.compiled_copy`. It gives no gradients.

    It skips inputs that are zero, as most are, so on a CPU it is quicker than PyTorch.
    """

    def __init__(
        self, layout: ObservationLayout, weights: Sequence[Floats], temperatures: Sequence[float]
    ) -> None:
        self._layout, stages = layout, len(temperatures)
        self.words, layers = pack(weights, as_bfloat16=stages > 0)
        self.network = np.zeros(1, NETWORK)
        self.network["stages"] = stages
        self.network["layers_per_stage"] = len(layers) // (stages or 1)
        self.network["layers"][0, : len(layers)] = layers
        self.network["temperatures"][0, :stages] = temperatures
        self._hidden_size, slots = weights[-2].shape[1], SLOTS * layout.has_picks
        cardwise = (cardwise_fields.CONTEXT_SIZE,), (slots, CARD_SIZE), (slots + _NUM_ACTIONS,)
        seatwise = (fields.CONTEXT_SIZE,), (SLOTS, fields.ROW_SIZE), (NUM_CHOICES,)
        self._shapes = seatwise if stages else cardwise

    def sample(
        self, inputs: Sequence[Any], rng: np.random.Generator
    ) -> tuple[Ints, Floats, Floats]:
        """For each row: a drawn choice, its log-probability, and the last hidden layer."""
        size, (context, rows, legal) = len(inputs[0]), (each.numpy() for each in inputs)
        if [each.shape for each in inputs] != [(size, *shape) for shape in self._shapes]:
            raise SevensError("these inputs are not from this network's inputs_of")
        choices, chances = np.empty(size, np.int64), np.empty(size, np.float32)
        hidden = np.empty((size, self._hidden_size), np.float32)
        _sample(
            self.words, self.network, context, rows, legal - np.int64(1),
            rng.random(size, np.float32), choices, chances, hidden, Scratch.empty(False),
        )  # fmt: skip
        if (choices == NO_ACTION).any():
            raise SevensError("the network's weights are so large that it overflows")
        return choices, chances, hidden

    def values(self, states: TableStates) -> tuple[Ints, Floats, Floats]:
        """A seat-wise network's estimates for the seats to act, from what those seats know.

        Returns:
            The first three parts of a `Bootstrap`. By table and choice: its action, or -1 if it
            is not legal; its probability; and the net chips expected from the whole hand.
        """
        if not self.network["stages"][0] or states.rules.game != self._layout.game:
            raise SevensError(
                f"values need a seatwise network that is made for {states.rules.game}"
            )
        shape, rules = (len(states), NUM_CHOICES), engine_rules(states.rules)
        actions, (values, chances) = np.empty(shape, np.int64), np.empty((2, *shape), np.float32)
        (seen, masks), scratch = states.observe(), Scratch.empty(False)
        _estimate(self.words, self.network, seen, masks, rules, actions, values, chances, scratch)
        staked, unit = value_scale(states)
        return actions, chances, values * unit - staked


def value_scale(states: TableStates) -> tuple[Floats, Floats]:
    """Columns `staked` and `unit`: a value `v` means `v * unit - staked` net chips for the hand.

    `staked` is what the seat to act has put in, and `unit` is the pot plus four small bets.
    """
    staked = states.staked[np.arange(len(states)), states.actor]
    unit = states.pot + _BETS_BEYOND_POT * (states.rules.bet or states.rules.small_bet)
    return staked.astype(np.float32)[:, None], unit.astype(np.float32)[:, None]


@compiled
def sample_action(
    words: Words,
    network: Record,
    observation: Floats,
    mask: Masks,
    rules: Records,
    uniform: float,
    scratch: Scratch,
) -> int:
    """An action for a batch of one row, or `NO_ACTION` if the network overflows."""
    context, rows = scratch.context, scratch.rows if network["stages"] else scratch.cards
    if network["stages"]:
        encoder.encode(observation, mask, rules, context, rows, scratch.actions)
    else:
        cardwise_encoder.encode(observation, mask, rules, context, rows, scratch.actions)
    actions = scratch.actions[0, : rows.shape[1] + _NUM_ACTIONS]
    _forward(words[network["start"] :], network, rows[0], actions, False, scratch)
    choice = _draw(scratch.chances[: len(actions)], uniform)
    return NO_ACTION if choice == NO_ACTION else int(actions[choice])


@kernel
def _sample(
    words: Words,
    networks: Records,
    contexts: Floats,
    rows: Floats,
    actions: Ints,
    uniform: Floats,
    choices: Ints,
    log_probabilities: Floats,
    hidden: Floats,
    scratch: Scratch,
) -> None:
    for row in range(len(contexts)):
        for place in range(contexts.shape[1]):
            scratch.context[0, place] = contexts[row, place]
        last = scratch.units[_forward(words, networks[0], rows[row], actions[row], True, scratch)]
        for unit in range(hidden.shape[1]):
            hidden[row, unit] = np.float32(0) if last[unit] < 0 else last[unit]
        choices[row] = _draw(scratch.chances[: actions.shape[1]], uniform[row])
        log_probabilities[row] = math.log(scratch.chances[choices[row]])


@kernel
def _estimate(
    words: Words,
    networks: Records,
    observations: Floats,
    masks: Masks,
    rules: Records,
    actions: Ints,
    values: Floats,
    chances: Floats,
    scratch: Scratch,
) -> None:
    for row in range(len(observations)):
        one = slice(row, row + 1)
        seen, mask = observations[one], masks[one]
        encoder.encode(seen, mask, rules, scratch.context, scratch.rows, actions[one])
        _forward(words, networks[0], scratch.rows[0], actions[row], True, scratch)
        for choice in range(NUM_CHOICES):
            values[row, choice] = scratch.values[choice]
            chances[row, choice] = scratch.chances[choice]


@compiled
def _forward(
    words: Words, network: Record, rows: Floats, actions: Ints, is_whole: bool, scratch: Scratch
) -> int:
    """Fill the scratch's values and chances.

    Returns the row of its `units` that holds the last hidden layer, before the ReLU.
    Unless `is_whole`, a seat-wise pick skips the trunk, which adds the same to every value.
    """
    context, units = scratch.context[0], scratch.units
    values, places = scratch.values, scratch.places
    zeros, shared, pooled, one, other = units[0], units[1], units[2], units[3], units[4]
    layers, stages, size = network["layers"], network["stages"], network["layers_per_stage"]
    first, trunk, temperature, is_pick = 0, 1, np.float32(1), False
    for choice in range(NUM_CHOICES):
        values[choice] = 0
    if stages:
        stage = min(max(int(context[fields.STAGE]) + stages - _NUM_STAGES, 0), stages - 1)
        first, trunk, temperature = stage * size, _POOLED + 1, network["temperatures"][stage]
        is_pick = context[fields.STAGE] != Phase.BETTING.value
        pooled_size = layers[first + _ROW_OUTPUT]["outputs"]
        for unit in range(pooled_size):
            pooled[unit] = 0
        apply_layer(words, layers[first + _ROW_CONTEXT], context, zeros, shared, places)
        for slot in range(SLOTS):
            if rows[slot, fields.PRESENT]:
                apply_layer(words, layers[first + _ROW_INPUT], rows[slot], shared, one, places)
                apply_layer(words, layers[first + _ROW_OUTPUT], one, zeros, other, places)
                for unit in range(pooled_size):
                    pooled[unit] += np.float32(0) if other[unit] < 0 else other[unit]
                if is_pick:
                    apply_layer(words, layers[first + _ROW_HEAD], other, zeros, one, places)
                    values[slot] = one[0]
        if is_pick and not is_whole:
            _softmax(values, actions, temperature, scratch.chances)
            return 0
        apply_layer(words, layers[first + _CONTEXT], context, zeros, shared, places)
        apply_layer(words, layers[first + _POOLED], pooled, shared, one, places)
    else:
        apply_layer(words, layers[0], context, zeros, one, places)
    for layer in range(first + trunk, first + size):
        apply_layer(words, layers[layer], one, zeros, other, places)
        one, other = other, one

    if stages:
        for slot in range(SLOTS * is_pick):
            values[slot] += one[0]
        for action in range(1, _NUM_ACTIONS):  # Folding is worth exactly 0.
            values[SLOTS + action] = one[action]
    else:
        for slot in range(len(rows)):
            for feature in range(CARD_SIZE if actions[slot] >= 0 else 0):
                values[slot] += rows[slot, feature] * one[feature]
        for action in range(_NUM_ACTIONS):
            values[len(rows) + action] = one[CARD_SIZE + action]
    _softmax(values, actions, temperature, scratch.chances)  # type: ignore[arg-type]
    return int(4 - (size - trunk) % 2)


@compiled
def _softmax(values: Floats, actions: Ints, temperature: float, chances: Floats) -> None:
    greatest, total = np.float32(-np.inf), np.float32(0)
    for choice in range(len(actions)):
        if actions[choice] >= 0:
            greatest = max(greatest, values[choice])
    for choice in range(len(actions)):
        is_legal = actions[choice] >= 0
        chances[choice] = math.exp((values[choice] - greatest) / temperature) if is_legal else 0
        total += chances[choice]
    for choice in range(len(actions)):
        chances[choice] /= total


@compiled
def _draw(chances: Floats, uniform: float) -> int:
    """A choice whose chance is positive, or `NO_ACTION` if the chances are NaN."""
    drawn = NO_ACTION
    for choice in range(len(chances)):
        if chances[choice] > 0 and uniform >= 0:
            drawn = choice
            uniform -= chances[choice]
    return drawn
