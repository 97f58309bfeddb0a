"""A small card-wise network as compiled code, which plays one row at a time without PyTorch.

Most of each layer's inputs are zero, so a layer adds up the weights of the others alone.
That is quicker than a large matrix product, and needs no batch.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numpy.typing import NDArray

from sevens_agents.neural.alignment import aligned_zeros
from sevens_agents.neural.cardwise_fields import CARD_SIZE, CARD_SLOTS, CONTEXT_SIZE
from sevens_env.actions import Action
from sevens_env.arrays import Floats, Ints
from sevens_env.compiled.decorators import compile_as, compiled, kernel
from sevens_env.errors import SevensError

BLOCK = 64
"""A layer's outputs are computed so many at a time, which fit in the processor's registers."""
MAX_WIDTH = 320
MAX_WEIGHTS = 250_000
"""A larger network does not fit in the processor's cache, and needs batches."""
NO_CHOICE = -1
_NUM_CHOICES = CARD_SLOTS + len(Action)


class Scratch(NamedTuple):
    """Kernels cannot allocate, so their callers bring this."""

    layers: Floats
    nonzero: NDArray[np.int32]
    chances: Floats

    @classmethod
    def empty(cls) -> "Scratch":
        return cls(
            np.empty((2, MAX_WIDTH), np.float32),
            np.empty(max(MAX_WIDTH, CONTEXT_SIZE), np.int32),
            np.empty(_NUM_CHOICES, np.float32),
        )


class SparseNetwork:
    """A copy of one network's `sparse_parameters`, for batches from Python."""

    def __init__(self, parameters: Sequence[Floats]) -> None:
        self._weights, self._scratch = pack(parameters), Scratch.empty()
        self._width, self._depth = shape_of(parameters)

    def sample(
        self, contexts: Floats, cards: Floats, actions: Ints, rng: np.random.Generator
    ) -> tuple[Ints, Floats, Floats]:
        """For each row that `encode` gave: a choice, its log-probability, and the summary."""
        rows = len(contexts)
        summaries = np.empty((rows, self._width), np.float32)
        choices, log_probabilities = np.empty(rows, np.int64), np.empty(rows, np.float32)
        sample_choices(
            self._weights, self._width, self._depth, contexts, cards, actions,
            rng.random(rows, np.float32), self._scratch, summaries, choices, log_probabilities,
        )  # fmt: skip
        if (choices == NO_CHOICE).any():
            raise SevensError("the network's weights are so large that it overflows")
        return choices, log_probabilities, summaries


def shape_of(parameters: Sequence[Floats]) -> tuple[int, int]:
    """A network's width and depth."""
    return len(parameters[0]), len(parameters) // 2 - 1


def pack(parameters: Sequence[Floats]) -> Floats:
    """Lay out each layer's weight and bias: for each block of outputs, a row for each input.

    A row of biases comes first, and zeros fill a layer's last block. Networks may be joined.
    """
    layers = list(zip(parameters[::2], parameters[1::2], strict=True))
    blocks = [
        (weight[first : first + BLOCK].T, bias[first : first + BLOCK])
        for weight, bias in layers
        for first in range(0, len(bias), BLOCK)
    ]
    packed, start = aligned_zeros(sum(1 + len(w) for w, _ in blocks), BLOCK, np.float32), 0
    for weight, bias in blocks:
        packed[start, : len(bias)] = bias
        packed[start + 1 : start + 1 + len(weight), : len(bias)] = weight
        start += 1 + len(weight)
    return packed


def packed_rows(width: int, depth: int) -> int:
    """How many rows `pack` makes of a card-wise network."""
    return -(-width // BLOCK) * (CONTEXT_SIZE + 1 + (depth - 1) * (width + 1)) + width + 1


@kernel
def sample_choices(
    weights: Floats,
    width: int,
    depth: int,
    contexts: Floats,
    cards: Floats,
    actions: Ints,
    uniform: Floats,
    scratch: Scratch,
    summaries: Floats,
    choices: Ints,
    log_probabilities: Floats,
) -> None:
    """Draw a choice for each row that `encode` gave, or `NO_CHOICE` if the network overflows.

    `summaries` gets the last hidden layer.
    """
    for row in range(len(contexts)):
        inputs, start = contexts[row], 0
        for layer in range(depth):
            outputs = scratch.layers[layer % 2]
            start = _apply_layer(weights, start, inputs, outputs, width, scratch.nonzero)
            inputs = summaries[row][:width]
            for unit in range(width):
                inputs[unit] = np.float32(0) if outputs[unit] < 0 else outputs[unit]
        outputs = scratch.layers[0]
        _apply_layer(weights, start, inputs, outputs, BLOCK, scratch.nonzero)
        choices[row], log_probabilities[row] = _draw(
            outputs, cards[row], actions[row], uniform[row], scratch.chances
        )


@compiled
def _apply_layer(
    weights: Floats,
    start: int,
    inputs: Floats,
    outputs: Floats,
    width: int,
    nonzero: NDArray[np.int32],
) -> int:
    """Returns where the next layer's weights start."""
    found = np.uint64(0)  # Unsigned, so that Numba does not allow for a negative index.
    for place in range(len(inputs)):
        nonzero[found] = place
        found += np.uint64(inputs[place] != 0)
    for first in range(0, width, BLOCK):
        _sum_rows(outputs[first:], weights[start:], inputs, nonzero[:found])
        start += 1 + len(inputs)
    return start


@compiled
def _draw(
    outputs: Floats, cards: Floats, actions: Ints, uniform: float, chances: Floats
) -> tuple[int, float]:
    """A legal choice, by the softmax of `CardwiseNetwork`'s logits, and its log-probability."""
    slots, greatest = len(cards), np.float32(-np.inf)
    for choice in range(len(actions)):
        if actions[choice] >= 0:
            logit = np.float32(0) if choice < slots else outputs[CARD_SIZE + choice - slots]
            for feature in range(CARD_SIZE if choice < slots else 0):
                logit += cards[choice, feature] * outputs[feature]
            chances[choice], greatest = logit, max(greatest, logit)
    total = np.float32(0)
    for choice in range(len(actions)):
        chances[choice] = math.exp(chances[choice] - greatest) if actions[choice] >= 0 else 0
        total += chances[choice]
    reached = np.float32(0)
    for choice in range(len(actions)):
        reached += chances[choice]
        if reached > np.float64(uniform) * total:
            return choice, math.log(chances[choice] / total)
    return NO_CHOICE, math.nan


def _sum_rows(outputs: Floats, weights: Floats, inputs: Floats, nonzero: NDArray[np.int32]) -> None:
    """One block of a layer. With a plain Numba loop, champions take twice as long to play."""
    outputs[:BLOCK] = weights[0] + inputs[nonzero] @ weights[1 + nonzero]


def _emit_sum(context: Any, builder: Any, signature: Any, args: Any) -> None:
    outputs, weights, inputs, nonzero = (
        context.make_array(kind)(context, builder, value)
        for kind, value in zip(signature.args, args, strict=True)
    )
    block, index = ir.VectorType(ir.FloatType(), BLOCK), ir.IntType(32)
    rows = builder.bitcast(weights.data, block.as_pointer())
    multiply_add = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(block, [block] * 3), f"llvm.fmuladd.v{BLOCK}f32"
    )
    total = cgutils.alloca_once_value(builder, builder.load(rows, align=1))
    with cgutils.for_range(builder, nonzero.nitems) as loop:
        place = builder.load(builder.gep(nonzero.data, [loop.index]))
        value = builder.load(builder.gep(inputs.data, [place]))
        first = builder.insert_element(block(ir.Undefined), value, index(0))
        repeated = builder.shuffle_vector(first, first, ir.VectorType(index, BLOCK)(None))
        row = builder.load(builder.gep(builder.gep(rows, [index(1)]), [place]), align=1)
        builder.store(builder.call(multiply_add, [repeated, row, builder.load(total)]), total)
    builder.store(builder.load(total), builder.bitcast(outputs.data, block.as_pointer()), align=1)


compile_as(_sum_rows, _emit_sum)
