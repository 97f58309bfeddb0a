"""The decorators that all compiled code uses."""

import inspect
import sys
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

import numba
from numba import types
from numba.core import event
from numba.extending import lower_builtin, register_jitable, type_callable

from sevens_env.compiled.cache import KernelCache
from sevens_env.compiled.pipeline import HelperPipeline, KernelPipeline

Record: TypeAlias = Any
"""One row of a NumPy record array, read as `row["field"]` so that it also runs uncompiled."""

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels never allocate, so they skip reference counts: scripted hands take 2-19% longer with them.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def compiled(function: Function) -> Function:
    """Mark a function that kernels call. Called from Python, it runs as plain Python."""
    return _helper(function)


def inlined(function: Function) -> Function:
    """Like `compiled`, but always inlined. In the observation writer that saves 4-12% of a step."""
    return _helper(function, forceinline=True)


def _helper(function: Function, **options: Any) -> Function:
    options = _noted(function, pipeline_class=HelperPipeline, **options)
    return cast(Function, register_jitable(**options)(function))


def compile_as(function: Callable[..., Any], generate: Callable[..., Any]) -> None:
    """Have kernels use other machine code for a function that returns an int or nothing.

    `generate(context, builder, signature, args)` emits it, and gets all integers as int64.
    """
    returns_int = function.__annotations__["return"] is int

    def signature(*args: Any) -> Any:
        widened = (types.int64 if isinstance(arg, types.Integer) else arg for arg in args)
        return (types.int64 if returns_int else types.void)(*widened)

    signature.__signature__ = inspect.signature(function)  # type: ignore[attr-defined]
    _noted(function, generate=generate)
    type_callable(function)(lambda _: signature)
    lower_builtin(function, types.VarArg(types.Any))(generate)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, on first use, and cache it on disk."""
    return _cached(function, nogil=True)


def atomic_kernel(function: Function) -> Function:
    """A kernel so short that it keeps Python's lock: no other thread sees its work half done."""
    return _cached(function, nogil=False)


def _cached(function: Function, nogil: bool) -> Function:
    dispatcher = numba.njit(**_noted(function, nogil=nogil, pipeline_class=KernelPipeline))(
        function
    )
    if not numba.config.DISABLE_JIT:
        KernelCache(dispatcher)
    return cast(Function, dispatcher)


def _noted(function: Callable[..., Any], **options: Any) -> dict[str, Any]:
    """All the options, which are kept on the function for its fingerprint to cover."""
    vars(function)["compile_options"] = options = _OPTIONS | options
    return options


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Says once why the first start is slow."""

    given = False

    def on_start(self, compilation: event.Event) -> None:
        module = compilation.data["dispatcher"].py_func.__module__ or ""
        if not self.given and module.startswith("sevens_"):
            self.given = True
            print("Compiling Sevens for this machine; later starts reuse it...", file=sys.stderr)

    def on_end(self, compilation: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())
