"""`equity`, which samples the unseen cards and plays for its expected share of the pot."""

from sevens_agents.equity.policy import EQUITY, EquityPolicy

__all__ = ["EQUITY", "EquityPolicy"]
