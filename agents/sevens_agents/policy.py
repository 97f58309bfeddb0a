"""The `Policy` protocol, and its extension for policies with memory."""

from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray


@runtime_checkable
class Policy(Protocol):
    """Anything that chooses a legal action for each row of a batch.

    If it has a `game` attribute, such as "spit", it is refused in the other games.
    """

    def act(
        self,
        observation: NDArray[np.float32],
        action_mask: NDArray[np.int8],
        rng: np.random.Generator,
    ) -> NDArray[np.int64]:
        """Draw any randomness from `rng`, and copy whatever is kept: the arrays may be reused."""


@runtime_checkable
class PolicyWithMemory(Policy, Protocol):
    """A policy that keeps something for each seat that it plays."""

    def locate(self, tables: NDArray[np.int64], seats: NDArray[np.int64]) -> None:
        """Called before each `act`, with the table and the seat of each row."""

    def end_episodes(self, tables: NDArray[np.int64]) -> None:
        """Called when the episodes at these tables have ended or were abandoned."""
