"""The `Policy` protocol, and what a policy may declare about itself."""

import copy
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from sevens_env import Rules


class BuiltIn(str):
    """A policy's name that Sevens supplied and nobody typed, so it can never mean a folder."""


@runtime_checkable
class Policy(Protocol):
    """Anything that chooses a legal action for each row of a batch.

    It may declare more, with these attributes. A subclass that replaces `act` must declare them
    again, and a wrapper cannot forward them.

    Attributes:
        game: Such as "spit". It is refused in the other games.
        has_memory: False promises that it keeps nothing from one call to the next, anywhere. Only
            then may it meet a deal twice, or be shared by threads.
        keeps_seats_apart: True promises that a `PolicyWithMemory` plays each seat of each table
            from that seat's own episode alone. It too may then meet a deal twice.
        with_rules: A method that takes `Rules`, and returns the same player for them.
        probabilities: A method that takes the first two arguments of `act`, and returns the
            chance of each action, with shape (rows, 59).
    """

    def act(
        self,
        observation: NDArray[np.float32],
        action_mask: NDArray[np.int8],
        rng: np.random.Generator,
    ) -> NDArray[np.int64]:
        """Return a legal action for each row, as integers of shape (rows,).

        Args:
            observation: Shape (rows, size). Copy what you keep, since the arrays may be reused.
            action_mask: Shape (rows, 59), with 1 for each legal action.
            rng: Draw all randomness from it, so that seeded results repeat.
        """


@runtime_checkable
class PolicyWithMemory(Policy, Protocol):
    """A policy that keeps state for each seat that it plays, such as a recurrent network.

    It may also have a method `end_hands(observation)`. Where seats observe the ends of hands, that
    is called after `locate`, with a row for each of its seats whose hand is over.
    """

    def locate(self, tables: NDArray[np.int64], seats: NDArray[np.int64]) -> None:
        """Called before each `act`, with the table and the seat of each row."""

    def end_episodes(self, tables: NDArray[np.int64]) -> None:
        """Called when the episodes at these tables have ended or were abandoned."""


def declared(policy: Policy, name: str, default: Any = None) -> Any:
    """What a policy declares under this name, unless its `act` was replaced afterwards."""
    for namespace in (getattr(policy, "__dict__", {}), *map(vars, type(policy).__mro__)):
        if name in namespace:
            return getattr(policy, name)
        if "act" in namespace:
            break
    return default


def has_memory(policy: Policy) -> bool:
    """Whether a policy may remember: true of all that do not declare `has_memory = False`."""
    return isinstance(policy, PolicyWithMemory) or declared(policy, "has_memory") is not False


def may_recall_deals(policy: Policy) -> bool:
    """Whether a policy could carry what it saw at one table to another."""
    return has_memory(policy) and declared(policy, "keeps_seats_apart") is not True


def fresh_copy(policy: Policy) -> Policy:
    """A deep copy of a policy that may remember. One that does not, or cannot be copied, stays."""
    try:
        return copy.deepcopy(policy) if has_memory(policy) else policy
    except Exception:  # It is the user's object, and may refuse in any way.
        return policy


def under_rules(policy: Policy, rules: Rules) -> Policy:
    """The same player for these rules. One that does not declare `with_rules` suits any."""
    with_rules = declared(policy, "with_rules")
    return with_rules(rules) if with_rules and getattr(policy, "rules", None) != rules else policy
