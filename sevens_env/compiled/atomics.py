"""A counter that several threads can add to at once."""

import threading
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sevens_env.compiled.decorators import compile_as

_LOCK = threading.Lock()


def fetch_and_add(counters: NDArray[np.int64], index: int, amount: int) -> int:
    """Returns the count before. A thread that sees the new count sees all earlier writes too."""
    with _LOCK:
        counters[index] += amount
        return int(counters[index]) - amount


def _emit_atomic_add(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    start = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.atomic_rmw("add", builder.gep(start, [args[1]]), args[2], "seq_cst")


compile_as(fetch_and_add, _emit_atomic_add)
