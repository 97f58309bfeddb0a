"""The base class of a user's own network, and how a name finds one without importing anything."""

import sys
from types import ModuleType
from typing import ClassVar, Literal

from torch import nn

from sevens_env import ObservationLayout, SevensError

_SCRIPTS = ("__main__", "__mp_main__")


class Network(nn.Module):
    """Subclass this to train a network of your own, with `sevens train --network module:Class`.

    `forward(observation)` takes a float32 tensor of shape (rows, `layout.size`) and returns
    `(logits, hidden)`. `logits` has shape (rows, 59); the trainer masks the illegal actions.
    `hidden`, of shape (rows, any size), is what the critic reads, such as the last hidden layer.

    A recurrent network sets `state_size`. Its `forward(observation, state)` returns
    `(logits, hidden, state)`, with states of shape (rows, `state_size`). Each seat has its own
    state, which is zeros when an episode starts and goes from each of its decisions to the next.

    The network is always in `eval` mode, since PPO must learn from the function that played.

    Args:
        layout: The size and the fields of an observation, in the encoding that the class reads.
        width: The run's `width` setting, to use as you like.
        depth: Likewise, its `depth`.

    Attributes:
        observation: The encoding that the class reads: "raw" or "features".
        state_size: How many numbers it remembers for each seat; 0 if it is not recurrent.
    """

    observation: ClassVar[Literal["raw", "features"]] = "raw"
    state_size: int = 0

    def __init__(self, layout: ObservationLayout, width: int, depth: int) -> None:
        super().__init__()


INHERITED: dict[str, type[Network]] = {}
"""In a process that a run has started: its starter's `networks_by_name()`."""


def imported_networks(base: type[Network] = Network) -> list[type[Network]]:
    """Every subclass that this process has defined or imported, the oldest first."""
    return [each for child in base.__subclasses__() for each in (child, *imported_networks(child))]


def networks_by_name() -> dict[str, type[Network]]:
    """Every `module:Class` that leads to a network here, a module's second name for one too."""
    networks = imported_networks()
    named = {f"{each.__module__}:{each.__qualname__}": each for each in networks}
    known = set(map(id, networks))
    for module_name, module in sys.modules.copy().items():
        if issubclass(type(module), ModuleType):
            # Any other way of reading a lazily imported module would load it.
            members = object.__getattribute__(module, "__dict__").copy()
            named |= {
                f"{module_name}:{n}": each for n, each in members.items() if id(each) in known
            }
    return named


def find_network(name: str) -> type[Network]:
    """The class called `module:Class`. The name may come from a file, so nothing is imported."""
    module, _, qualified = name.partition(":")
    # `getattr` on a module could run its `__getattr__`, which may import.
    named = INHERITED.get(name) or getattr(sys.modules.get(module), "__dict__", {}).get(qualified)
    if isinstance(named, type) and issubclass(named, Network):
        return named
    alike = [each for each in imported_networks() if each.__qualname__ == qualified]
    found = [each for each in alike if each.__module__ == module]
    # A class that was trained in a script has another module's name once the script is imported.
    if found or (module in _SCRIPTS and len(alike) == 1):
        return (found or alike)[-1]
    if module in sys.modules and module not in _SCRIPTS:
        raise SevensError(
            f"{module} has no subclass of sevens_agents.neural.Network called {qualified!r}"
        )
    source = "MODULE" if module in _SCRIPTS else module
    raise SevensError(
        f"the network {name} is not imported, and a file never causes an import. If you trust its "
        f"module, import it first, or give the command --import {source}"
    )
