"""A player that learns what kind of rivals it has, and then plays a specialist against them."""

from sevens_agents.adaptive.policy import AdaptivePolicy
from sevens_agents.adaptive.repertoire import Repertoire
from sevens_agents.adaptive.tells import tell_reader, tells_of

__all__ = ["AdaptivePolicy", "Repertoire", "tell_reader", "tells_of"]
