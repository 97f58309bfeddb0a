"""Writing a short run of values at once.

Numba turns a short loop into one instruction for each value, which made observations several
times slower. Each function here is plain NumPy, and compiles to a few vector instructions.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, overload
from numpy.typing import NDArray

from sevens_env.actions import NUM_ACTIONS
from sevens_env.cards import NUM_CARDS
from sevens_env.cardset import card_bit, lowest
from sevens_env.jit import INLINED

_CARD_POSITIONS = [lowest(card_bit(card)) for card in range(NUM_CARDS)]


def write_scaled(row: NDArray[Any], start: int, values: NDArray[Any], add: int, unit: int) -> None:
    """Write `(values + add) / unit`. `values` is a field of a record."""
    row[start : start + len(values)] = (values.astype(np.float32) + add) / np.float32(unit)


def write_cards(row: NDArray[Any], start: int, members: int) -> None:
    """Write a card set as 52 ones and zeros, by card number."""
    row[start : start + NUM_CARDS] = [members >> position & 1 for position in _CARD_POSITIONS]


def write_actions(row: NDArray[Any], start: int, members: int) -> None:
    """Write a set of actions as 59 ones and zeros."""
    row[start : start + NUM_ACTIONS] = [members >> action & 1 for action in range(NUM_ACTIONS)]


def _store(context: Any, builder: Any, signature: Any, args: Any, vector: Any) -> None:
    row = context.make_array(signature.args[0])(context, builder, args[0])
    address = builder.gep(row.data, [args[1]])
    builder.store(vector, builder.bitcast(address, vector.type.as_pointer()), align=1)


def _repeated(builder: Any, number: Any, length: int) -> Any:
    empty = ir.VectorType(ir.FloatType(), length)(ir.Undefined)
    first = builder.insert_element(empty, builder.sitofp(number, ir.FloatType()), ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(ir.IntType(32), length)(None))


@intrinsic  # type: ignore[untyped-decorator]
def _write_scaled(_: Any, row: Any, start: Any, values: Any, add: Any, unit: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        (length,) = values.shape
        source = context.make_array(values)(context, builder, args[2]).data
        stored_as = ir.VectorType(context.get_data_type(values.dtype), length)
        vector = builder.load(builder.bitcast(source, stored_as.as_pointer()), align=1)
        if isinstance(values.dtype, types.Integer):
            vector = builder.sitofp(vector, ir.VectorType(ir.FloatType(), length))
        vector = builder.fadd(vector, _repeated(builder, args[3], length))
        vector = builder.fdiv(vector, _repeated(builder, args[4], length))
        _store(context, builder, signature, args, vector)

    return types.void(row, types.int64, values, types.int64, types.int64), generate


def _bit_writer(positions: list[int]) -> Any:
    @intrinsic  # type: ignore[untyped-decorator]
    def write(_: Any, row: Any, start: Any, members: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
            bits = builder.bitcast(args[2], ir.VectorType(ir.IntType(1), 64))
            flags = builder.zext(bits, ir.VectorType(ir.IntType(8), 64))
            order = ir.VectorType(ir.IntType(32), len(positions))(positions)
            vector = builder.shuffle_vector(flags, flags, order)
            if isinstance(row.dtype, types.Float):
                vector = builder.uitofp(vector, ir.VectorType(ir.FloatType(), len(positions)))
            _store(context, builder, signature, args, vector)

        return types.void(row, types.int64, types.int64), generate

    return lambda row, start, members: lambda row, start, members: write(row, start, members)


@overload(write_scaled, jit_options=INLINED)  # type: ignore[untyped-decorator]
def _(row, start, values, add, unit):  # type: ignore[no-untyped-def]
    return lambda row, start, values, add, unit: _write_scaled(row, start, values, add, unit)


overload(write_cards, jit_options=INLINED)(_bit_writer(_CARD_POSITIONS))
overload(write_actions, jit_options=INLINED)(_bit_writer(list(range(NUM_ACTIONS))))
