"""The seat-wise network as compiled code, which plays one decision at a time without PyTorch."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sevens_agents.batch_checks import NO_ACTION
from sevens_agents.neural.seatwise import fields
from sevens_agents.neural.seatwise.encoder import encode
from sevens_agents.neural.seatwise.fields import MAX_WIDTH, NUM_CHOICES, SLOTS, Stage
from sevens_agents.neural.seatwise.layers import BLOCK, Places, Words, apply_layer, pack
from sevens_env.actions import Action
from sevens_env.arrays import Floats, Ints, Masks, Records
from sevens_env.compiled.decorators import compiled, kernel

# A stage's layers, in the order of their parameters. The rest are the trunk's, and then its head.
_ROW_CONTEXT, _ROW_INPUT, _ROW_OUTPUT, _ROW_HEAD, _CONTEXT, _POOLED = range(6)
_NUM_ACTIONS = len(Action)


class Networks(NamedTuple):
    """Some networks, packed for kernels."""

    words: Words
    layers: Records
    """A `LAYER` for each layer of each stage of each network."""
    bounds: Ints
    """By network and stage: its first layer, and one past its last."""
    temperatures: Floats
    """By network and stage."""

    @classmethod
    def of(cls, networks: Sequence[Sequence[Floats]]) -> "Networks":
        """Each network is its `sparse_parameters`."""
        bounds, end = np.zeros((len(networks), len(Stage), 2), np.int64), 0
        temperatures = np.ones((len(networks), len(Stage)), np.float32)
        for index, (of_stages, *parameters) in enumerate(networks):
            stages, size = len(of_stages), len(parameters) // 2 // len(of_stages)
            starts = end + size * np.arange(stages)
            bounds[index, -stages:] = np.stack([starts, starts + size], axis=1)
            temperatures[index, -stages:], end = of_stages, end + stages * size
        words, layers = pack([each for network in networks for each in network[1:]])
        return cls(words, layers, bounds, temperatures)


class Scratch(NamedTuple):
    """Kernels cannot allocate, so their callers bring this."""

    context: Floats
    rows: Floats
    actions: Ints
    values: Floats
    chances: Floats
    units: Floats
    places: Places

    @classmethod
    def empty(cls) -> "Scratch":
        return cls(
            np.zeros((1, fields.CONTEXT_SIZE), np.float32),
            np.zeros((1, SLOTS, fields.ROW_SIZE), np.float32),
            np.zeros((1, NUM_CHOICES), np.int64),
            np.zeros(NUM_CHOICES, np.float32),
            np.zeros(NUM_CHOICES, np.float32),
            np.zeros((5, MAX_WIDTH + BLOCK), np.float32),
            np.zeros(MAX_WIDTH, np.int32),
        )


@compiled
def sample_action(
    networks: Networks,
    network: int,
    observation: Floats,
    mask: Masks,
    rules: Records,
    uniform: float,
    scratch: Scratch,
) -> int:
    """An action for a batch of one row, or `NO_ACTION` if the network overflows."""
    encode(observation, mask, rules, scratch.context, scratch.rows, scratch.actions)
    actions, chances = scratch.actions[0], scratch.chances
    inputs = scratch.context[0], scratch.rows[0], actions
    _evaluate(networks, network, *inputs, False, scratch.values, chances, scratch)
    action = NO_ACTION
    for choice in range(NUM_CHOICES):
        if chances[choice] > 0 and uniform >= 0:
            action = actions[choice]
            uniform -= chances[choice]
    return action


@kernel
def evaluate(
    networks: Networks,
    observations: Floats,
    masks: Masks,
    rules: Records,
    actions: Ints,
    values: Floats,
    chances: Floats,
    scratch: Scratch,
) -> None:
    """By row and choice: its action or -1, and the first network's value and probability."""
    for row in range(len(observations)):
        one = slice(row, row + 1)
        encode(observations[one], masks[one], rules, scratch.context, scratch.rows, actions[one])
        inputs = scratch.context[0], scratch.rows[0], actions[row]
        _evaluate(networks, 0, *inputs, True, values[row], chances[row], scratch)


@compiled
def _evaluate(
    networks: Networks,
    network: int,
    context: Floats,
    rows: Floats,
    actions: Ints,
    needs_level: bool,
    values: Floats,
    chances: Floats,
    scratch: Scratch,
) -> None:
    """As `SeatwiseNetwork` does. Without `needs_level`, picks lack the term that they all share."""
    stage, words, places = int(context[fields.STAGE]), networks.words, scratch.places
    first, end = networks.bounds[network, stage, 0], networks.bounds[network, stage, 1]
    layers, is_pick = networks.layers[first:end], stage != Stage.BETTING.value
    units = scratch.units
    zeros, shared, pooled, one, other = units[0], units[1], units[2], units[3], units[4]
    pooled_size = layers[_ROW_OUTPUT]["outputs"]
    for unit in range(pooled_size):
        pooled[unit] = 0
    for choice in range(NUM_CHOICES):
        values[choice] = 0
    apply_layer(words, layers[_ROW_CONTEXT], context, zeros, shared, places)
    for slot in range(SLOTS):
        if rows[slot, fields.PRESENT]:
            apply_layer(words, layers[_ROW_INPUT], rows[slot], shared, one, places)
            apply_layer(words, layers[_ROW_OUTPUT], one, zeros, other, places)
            for unit in range(pooled_size):
                pooled[unit] += np.float32(0) if other[unit] < 0 else other[unit]
            if is_pick:
                apply_layer(words, layers[_ROW_HEAD], other, zeros, one, places)
                values[slot] = one[0]
    if needs_level or not is_pick:
        apply_layer(words, layers[_CONTEXT], context, zeros, shared, places)
        apply_layer(words, layers[_POOLED], pooled, shared, one, places)
        for layer in range(_POOLED + 1, len(layers)):
            apply_layer(words, layers[layer], one, zeros, other, places)
            one, other = other, one
        for slot in range(SLOTS * is_pick):
            values[slot] += one[0]
        for action in range(1, _NUM_ACTIONS):  # Folding is worth exactly 0.
            values[SLOTS + action] = one[action]
    _softmax(values, actions, networks.temperatures[network, stage], chances)


@compiled
def _softmax(values: Floats, actions: Ints, temperature: float, chances: Floats) -> None:
    greatest, total = np.float32(-np.inf), np.float32(0)
    for choice in range(NUM_CHOICES):
        if actions[choice] >= 0:
            greatest = max(greatest, values[choice])
    for choice in range(NUM_CHOICES):
        is_legal = actions[choice] >= 0
        chances[choice] = math.exp((values[choice] - greatest) / temperature) if is_legal else 0
        total += chances[choice]
    for choice in range(NUM_CHOICES):
        chances[choice] /= total
