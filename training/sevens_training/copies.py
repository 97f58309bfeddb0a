"""Copies of policies, so that what one remembers never reaches another job or a repeated deal."""

import copy
import inspect
import warnings
from collections import deque
from collections.abc import Iterable

import numpy as np

from sevens_agents import Policy
from sevens_agents.batch_checks import is_stateless

_CONTAINERS = (dict, list, set, deque, np.ndarray)


def fresh_copy(policy: Policy) -> Policy:
    """A copy that shares no memory with `policy`; or itself, if it has none or cannot be copied."""
    if is_stateless(policy):
        return policy
    try:
        twin = copy.deepcopy(policy)
        # `deepcopy` would leave a memory that was declared in the class body shared.
        for name, value in inspect.getmembers_static(type(twin)):
            if _can_hold_memory(value) and not name.startswith("__"):
                vars(twin).setdefault(name, copy.deepcopy(value))
        # A plain function is not copied, and keeps its closure.
        attributes = getattr(twin, "__dict__", {}).values()
        is_tied = twin.act == policy.act or any(_closes_over(each, policy) for each in attributes)
    except Exception:  # It is the user's object, and may refuse in any way.
        return policy
    return policy if is_tied else twin


def _can_hold_memory(value: object) -> bool:
    """A container or a plain object: no method, property, class, module or network."""
    is_code = callable(value) or inspect.ismodule(value) or hasattr(type(value), "__get__")
    return isinstance(value, _CONTAINERS) or (hasattr(value, "__dict__") and not is_code)


def _closes_over(value: object, policy: Policy) -> bool:
    cells = (value.__closure__ or ()) if inspect.isfunction(value) else ()
    return any(cell.cell_contents is policy for cell in cells)


def can_repeat_deals(policies: Iterable[Policy]) -> bool:
    """Whether each policy is stateless or can be copied. Warns if one is neither."""
    for policy in policies:
        if not is_stateless(policy) and fresh_copy(policy) is policy:
            warnings.warn(
                f"{type(policy).__name__} cannot be copied, so no deal is played twice, in case it "
                "remembers one: give it a __deepcopy__, or choose duplicate=False (--no-duplicate)",
                stacklevel=3,
            )
            return False
    return True
