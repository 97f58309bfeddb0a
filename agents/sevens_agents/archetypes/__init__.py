"""The scripted players: five archetypes and two baselines."""

from sevens_agents.archetypes.policy import SCRIPTED, scripted_policy
from sevens_agents.archetypes.styles import ARCHETYPES

__all__ = ["ARCHETYPES", "SCRIPTED", "scripted_policy"]
