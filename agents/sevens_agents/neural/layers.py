"""Linear layers as compiled code that skips inputs which are not positive.

Skipping is also the ReLU. A layer's time goes on reading its weights from the processor's cache,
so those of a network that rounds them to bfloat16 are stored at half the size.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numpy.typing import NDArray

from sevens_env.arrays import Floats
from sevens_env.compiled.bitsets import lowest, without_lowest
from sevens_env.compiled.decorators import compile_as, compiled

Words = NDArray[np.uint32]
"""Rows of `BLOCK // 2` words. One input's weights for a block are two rows of float32, or one row
of bfloat16 in which a word holds those of outputs `i` and `i + BLOCK // 2`."""
Places = NDArray[np.int32]

MAX_DEPTH = 8
LANES = 16
"""Inputs are read so many at a time."""
BLOCK = 64
"""A layer's outputs are computed so many at a time, which fit in the processor's registers."""
_HALF, _CACHE_LINE = BLOCK // 2, 64
LAYER = np.dtype([(name, np.int64) for name in ("start", "inputs", "outputs", "stride")])
"""A layer's first row of `Words`, its sizes once padded, and the rows that an input takes."""


def pack(weights: Sequence[Floats], as_bfloat16: bool) -> tuple[Words, NDArray[np.void]]:
    """Lay out each layer's weight and bias: for each block of outputs, its biases, then each input.

    Returns the words, and a `LAYER` record for each layer.
    """
    parts, layers, start, stride = [], [], 0, 1 if as_bfloat16 else 2
    for weight, bias in zip(weights[::2], weights[1::2], strict=True):
        inputs, outputs = -(-weight.shape[1] // LANES) * LANES, -(-len(bias) // BLOCK) * BLOCK
        padded = np.zeros((1 + inputs, outputs), np.float32)
        padded[0, : len(bias)], padded[1 : 1 + weight.shape[1], : len(bias)] = bias, weight.T
        parts += np.hsplit(padded, outputs // BLOCK)
        layers.append((start, inputs, outputs, stride))
        start += stride * (1 + inputs) * outputs // BLOCK
    bits = np.concatenate(parts).view(np.uint32)
    if as_bfloat16:
        halves = (bits + 0x7FFF + (bits >> 16 & 1)) >> 16  # To the nearest, and ties to even.
        bits = (halves[:, :_HALF] | halves[:, _HALF:] << 16).view(np.uint32)
    return joined([bits.reshape(-1, _HALF)]), np.array(layers, LAYER)


def joined(parts: Sequence[Words]) -> Words:
    """The rows of all the parts, starting on a cache line so that no vector load straddles two."""
    size = sum(part.size for part in parts)
    memory = np.empty(size + _CACHE_LINE, np.uint32)
    start = -memory.ctypes.data % _CACHE_LINE // memory.itemsize
    return np.concatenate(parts, out=memory[start : start + size].reshape(-1, _HALF))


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
    start, stride = layer["start"], layer["stride"]
    for first in range(0, layer["outputs"], BLOCK):
        _sum_rows(outputs[first:], base[first:], words[start:], inputs, places[:found], stride)
        start += stride * (1 + size)


def _positive_lanes(inputs: Floats, first: int) -> int:
    """A bit for each of the next `LANES` inputs that is above zero, or NaN."""
    return int(~(inputs[first : first + LANES] <= 0) @ (1 << np.arange(LANES)))


def _sum_rows(
    outputs: Floats, base: Floats, words: Words, inputs: Floats, places: Places, stride: int
) -> None:
    """One block of a layer. With a plain Numba loop, champions take twice as long to play."""
    rows = stride * np.append(0, 1 + places)
    low, high = words[rows], words[rows + stride - 1]
    weights = np.hstack((low, high) if stride == 2 else (low << 16, low >> 16 << 16)).view("f4")
    outputs[:BLOCK] = base[:BLOCK] + weights[0] + inputs[places] @ weights[1:]


def _emit_positive_lanes(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    inputs = context.make_array(signature.args[0])(context, builder, args[0])
    lanes = ir.VectorType(ir.FloatType(), LANES)
    address = builder.bitcast(builder.gep(inputs.data, [args[1]]), lanes.as_pointer())
    flags = builder.fcmp_unordered(">", builder.load(address, align=1), lanes(None))
    return builder.zext(builder.bitcast(flags, ir.IntType(LANES)), ir.IntType(64))


def _emit_sum(context: Any, builder: Any, signature: Any, args: Any) -> None:
    arrays = [context.make_array(signature.args[n])(context, builder, args[n]) for n in range(5)]
    with builder.if_else(builder.icmp_signed("==", args[5], args[5].type(1))) as branches:
        for stride, branch in enumerate(branches, start=1):
            with branch:
                _emit_loop(builder, arrays, stride)


def _emit_loop(builder: Any, arrays: list[Any], stride: int) -> None:
    outputs, base, words, inputs, places = arrays
    index = ir.IntType(32)
    half, row = ir.VectorType(ir.FloatType(), _HALF), ir.VectorType(index, _HALF)
    multiply_add = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(half, [half] * 3), f"llvm.fmuladd.v{_HALF}f32"
    )

    def address(array: Any, kind: Any, number: Any) -> Any:
        return builder.gep(builder.bitcast(array.data, kind.as_pointer()), [number])

    def weights(number: Any) -> list[Any]:
        if stride == 2:
            first = address(words, half, builder.add(number, number))
            return [builder.load(builder.gep(first, [index(part)]), align=1) for part in (0, 1)]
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
