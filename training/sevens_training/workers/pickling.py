"""Sends work to another process, with the user's code as it is now."""

import contextlib
import pickle
import sys
from pathlib import PurePath
from typing import Any

import cloudpickle

from sevens_env import SevensError

OURS = ("sevens_env", "sevens_agents", "sevens_training", "sevens_cli")
_LIBRARIES = {*sys.stdlib_module_names, *OURS}
_INSTALLED = {"site-packages", "dist-packages"}


def pickled_with_code(work: object) -> bytes:
    """A pickle that holds the user's own code and the globals that it reads, as they are now.

    A worker would otherwise import the modules afresh, and lack all that was changed in them since.
    """
    with contextlib.ExitStack() as stack:
        for name in sys.modules.keys() - cloudpickle.list_registry_pickle_by_value():
            if _is_users(name, module := sys.modules[name]):
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        try:
            return bytes(cloudpickle.dumps(work))
        except (TypeError, pickle.PicklingError) as error:
            raise SevensError(
                "to play in another process, a policy and the globals that it reads must be "
                f"picklable: {error}"
            ) from error


def _is_users(name: str, module: object) -> bool:
    facts = getattr(module, "__dict__", {})
    path, package = PurePath(str(facts.get("__file__"))), name.partition(".")[0]
    is_library = package in _LIBRARIES or _INSTALLED & {*path.parts}
    return facts.get("__name__") == name and path.suffix == ".py" and not is_library


def run_pickled(work: bytes, *args: Any, **kwargs: Any) -> Any:
    """Each job unpickles its own copy. Ray would share the arrays between jobs, read-only."""
    return pickle.loads(work)(*args, **kwargs)


def is_users_code(value: object) -> bool:
    """Whether its class is in a module that `pickled_with_code` sends whole."""
    return _is_users(name := type(value).__module__, sys.modules.get(name))
