"""The card-wise and seat-wise networks as compiled code, which takes one decision at a time."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from sevens_agents.batch_checks import NO_ACTION
from sevens_agents.neural import cardwise_encoder, cardwise_fields
from sevens_agents.neural.cardwise_fields import CARD_SIZE
from sevens_agents.neural.layers import (
    BLOCK,
    LANES,
    LAYER,
    MAX_DEPTH,
    SCAN,
    Words,
    apply_layer,
    pack,
)
from sevens_agents.neural.seatwise import encoder, fields
from sevens_agents.neural.seatwise.fields import MAX_WIDTH, NUM_CHOICES, SLOTS, STAGES
from sevens_agents.neural.seatwise.holdings import CACHE_SIZE, HOLDING
from sevens_env import Action, ObservationLayout, Phase, Rules, SevensError, TableStates
from sevens_env.arrays import Floats, Ints, Masks, Records, aligned_zeros
from sevens_env.compiled.decorators import Record, compiled, kernel
from sevens_env.observation.checks import checked_batch
from sevens_env.rules.records import engine_rules

# A seat-wise stage's layers, in the order of their weights. The trunk's and the head follow.
_ROW_CONTEXT, _ROW_INPUT, _ROW_OUTPUT, _ROW_HEAD, _CONTEXT, _POOLED = range(6)
_NUM_ACTIONS, _NUM_STAGES = len(Action), len(STAGES)
_BETS_BEYOND_POT = 4

NETWORK = np.dtype(
    [
        ("start", np.int64),  # Its first row among the words of several networks.
        ("stages", np.int64),  # 0 in a card-wise network.
        ("is_rulewise", np.bool_),
        ("layers_per_stage", np.int64),
        ("layers", LAYER, _NUM_STAGES * (_POOLED + 1 + MAX_DEPTH)),
        ("temperatures", np.float32, _NUM_STAGES),
    ],
    align=True,
)


_UNITS = MAX_WIDTH + SCAN
_FOR_LAYERS: list[Any] = [
    ("units", np.float32, (5, _UNITS)),
    ("context", np.float32, (1, _UNITS)),
    ("rows", np.float32, (1, SLOTS, fields.RULEWISE_ROW_SIZE)),
    ("values", np.float32, LANES),
    ("chances", np.float32, LANES),
]
_LAYERS_SCRATCH = np.dtype(_FOR_LAYERS)
"""Enough for inputs that are already encoded, and much quicker to fill with zeros."""
SCRATCH = np.dtype(
    [
        *_FOR_LAYERS,
        ("actions", np.int64, (1, LANES)),
        ("cache", HOLDING, CACHE_SIZE),
        ("cards", np.float32, (1, SLOTS, -(-CARD_SIZE // LANES) * LANES)),
    ]
)
"""Kernels cannot allocate, so their callers bring this, as zeros. It serves one set of rules."""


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
        is_rulewise = stages > 0 and weights[0].shape[1] == fields.RULEWISE.context
        self.network["is_rulewise"] = is_rulewise
        self.network["layers_per_stage"] = len(layers) // (stages or 1)
        self.network["layers"][0, : len(layers)] = layers
        self.network["temperatures"][0, :stages] = temperatures
        self._hidden_size, slots = weights[-2].shape[1], SLOTS * layout.has_picks
        cardwise = (cardwise_fields.CONTEXT_SIZE,), (slots, CARD_SIZE), (slots + _NUM_ACTIONS,)
        sizes = fields.RULEWISE if is_rulewise else fields.SEATWISE
        seatwise = (sizes.context,), (SLOTS, sizes.row), (NUM_CHOICES,)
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
            rng.random(size, np.float32), choices, chances, hidden,
            aligned_zeros((1,), _LAYERS_SCRATCH),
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
        actions, chances, values = self.estimates(*states.observe(), states.rules)
        staked, unit = value_scale(states)
        return actions, chances, values * unit - staked

    def estimates(self, seen: Floats, masks: Masks, rules: Rules) -> tuple[Ints, Floats, Floats]:
        """The same from raw observations and masks, with values in the network's own units."""
        if not self.network["stages"][0] or rules.game != self._layout.game:
            raise SevensError(f"values need a seatwise network that is made for {rules.game}")
        seen, masks = checked_batch(seen, masks, self._layout)
        shape, game = (len(seen), NUM_CHOICES), engine_rules(rules)
        actions, scratch = np.full(shape, NO_ACTION), aligned_zeros((1,), SCRATCH)
        values, chances = np.empty((2, *shape), np.float32)
        _estimate(self.words, self.network, seen, masks, game, actions, values, chances, scratch)
        return actions, chances, values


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
    scratch: Record,
) -> int:
    """An action for a batch of one row, or `NO_ACTION` if the network overflows."""
    context, actions = scratch["context"][:], scratch["actions"][:]
    if network["stages"]:
        rows, cache, is_rulewise = scratch["rows"][:], scratch["cache"][:], network["is_rulewise"]
        encoder.encode_with(observation, mask, rules, context, rows, actions, cache, is_rulewise)
    else:
        rows = scratch["cards"][:]
        cardwise_encoder.encode(observation, mask, rules, context, rows, actions)
    legal = actions[0, :NUM_CHOICES]
    _forward(words[network["start"] :], network, rows[0], legal, False, scratch)
    choice = _draw(scratch["chances"][: len(legal)], uniform)
    return NO_ACTION if choice == NO_ACTION else int(legal[choice])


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
    scratches: Records,
) -> None:
    scratch = scratches[0]
    for row in range(len(contexts)):
        for place in range(contexts.shape[1]):
            scratch["context"][0, place] = contexts[row, place]
        inputs = rows[row]
        if networks[0]["stages"]:  # A layer reads past the end of its inputs.
            inputs = scratch["rows"][0]
            for slot in range(SLOTS):
                for place in range(rows.shape[2]):
                    inputs[slot, place] = rows[row, slot, place]
        last = scratch["units"][_forward(words, networks[0], inputs, actions[row], True, scratch)]
        for unit in range(hidden.shape[1]):
            hidden[row, unit] = np.float32(0) if last[unit] < 0 else last[unit]
        choices[row] = _draw(scratch["chances"][: actions.shape[1]], uniform[row])
        log_probabilities[row] = math.log(scratch["chances"][choices[row]])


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
    scratches: Records,
) -> None:
    scratch = scratches[0]
    context, rows, cache = scratch["context"][:], scratch["rows"][:], scratch["cache"][:]
    for row in range(len(observations)):
        one, is_rulewise = slice(row, row + 1), networks[0]["is_rulewise"]
        encoder.encode_with(
            observations[one], masks[one], rules, context, rows, actions[one], cache, is_rulewise
        )
        _forward(words, networks[0], rows[0], actions[row], True, scratch)
        for choice in range(NUM_CHOICES):
            values[row, choice] = scratch["values"][choice]
            chances[row, choice] = scratch["chances"][choice]


@compiled
def _forward(
    words: Words, network: Record, rows: Floats, actions: Ints, is_whole: bool, scratch: Record
) -> int:
    """Fill the scratch's values and chances.

    Returns the row of its `units` that holds the last hidden layer, before the ReLU.
    Unless `is_whole`, a seat-wise pick skips the trunk, which adds the same to every value.
    """
    context, units, values = scratch["context"][0], scratch["units"], scratch["values"][:]
    zeros, shared, pooled, one, other = units[0], units[1], units[2], units[3], units[4]
    layers, stages, size = network["layers"], network["stages"], network["layers_per_stage"]
    first, trunk, temperature, is_pick = 0, 1, np.float32(1), False
    for choice in range(LANES):
        values[choice] = 0
    if stages:
        stage = min(max(int(context[fields.STAGE]) + stages - _NUM_STAGES, 0), stages - 1)
        first, trunk, temperature = stage * size, _POOLED + 1, network["temperatures"][stage]
        is_pick, own = context[fields.STAGE] != Phase.BETTING.value, layers[first:]
        pooled_size = own[_ROW_OUTPUT]["blocks"] * BLOCK * (is_whole or not is_pick)
        for unit in range(pooled_size):
            pooled[unit] = 0
        apply_layer(words, own[_ROW_CONTEXT], context, zeros, shared)
        for slot in range(SLOTS):
            if rows[slot, fields.PRESENT]:
                apply_layer(words, own[_ROW_INPUT], rows[slot], shared, one)
                apply_layer(words, own[_ROW_OUTPUT], one, zeros, other)
                for unit in range(pooled_size):
                    pooled[unit] += np.float32(0) if other[unit] < 0 else other[unit]
                if is_pick:
                    apply_layer(words, own[_ROW_HEAD], other, zeros, one)
                    values[slot] = one[0]
        if not pooled_size:
            _softmax(values, actions, temperature, scratch["chances"][:])
            return 0
        apply_layer(words, own[_CONTEXT], context, zeros, shared)
        apply_layer(words, own[_POOLED], pooled, shared, one)
    else:
        apply_layer(words, layers[0], context, zeros, one)
    for layer in range(first + trunk, first + size):
        apply_layer(words, layers[layer], one, zeros, other)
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
    _softmax(values, actions, temperature, scratch["chances"][:])  # type: ignore[arg-type]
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
