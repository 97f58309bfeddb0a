"""Environments in which the user plays one seat and policies play the rest.

The view for Stable-Baselines3 is in the module `sb3`, which alone needs that library.
"""

from sevens_agents.single_seat.env import SingleSeatEnv
from sevens_agents.single_seat.vector import SingleSeatVectorEnv

__all__ = ["SingleSeatEnv", "SingleSeatVectorEnv"]
