"""A trained policy's advice to a person."""

from collections.abc import Callable

from sevens_agents.registry import load_policy
from sevens_env import Rules, SevensError
from sevens_env.runtime.kernels import Floats, Masks


class Hints:
    """The policy is loaded at the first question, since torch is slow to import."""

    def __init__(self, policy: str, rules: Rules) -> None:
        self.policy = policy
        self._rules = rules
        self._probabilities: Callable[[Floats, Masks], Floats] | None = None

    def chances(self, observation: Floats, mask: Masks) -> dict[int, float]:
        """For a batch of one, the chance of each legal action, the likeliest first."""
        if self._probabilities is None:
            policy = load_policy(self.policy, self._rules)
            if not hasattr(policy, "probabilities"):
                raise SevensError(f"{self.policy} gives no probabilities, as a trained policy does")
            self._probabilities = policy.probabilities
        row = self._probabilities(observation, mask)[0].tolist()
        legal = sorted(mask[0].nonzero()[0].tolist(), key=row.__getitem__, reverse=True)
        return {action: row[action] for action in legal}
