"""A trained policy's advice to a person."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sevens_agents.policy import PolicyWithMemory
from sevens_agents.registry import load_policy
from sevens_env import Rules, SevensError
from sevens_env.arrays import Floats, Masks


class Hints:
    """A policy's action probabilities. It is loaded on first use, since torch is slow to import."""

    def __init__(self, policy: str, rules: Rules) -> None:
        self.policy = policy
        self._rules = rules
        self._loaded: Any = None

    def chances(
        self, observation: Floats, mask: Masks, earlier: Sequence[tuple[Floats, Masks]] = ()
    ) -> dict[int, float]:
        """For a batch of one, the chance of each legal action, the likeliest first.

        A policy with memory is first shown the seat's `earlier` decisions in this episode.
        """
        policy = self._loaded = self._loaded or load_policy(self.policy, self._rules)
        if not hasattr(policy, "probabilities"):
            raise SevensError(f"{self.policy} gives no probabilities, as a trained policy does")
        probabilities, place = policy.probabilities, np.zeros(1, np.int64)
        if isinstance(policy, PolicyWithMemory):
            policy.end_episodes(place)
            for seen in earlier:
                policy.locate(place, place)
                probabilities(*seen)
            policy.locate(place, place)
        row = probabilities(observation, mask)[0].tolist()
        legal = sorted(mask[0].nonzero()[0].tolist(), key=row.__getitem__, reverse=True)
        return {action: row[action] for action in legal}
