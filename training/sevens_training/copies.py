"""Copies of policies, so that what one remembers never reaches another job or a repeated deal."""

import copy
import inspect
import warnings
from collections import deque
from collections.abc import Iterable

import numpy as np

from sevens_agents import Policy
from sevens_agents.batch_checks import CheckedPolicy

_CONTAINERS = (dict, list, set, deque, np.ndarray)


def is_stateless(policy: Policy) -> bool:
    """Only our own classes are known to be: a user's subclass may add a memory."""
    is_ours = isinstance(policy, CheckedPolicy) and type(policy).__module__.startswith("sevens_")
    return is_ours and not hasattr(policy, "locate")


def fresh_copy(policy: Policy) -> Policy:
    """A copy that shares no memory with `policy`; or itself, if it has none or cannot be copied."""
    if is_stateless(policy):
        return policy
    try:
        twin = copy.deepcopy(policy)
        # `deepcopy` would leave a memory that was declared in the class body shared.
        for name, value in inspect.getmembers_static(type(twin)):
            if isinstance(value, _CONTAINERS) and not name.startswith("__"):
                vars(twin).setdefault(name, copy.deepcopy(value))
    except Exception:  # It is the user's object, and may refuse in any way.
        return policy
    return policy if twin.act == policy.act else twin  # A plain function keeps its closure.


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
