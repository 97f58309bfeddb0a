"""Policies for the Sevens games. Only a trained policy imports torch."""

from sevens_agents.advice import advise
from sevens_agents.archetypes import ARCHETYPES
from sevens_agents.archetypes.styles import Style
from sevens_agents.policy import Policy, PolicyWithMemory
from sevens_agents.registry import load_policy
from sevens_agents.single_seat.registration import register_games

__all__ = ["ARCHETYPES", "Policy", "PolicyWithMemory", "Style", "advise", "load_policy"]

register_games()
