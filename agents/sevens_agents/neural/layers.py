"""Linear layers as compiled code that skips inputs which are not positive.

Skipping is also the ReLU. The weights of a network that rounds them to bfloat16 are stored at half
the size, so that more of them stay in the processor's cache.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numpy.typing import NDArray

from sevens_env.arrays import Floats, aligned_zeros
from sevens_env.compiled.decorators import compile_as

Words = NDArray[np.uint32]
"""Rows of `LANES` words. One input's weights for a block are two rows of float32, or one row of
bfloat16 in which a word holds those of outputs `i` and `i + LANES`."""

MAX_DEPTH = 8
LANES = 16
"""The floats in a vector. A layer's inputs are padded to a multiple of this."""
BLOCK = 2 * LANES
"""Its outputs are padded to a multiple of this."""
SCAN = 64
"""Inputs are tested so many at a time, so an array of them needs that much room at its end."""
LAYER = np.dtype([(name, np.int64) for name in ("start", "inputs", "blocks", "stride")])
"""A layer's first row of `Words`, its padded sizes, and the rows that a block takes."""

_INDEX, _VECTOR = ir.IntType(64), ir.VectorType(ir.FloatType(), LANES)


def pack(weights: Sequence[Floats], as_bfloat16: bool) -> tuple[Words, NDArray[np.void]]:
    """Lay out each layer: the blocks of its biases, and then those of each input.

    Returns the words, and a `LAYER` record for each layer.
    """
    parts, layers, start, stride = [], [], 0, 1 if as_bfloat16 else 2
    for weight, bias in zip(weights[::2], weights[1::2], strict=True):
        inputs, blocks = -(-weight.shape[1] // LANES) * LANES, -(-len(bias) // BLOCK)
        padded = np.zeros((1 + inputs, blocks * BLOCK), np.float32)
        padded[0, : len(bias)], padded[1 : 1 + weight.shape[1], : len(bias)] = bias, weight.T
        parts.append(padded.reshape(-1, BLOCK))
        layers.append((start, inputs, blocks, stride))
        start += stride * (1 + inputs) * blocks
    bits = np.concatenate(parts).view(np.uint32)
    if as_bfloat16:
        halves = (bits + 0x7FFF + (bits >> 16 & 1)) >> 16  # To the nearest, and ties to even.
        bits = (halves[:, :LANES] | halves[:, LANES:] << 16).view(np.uint32)
    return joined([bits.reshape(-1, LANES)]), np.array(layers, LAYER)


def joined(parts: Sequence[Words]) -> Words:
    return np.concatenate(parts, out=aligned_zeros((sum(map(len, parts)), LANES), np.uint32))


def apply_layer(words: Words, layer: Any, inputs: Floats, base: Floats, outputs: Floats) -> None:
    """`outputs = base + bias + weight @ relu(inputs)`. A NaN counts as positive.

    With plain Numba loops, champions take over twice as long to play.
    """
    start, size, blocks, stride = layer.item()
    rows = words[start : start + (1 + size) * blocks * stride].reshape(1 + size, blocks, -1)
    if stride == 1:
        rows = np.concatenate([rows << 16, rows >> 16 << 16], axis=2)
    weights = rows.reshape(1 + size, -1).view(np.float32)
    places, width = np.flatnonzero(~(inputs[:size] <= 0)), blocks * BLOCK
    outputs[:width] = base[:width] + weights[0] + inputs[places] @ weights[1 + places]


def _emit_call(context: Any, builder: Any, signature: Any, args: Any) -> None:
    """One shared function on bare pointers: Numba would pass seven numbers for each array."""
    arrays = (
        context.make_array(signature.args[n])(context, builder, args[n]) for n in (0, 2, 3, 4)
    )
    pointers = [builder.bitcast(array.data, _VECTOR.as_pointer()) for array in arrays]
    pointers.append(builder.bitcast(args[1], _INDEX.as_pointer()))
    kind = ir.FunctionType(ir.VoidType(), [each.type for each in pointers])
    function = cgutils.get_or_insert_function(builder.module, kind, "sevens_apply_layer")
    if function.is_declaration:
        function.linkage = "linkonce_odr"
        function.attributes.add("noinline")
        # As many blocks are summed at once as the processor has registers for.
        has_avx512 = "+avx512f" in context.codegen().magic_tuple()[2]
        _emit_layer(function, (8, 4, 2, 1) if has_avx512 else (2, 1))
    builder.call(function, pointers)


def _emit_layer(function: Any, widths: tuple[int, ...]) -> None:
    builder = ir.IRBuilder(function.append_basic_block())
    blocks, stride = (builder.load(builder.gep(function.args[4], [_INDEX(n)])) for n in (2, 3))
    with builder.if_else(builder.icmp_signed("==", stride, _INDEX(1))) as branches:
        for rows, branch in enumerate(branches, start=1):
            with branch:
                first = _INDEX(0)
                for width in widths:
                    end = builder.and_(blocks, _INDEX(-width))
                    with cgutils.for_range_slice(builder, first, end, _INDEX(width)) as (block, _):
                        _emit_blocks(builder, block, width, rows)
                    first = end
    builder.ret_void()


def _emit_blocks(builder: Any, first: Any, width: int, stride: int) -> None:
    """`width` blocks of outputs from `first` on, with their sums in registers."""
    words, inputs, base, outputs, layer = builder.function.args
    start, size, blocks = (builder.load(builder.gep(layer, [_INDEX(n)])) for n in range(3))
    lanes, scanned = ir.VectorType(ir.IntType(32), LANES), ir.VectorType(ir.FloatType(), SCAN)
    multiply_add = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(_VECTOR, [_VECTOR] * 3), f"llvm.fmuladd.v{LANES}f32"
    )
    pitch = builder.mul(blocks, _INDEX(stride))
    biases = builder.gep(words, [builder.add(start, builder.mul(first, _INDEX(stride)))])
    numbers = builder.bitcast(inputs, ir.FloatType().as_pointer())
    places = [builder.add(builder.add(first, first), _INDEX(n)) for n in range(2 * width)]

    def weights(row: Any) -> list[Any]:
        loaded = [
            builder.load(builder.gep(row, [_INDEX(n)]), align=1) for n in range(width * stride)
        ]
        if stride == 2:
            return loaded
        shift, upper = lanes([16] * LANES), lanes([-1 << 16] * LANES)
        pairs = (builder.bitcast(each, lanes) for each in loaded)
        halves = ((builder.shl(pair, shift), builder.and_(pair, upper)) for pair in pairs)
        return [builder.bitcast(half, _VECTOR) for both in halves for half in both]

    totals = [
        cgutils.alloca_once_value(
            builder, builder.fadd(bias, builder.load(builder.gep(base, [place]), align=1))
        )
        for place, bias in zip(places, weights(biases), strict=True)
    ]
    with cgutils.for_range_slice(builder, _INDEX(0), size, _INDEX(SCAN)) as (offset, _):
        values = builder.gep(numbers, [offset])
        rows = builder.gep(biases, [builder.mul(builder.add(offset, _INDEX(1)), pitch)])
        loaded = builder.load(builder.bitcast(values, scanned.as_pointer()), align=1)
        positive = builder.bitcast(builder.fcmp_unordered(">", loaded, scanned(None)), _INDEX)
        excess = builder.sub(builder.add(offset, _INDEX(SCAN)), size)
        excess = builder.select(builder.icmp_signed(">", excess, _INDEX(0)), excess, _INDEX(0))
        positive = builder.and_(positive, builder.lshr(_INDEX(-1), excess))
        left = cgutils.alloca_once_value(builder, positive)
        with cgutils.for_range(builder, builder.ctpop(positive)):
            bits = builder.load(left)
            place = builder.cttz(bits, cgutils.true_bit)
            builder.store(builder.and_(bits, builder.sub(bits, _INDEX(1))), left)
            value = builder.load(builder.gep(values, [place]))
            value = builder.insert_element(_VECTOR(ir.Undefined), value, _INDEX(0))
            value = builder.shuffle_vector(value, value, lanes(None))
            row = builder.gep(rows, [builder.mul(place, pitch)])
            for total, weight in zip(totals, weights(row), strict=True):
                builder.store(
                    builder.call(multiply_add, [value, weight, builder.load(total)]), total
                )
    for place, total in zip(places, totals, strict=True):
        builder.store(builder.load(total), builder.gep(outputs, [place]), align=1)


compile_as(apply_layer, _emit_call)
