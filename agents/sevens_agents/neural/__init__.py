"""Networks, and the policies that play them. `Network` is the base for your own."""

import importlib
from typing import TYPE_CHECKING, Any

from sevens_agents.neural.file_header import network_name

if TYPE_CHECKING:
    from sevens_agents.neural.base import Network
    from sevens_agents.neural.custom import make_network
    from sevens_agents.neural.policy import TrainedPolicy
    from sevens_agents.neural.recurrent import RecurrentNetwork

__all__ = ["Network", "RecurrentNetwork", "TrainedPolicy", "make_network", "network_name"]

_MODULES = {
    "Network": "base",
    "RecurrentNetwork": "recurrent",
    "TrainedPolicy": "policy",
    "make_network": "custom",
}


def __getattr__(name: str) -> Any:
    """Loads PyTorch only when it is needed, since names and files are checked without it."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
