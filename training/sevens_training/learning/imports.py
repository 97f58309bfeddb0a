"""The user's modules that a config names. A name in a file never causes an import."""

import contextlib
import functools
import inspect
import os
import re
import sys
from collections.abc import Iterable

from sevens_agents import Style
from sevens_env import SevensError


def named_modules(names: Iterable[object]) -> dict[str, str]:
    """The module of each name that has the form `module:attribute`."""
    return {
        name: name.partition(":")[0].removesuffix(".py")
        for name in names
        if isinstance(name, str) and re.fullmatch(r"[\w.]+:[\w.]+", name)
        if not os.path.exists(name)  # noqa: PTH110 - Path's own raises for a long name
    }


def require_imported(policies: Iterable[object]) -> None:
    """Refuse a policy, named in a file, whose loading would run code that nobody asked for."""
    for name, module in named_modules(policies).items():
        if module not in sys.modules:
            raise SevensError(
                f"the policy {name} is not imported, and a file never causes an import. If you "
                f"trust its module, import it first, or give the command --import {module}"
            )
        found: object = None
        with contextlib.suppress(AttributeError):  # A plain `getattr` may import.
            attributes = name.partition(":")[2].split(".")
            found = functools.reduce(inspect.getattr_static, attributes, sys.modules[module])
        # Loading calls a function, and Python's own, such as `os:abort`, make no policy.
        package = str(getattr(found, "__module__", "builtins")).partition(".")[0]
        is_maker = package not in sys.stdlib_module_names or isinstance(found, functools.partial)
        if not (is_maker or isinstance(found, Style) or hasattr(found, "act")):
            raise SevensError(f"{name} is not a policy, a style or a function that makes one")
