"""Networks, and the policies that play them. `Network` is the base for your own."""

from typing import TYPE_CHECKING, Any

from sevens_agents.neural.file_header import VALUE_NETWORKS, network_name
from sevens_agents.neural.seatwise.fields import MAX_WIDTH as MAX_COMPILED_WIDTH

if TYPE_CHECKING:
    from sevens_agents.neural.base import Inputs, Network
    from sevens_agents.neural.compiled import CompiledNetwork
    from sevens_agents.neural.factory import make_network
    from sevens_agents.neural.policy import TrainedPolicy
    from sevens_agents.neural.recurrent import RecurrentNetwork
    from sevens_agents.neural.seatwise_network import SeatwiseNetwork

__all__ = [
    "MAX_COMPILED_WIDTH",
    "VALUE_NETWORKS",
    "CompiledNetwork",
    "Inputs",
    "Network",
    "RecurrentNetwork",
    "SeatwiseNetwork",
    "TrainedPolicy",
    "make_network",
    "network_name",
]


def __getattr__(name: str) -> Any:
    """Loads PyTorch only when it is needed, since names and files are checked without it."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from sevens_agents.neural import base, compiled, factory, policy

    return (vars(base) | vars(compiled) | vars(factory) | vars(policy))[name]
