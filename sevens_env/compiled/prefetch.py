"""Fetching memory into the processor's cache before it is needed."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils
from numpy.typing import NDArray

from sevens_env.compiled.decorators import compile_as, inlined

_CACHE_LINE = 64
_FOR_WRITING, _KEEP_NEAR, _IS_DATA = (ir.IntType(32)(flag) for flag in (1, 3, 1))


@inlined
def prefetch(array: NDArray[Any], row: int, num_bytes: int) -> None:
    """Start loading a row's first bytes.

    Without it a step takes 5-150% longer: the most when other programs crowd the processor's cache.
    """
    for offset in range(0, num_bytes, _CACHE_LINE):
        _prefetch_line(array, row * array.strides[0] + offset)


def _prefetch_line(array: NDArray[Any], offset: int) -> None:
    """A hint that changes no result, so uncompiled it does nothing."""


def _emit_hint(context: Any, builder: Any, signature: Any, args: Any) -> None:
    start = context.make_array(signature.args[0])(context, builder, args[0]).data
    line = builder.gep(builder.bitcast(start, cgutils.voidptr_t), [args[1]])
    hint_type = ir.FunctionType(ir.VoidType(), [line.type, *[ir.IntType(32)] * 3])
    hint = cgutils.get_or_insert_function(builder.module, hint_type, "llvm.prefetch.p0")
    builder.call(hint, [line, _FOR_WRITING, _KEEP_NEAR, _IS_DATA])


compile_as(_prefetch_line, _emit_hint)
