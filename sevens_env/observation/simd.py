"""Writing a short run of values at once, with vector instructions.

Each function here is plain NumPy, and compiles to hand-written LLVM. Its docstring says how much
longer a `BatchEnv` step takes with a plain Numba loop in its place (docs/performance.md has the
method).
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numpy.typing import NDArray

from sevens_env.actions import NUM_ACTIONS
from sevens_env.cards import NUM_CARDS
from sevens_env.compiled.bitsets import lowest
from sevens_env.compiled.decorators import compile_as
from sevens_env.hands.card_sets import card_bit

_CARD_POSITIONS = [lowest(card_bit(card)) for card in range(NUM_CARDS)]


def copy_values(row: NDArray[Any], start: int, values: NDArray[np.float32]) -> None:
    """`values` is a field of a record. A loop costs 11-20% more."""
    row[start : start + len(values)] = values


def write_scaled(row: NDArray[Any], start: int, values: NDArray[Any], add: int, unit: int) -> None:
    """Write `(values + add) / unit`. `values` is a field of a record. A loop costs 40-45% more."""
    row[start : start + len(values)] = (values.astype(np.float32) + add) / np.float32(unit)


def write_cards(row: NDArray[Any], start: int, members: int) -> None:
    """Write a card set as 52 ones and zeros, by card number. A loop costs 8-61% more."""
    row[start : start + NUM_CARDS] = [members >> position & 1 for position in _CARD_POSITIONS]


def write_actions(row: NDArray[Any], start: int, members: int) -> None:
    """Write a set of actions as 59 ones and zeros. A loop costs 7-17% more."""
    row[start : start + NUM_ACTIONS] = [members >> action & 1 for action in range(NUM_ACTIONS)]


def _store(context: Any, builder: Any, signature: Any, args: Any, vector: Any) -> None:
    row = context.make_array(signature.args[0])(context, builder, args[0])
    address = builder.gep(row.data, [args[1]])
    builder.store(vector, builder.bitcast(address, vector.type.as_pointer()), align=1)


def _repeated(builder: Any, number: Any, length: int) -> Any:
    empty = ir.VectorType(ir.FloatType(), length)(ir.Undefined)
    first = builder.insert_element(empty, builder.sitofp(number, ir.FloatType()), ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(ir.IntType(32), length)(None))


def _load(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    values = signature.args[2]
    source = context.make_array(values)(context, builder, args[2]).data
    stored_as = ir.VectorType(context.get_data_type(values.dtype), values.shape[0])
    return builder.load(builder.bitcast(source, stored_as.as_pointer()), align=1)


def _copy(context: Any, builder: Any, signature: Any, args: Any) -> None:
    _store(context, builder, signature, args, _load(context, builder, signature, args))


def _scale(context: Any, builder: Any, signature: Any, args: Any) -> None:
    whole = _load(context, builder, signature, args)
    length = whole.type.count
    vector = builder.sitofp(whole, ir.VectorType(ir.FloatType(), length))
    vector = builder.fadd(vector, _repeated(builder, args[3], length))
    vector = builder.fdiv(vector, _repeated(builder, args[4], length))
    _store(context, builder, signature, args, vector)


def _spread_bits(positions: list[int]) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        bits = builder.bitcast(args[2], ir.VectorType(ir.IntType(1), 64))
        flags = builder.zext(bits, ir.VectorType(ir.IntType(8), 64))
        order = ir.VectorType(ir.IntType(32), len(positions))(positions)
        vector = builder.shuffle_vector(flags, flags, order)
        if isinstance(signature.args[0].dtype, types.Float):
            vector = builder.uitofp(vector, ir.VectorType(ir.FloatType(), len(positions)))
        _store(context, builder, signature, args, vector)

    return generate


compile_as(copy_values, _copy)
compile_as(write_scaled, _scale)
compile_as(write_cards, _spread_bits(_CARD_POSITIONS))
compile_as(write_actions, _spread_bits(list(range(NUM_ACTIONS))))
