"""Values of actions, by playing out copies of a table."""

from sevens_agents.search.values import ChoiceValues, action_values

__all__ = ["ChoiceValues", "action_values"]
