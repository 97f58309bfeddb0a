"""Fetching a table into the processor's cache before its turn comes.

Thousands of tables do not fit in the nearer caches, and the engine reads a record in no regular
order. Without this, more than half of a batch's time is spent waiting for memory.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from sevens_env.jit import INLINED, Record

_CACHE_LINE = 64
_FOR_READING, _KEEP_NEAR, _IS_DATA = (ir.IntType(32)(flag) for flag in (0, 3, 1))


def prefetch(record: Record) -> None:
    """A hint that changes no result, so uncompiled it does nothing."""


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch(_: Any, record: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        start = builder.bitcast(args[0], cgutils.voidptr_t)
        hint_type = ir.FunctionType(ir.VoidType(), [start.type, *[ir.IntType(32)] * 3])
        hint = cgutils.get_or_insert_function(builder.module, hint_type, "llvm.prefetch.p0")
        for offset in range(0, record.size, _CACHE_LINE):
            line = builder.gep(start, [cgutils.intp_t(offset)])
            builder.call(hint, [line, _FOR_READING, _KEEP_NEAR, _IS_DATA])

    return types.void(record), generate


overload(prefetch, jit_options=INLINED)(lambda record: lambda record: _prefetch(record))
