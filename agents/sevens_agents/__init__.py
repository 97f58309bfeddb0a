"""Policies for the Sevens games. Only a trained policy imports torch."""

from typing import TYPE_CHECKING, Any

from sevens_agents.archetypes import ARCHETYPES
from sevens_agents.archetypes.styles import Style
from sevens_agents.policy import Policy, PolicyWithMemory
from sevens_agents.registry import load_policy
from sevens_agents.single_seat.registration import register_games

if TYPE_CHECKING:
    from sevens_agents.advice import advise

__all__ = ["ARCHETYPES", "Policy", "PolicyWithMemory", "Style", "advise", "load_policy"]

register_games()


def __getattr__(name: str) -> Any:
    """Advice needs the hand histories, which would slow every import."""
    if name != "advise":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from sevens_agents.advice import advise

    return advise
