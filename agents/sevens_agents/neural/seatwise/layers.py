"""Linear layers with bfloat16 weights, as compiled code that skips inputs which are not positive.

Skipping is also the ReLU. A layer's time goes on reading its weights from the processor's cache,
so they are stored at half the size.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numpy.typing import NDArray

from sevens_agents.neural.alignment import aligned_zeros
from sevens_agents.neural.seatwise.fields import LANES
from sevens_env.arrays import Floats
from sevens_env.compiled.bitsets import lowest, without_lowest
from sevens_env.compiled.decorators import compile_as, compiled

Words = NDArray[np.uint32]
"""Rows of `BLOCK` weights. A word holds two: those of outputs `i` and `i + BLOCK // 2`."""
Places = NDArray[np.int32]

BLOCK = 64
"""A layer's outputs are computed so many at a time, which fit in the processor's registers."""
_HALF = BLOCK // 2
LAYER = np.dtype([(name, np.int64) for name in ("start", "inputs", "outputs")])
"""A layer's first row of `Words`, and its sizes once padded."""


def pack(parameters: Sequence[Floats]) -> tuple[Words, NDArray[np.void]]:
    """Lay out each layer's weight and bias: for each block of outputs, a row for each input.

    A row of biases comes first. Returns the rows, and a `LAYER` record for each layer.
    """
    parts, layers, start = [], [], 0
    for weight, bias in zip(parameters[::2], parameters[1::2], strict=True):
        inputs, outputs = -(-weight.shape[1] // LANES) * LANES, -(-len(bias) // BLOCK) * BLOCK
        padded = np.zeros((1 + inputs, outputs), np.float32)
        padded[0, : len(bias)], padded[1 : 1 + weight.shape[1], : len(bias)] = bias, weight.T
        parts += np.hsplit(padded, outputs // BLOCK)
        layers.append((start, inputs, outputs))
        start += (1 + inputs) * outputs // BLOCK
    bits = np.concatenate(parts).view(np.uint32)
    halves = (bits + 0x7FFF + (bits >> 16 & 1)) >> 16  # To the nearest, and ties to even.
    words = aligned_zeros(start, _HALF, np.uint32)
    words[...] = halves[:, :_HALF] | halves[:, _HALF:] << 16
    return words, np.array(layers, LAYER)


@compiled
def apply_layer(
    words: Words, layer: Any, inputs: Floats, base: Floats, outputs: Floats, places: Places
) -> None:
    """`outputs = base + bias + weight @ relu(inputs)`. `places` is scratch."""
    size, found = layer["inputs"], np.uint64(0)
    for first in range(0, size, BLOCK):
        positive = 0
        for lane in range(0, min(size - first, BLOCK), LANES):
            positive |= _positive_lanes(inputs, first + lane) << lane
        while positive:
            places[found] = first + lowest(positive)
            found += np.uint64(1)
            positive = without_lowest(positive)
    start = layer["start"]
    for first in range(0, layer["outputs"], BLOCK):
        _sum_rows(outputs[first:], base[first:], words[start:], inputs, places[:found])
        start += 1 + size


def _positive_lanes(inputs: Floats, first: int) -> int:
    """A bit for each of the next `LANES` inputs that is above zero, or NaN."""
    return int(~(inputs[first : first + LANES] <= 0) @ (1 << np.arange(LANES)))


def _sum_rows(outputs: Floats, base: Floats, words: Words, inputs: Floats, places: Places) -> None:
    """One block of a layer."""
    rows = words[np.append(0, 1 + places)]
    weights = np.hstack([rows << 16, rows >> 16 << 16]).view(np.float32)
    outputs[:BLOCK] = base[:BLOCK] + weights[0] + inputs[places] @ weights[1:]


def _emit_positive_lanes(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    inputs = context.make_array(signature.args[0])(context, builder, args[0])
    lanes = ir.VectorType(ir.FloatType(), LANES)
    address = builder.bitcast(builder.gep(inputs.data, [args[1]]), lanes.as_pointer())
    flags = builder.fcmp_unordered(">", builder.load(address, align=1), lanes(None))
    return builder.zext(builder.bitcast(flags, ir.IntType(LANES)), ir.IntType(64))


def _emit_sum(context: Any, builder: Any, signature: Any, args: Any) -> None:
    outputs, base, words, inputs, places = (
        context.make_array(kind)(context, builder, value)
        for kind, value in zip(signature.args, args, strict=True)
    )
    index = ir.IntType(32)
    half, row = ir.VectorType(ir.FloatType(), _HALF), ir.VectorType(index, _HALF)
    multiply_add = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(half, [half] * 3), f"llvm.fmuladd.v{_HALF}f32"
    )

    def address(array: Any, kind: Any, number: Any) -> Any:
        return builder.gep(builder.bitcast(array.data, kind.as_pointer()), [number])

    def weights(number: Any) -> list[Any]:
        both = builder.load(address(words, row, number), align=1)
        parts = builder.shl(both, row([16] * _HALF)), builder.and_(both, row([-1 << 16] * _HALF))
        return [builder.bitcast(part, half) for part in parts]

    totals = [
        cgutils.alloca_once_value(
            builder, builder.fadd(bias, builder.load(address(base, half, index(part)), align=1))
        )
        for part, bias in enumerate(weights(index(0)))
    ]
    with cgutils.for_range(builder, places.nitems) as loop:
        place = builder.sext(builder.load(builder.gep(places.data, [loop.index])), loop.index.type)
        value = builder.load(builder.gep(inputs.data, [place]))
        first = builder.insert_element(half(ir.Undefined), value, index(0))
        repeated = builder.shuffle_vector(first, first, row(None))
        for total, weight in zip(totals, weights(builder.add(place, place.type(1))), strict=True):
            builder.store(
                builder.call(multiply_add, [repeated, weight, builder.load(total)]), total
            )
    for part, total in enumerate(totals):
        builder.store(builder.load(total), address(outputs, half, index(part)), align=1)


compile_as(_positive_lanes, _emit_positive_lanes)
compile_as(_sum_rows, _emit_sum)
