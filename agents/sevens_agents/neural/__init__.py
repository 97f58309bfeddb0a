"""Trained policies: their networks, and their files. `Network` is the base for your own."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sevens_agents.neural.base import Network
    from sevens_agents.neural.recurrent import RecurrentNetwork

__all__ = ["Network", "RecurrentNetwork"]


def __getattr__(name: str) -> Any:
    """Loads PyTorch only when a class is asked for, since a file's header is checked without."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from sevens_agents.neural import recurrent

    return getattr(recurrent, name)
