"""Policies for the Sevens games. Only a trained policy imports torch."""

from typing import TYPE_CHECKING, Any

from sevens_agents.archetypes import ARCHETYPES
from sevens_agents.archetypes.styles import Style
from sevens_agents.play.decisions import Bootstrap, Decisions
from sevens_agents.play.evenings import EveningTables
from sevens_agents.play.fields import MIXED_FIELD, Field, FieldSpec, PolicySpec
from sevens_agents.play.loop import OPEN_SEAT
from sevens_agents.play.tables import Tables
from sevens_agents.policy import (
    BuiltIn,
    Policy,
    PolicyWithMemory,
    fresh_copy,
    has_memory,
    may_recall_deals,
)
from sevens_agents.registry import (
    absolute_name,
    load_field,
    load_policy,
    own_rules,
    saved_network,
    single_hands,
    typed_name,
)
from sevens_agents.single_seat.registration import register_games
from sevens_agents.text.policy import TextPolicy

if TYPE_CHECKING:
    from sevens_agents.advice import advise

__all__ = [
    "ARCHETYPES",
    "MIXED_FIELD",
    "OPEN_SEAT",
    "Bootstrap",
    "BuiltIn",
    "Decisions",
    "EveningTables",
    "Field",
    "FieldSpec",
    "Policy",
    "PolicySpec",
    "PolicyWithMemory",
    "Style",
    "Tables",
    "TextPolicy",
    "absolute_name",
    "advise",
    "fresh_copy",
    "has_memory",
    "load_field",
    "load_policy",
    "may_recall_deals",
    "own_rules",
    "saved_network",
    "single_hands",
    "typed_name",
]

register_games()


def __getattr__(name: str) -> Any:
    """Advice needs the hand histories, which would slow every import."""
    if name != "advise":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from sevens_agents.advice import advise

    return advise
