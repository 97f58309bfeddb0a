"""Exact exploitability and equilibria, in games whose whole tree fits in memory."""

from sevens_agents.exact.cfr import Solution, solve
from sevens_agents.exact.exploitability import Exploitability, exact_exploitability
from sevens_env.tree import tree_size

__all__ = ["Exploitability", "Solution", "exact_exploitability", "solve", "tree_size"]
