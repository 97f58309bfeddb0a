"""Fetching a table into the processor's cache before its turn comes.

Thousands of tables do not fit in the nearer caches, and the engine reads a record in no regular
order, which the processor cannot foresee.
"""

from typing import Any

from llvmlite import ir
from numba.core import cgutils

from sevens_env.compiled.decorators import Record, compile_as, inlined
from sevens_env.engine.state import SEAT, TABLE

_CACHE_LINE = 64
_FOR_READING, _KEEP_NEAR, _IS_DATA = (ir.IntType(32)(flag) for flag in (0, 3, 1))
_BEFORE_SEATS, _SEAT_BYTES = TABLE.fields["seats"][1], SEAT.itemsize  # type: ignore[index]


@inlined
def prefetch_table(table: Record, rules: Record) -> None:
    """All of a table up to its last seat."""
    for offset in range(0, _BEFORE_SEATS + rules["num_players"] * _SEAT_BYTES, _CACHE_LINE):
        _prefetch_line(table, offset)


def _prefetch_line(record: Record, offset: int) -> None:
    """A hint that changes no result, so uncompiled it does nothing."""


def _emit_hint(context: Any, builder: Any, signature: Any, args: Any) -> None:
    line = builder.gep(builder.bitcast(args[0], cgutils.voidptr_t), [args[1]])
    hint_type = ir.FunctionType(ir.VoidType(), [line.type, *[ir.IntType(32)] * 3])
    hint = cgutils.get_or_insert_function(builder.module, hint_type, "llvm.prefetch.p0")
    builder.call(hint, [line, _FOR_READING, _KEEP_NEAR, _IS_DATA])


compile_as(_prefetch_line, _emit_hint)
