"""A digest of all that decides a kernel's machine code.

Numba's own cache looks only at the file that a kernel is in, so it would serve stale code after a
change to a helper or a constant elsewhere. This follows every global name that the kernel uses.
"""

import _thread
import enum
import functools
import hashlib
import inspect
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import Any

import numba
import numpy as np


def fingerprint(*values: Any) -> str:
    """The same in every process and folder, whatever the comments, docstrings and line numbers."""
    return hashlib.sha256(repr(_described(values)).encode()).hexdigest()[:32]


def _described(value: Any) -> Any:
    value = getattr(value, "py_func", value)  # A kernel that another calls.
    if isinstance(value, FunctionType) and not value.__module__.startswith(("numba", "numpy")):
        return _function_fingerprint(value)
    if isinstance(value, CodeType):
        return value.co_code, value.co_exceptiontable, value.co_names, _described(value.co_consts)
    if isinstance(value, numba.types.Type):
        members = value.types if isinstance(value, numba.types.BaseTuple) else ()
        return str(value), _described((getattr(value, "instance_class", None), *members))
    if isinstance(value, enum.EnumType):
        return repr(list(value))
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, hashlib.sha256(value.tobytes()).digest()
    if isinstance(value, dict):
        return _described(tuple(value.items()))
    if isinstance(value, frozenset):
        return sorted(map(repr, value))
    if isinstance(value, tuple | list):
        return getattr(value, "_fields", ()), [_described(each) for each in value]
    if inspect.ismodule(value) or inspect.isroutine(value) or isinstance(value, type):
        defaults = getattr(value, "_field_defaults", {})  # A named tuple's are compiled in.
        return value.__name__, (*getattr(value, "_fields", ()), *defaults.items())
    if isinstance(value, _thread.LockType):  # Its repr holds an address, new in each process.
        return "lock"
    return repr(value)


@functools.cache  # Numba too reads a function's globals only once.
def _function_fingerprint(function: FunctionType) -> str:
    code = function.__code__
    if function.__doc__ is not None:
        code = code.replace(co_consts=(None, *code.co_consts[1:]))
    names = sorted(set(_names_in(code)))
    used = {name: function.__globals__[name] for name in names if name in function.__globals__}
    for module in [each for each in used.values() if inspect.ismodule(each)]:
        if module.__name__.startswith("sevens_"):
            members = vars(module)
            used |= {f"{module.__name__}.{n}": members[n] for n in names if n in members}
    cells = [cell.cell_contents for cell in function.__closure__ or ()]
    name = function.__module__, function.__qualname__
    # The decorators note on a function how it is to be compiled.
    return fingerprint(name, code, function.__defaults__, cells, used, vars(function))


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names_in(inner)
