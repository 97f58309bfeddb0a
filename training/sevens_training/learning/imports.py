"""The user's modules that a config names. A name in a file never causes an import."""

import contextlib
import functools
import inspect
import os
import re
import sys
from collections.abc import Iterable
from importlib import metadata

from sevens_agents import Style
from sevens_env import SevensError
from sevens_training.workers.pickling import OURS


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
        if isinstance(found, Style) or hasattr(found, "act"):
            continue
        # Loading calls a function, and a library's, such as `os:abort`, makes no policy.
        home = getattr(found, "__module__", None) or "builtins"
        if _is_library((module if isinstance(found, functools.partial) else home).split(".")[0]):
            raise SevensError(f"{name} is not a policy, a style or a function that makes one")


@functools.cache
def _is_library(package: str) -> bool:
    """Whether it comes with Python, Sevens or anything that Sevens requires."""
    if package in sys.stdlib_module_names or package in OURS:
        return True
    required, waiting = set(), {"sevens"}
    while waiting:
        required.add(name := waiting.pop())
        with contextlib.suppress(metadata.PackageNotFoundError):
            waiting |= set(map(_project, metadata.requires(name) or ())) - required
    owners = metadata.packages_distributions().get(package, ())
    return not required.isdisjoint(map(_project, owners))


def _project(requirement: str) -> str:
    return re.sub(r"[_.]", "-", re.split(r"[^\w.-]", requirement)[0]).lower()
