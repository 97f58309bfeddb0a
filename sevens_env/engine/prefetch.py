"""Fetching a table into the processor's cache before its turn comes.

Thousands of tables do not fit in the nearer caches, and the engine reads a record in no regular
order. Without this, about half of a batch's time is spent waiting for memory.
"""

from typing import Any

from llvmlite import ir
from numba.core import cgutils

from sevens_env.cardset import count, lowest
from sevens_env.engine.state import SEAT, TABLE, first_from
from sevens_env.jit import Record, compile_as, inlined

_CACHE_LINE = 64
_FOR_READING, _KEEP_NEAR, _IS_DATA = (ir.IntType(32)(flag) for flag in (0, 3, 1))
_BEFORE_SEATS, _SEAT_BYTES = TABLE.fields["seats"][1], SEAT.itemsize  # type: ignore[index]


@inlined
def prefetch_table(table: Record) -> None:
    """All of a table but its seats."""
    _prefetch(table, _BEFORE_SEATS)


@inlined
def prefetch_seats(table: Record, rules: Record) -> None:
    """The seats that the next step is likely to read."""
    owing, seats = table["owing"], table["seats"]
    if count(owing) <= 1:  # The cards will move.
        for index in range(rules["num_players"]):
            _prefetch(seats[index], _SEAT_BYTES)
    else:
        _prefetch(seats[table["actor"]], _SEAT_BYTES)
        _prefetch(seats[first_from(owing, table["actor"] + 1)], _SEAT_BYTES)
        _prefetch(seats[lowest(table["with_chips"] or 1)], _SEAT_BYTES)


@inlined
def _prefetch(record: Record, num_bytes: int) -> None:
    for offset in range(0, num_bytes, _CACHE_LINE):
        _prefetch_line(record, offset)


def _prefetch_line(record: Record, offset: int) -> None:
    """A hint that changes no result, so uncompiled it does nothing."""


def _emit_hint(context: Any, builder: Any, signature: Any, args: Any) -> None:
    line = builder.gep(builder.bitcast(args[0], cgutils.voidptr_t), [args[1]])
    hint_type = ir.FunctionType(ir.VoidType(), [line.type, *[ir.IntType(32)] * 3])
    hint = cgutils.get_or_insert_function(builder.module, hint_type, "llvm.prefetch.p0")
    builder.call(hint, [line, _FOR_READING, _KEEP_NEAR, _IS_DATA])


compile_as(_prefetch_line, _emit_hint)
