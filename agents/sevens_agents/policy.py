"""The `Policy` protocol, and its extension for policies with memory."""

from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray


@runtime_checkable
class Policy(Protocol):
    """Anything that chooses a legal action for each row of a batch.

    If it has a `game` attribute, such as "spit", it is refused in the other games. Evaluation plays
    deep copies of it, so that it cannot remember a deal that is played again.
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
    """A policy that keeps state for each seat that it plays, such as a recurrent network."""

    def locate(self, tables: NDArray[np.int64], seats: NDArray[np.int64]) -> None:
        """Called before each `act`, with the table and the seat of each row."""

    def end_episodes(self, tables: NDArray[np.int64]) -> None:
        """Called when the episodes at these tables have ended or were abandoned."""
