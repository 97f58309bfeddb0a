"""Several policies playing at many tables."""

from collections.abc import Sequence

import numpy as np

from sevens_agents.policy import Policy, PolicyWithMemory
from sevens_env.errors import IllegalActionError
from sevens_env.runtime.kernels import Ints
from sevens_env.runtime.table_batch import Step

OPEN_SEAT = -1
"""A seat whose actions come from the caller."""


class Lineup:
    """`seating[table, seat]` is an index into `policies`, or `OPEN_SEAT`. Callers may change it."""

    def __init__(self, policies: Sequence[Policy], seating: Ints) -> None:
        self.policies = list(policies)
        self.seating = seating
        self._with_memory = {
            index: policy
            for index, policy in enumerate(policies)
            if isinstance(policy, PolicyWithMemory)
        }

    def act(self, which: Ints, step: Step, rng: np.random.Generator) -> Ints:
        """An action for each row of a step of the tables `which`; -1 for an open seat.

        Each policy gets a copy of its own rows and nothing else.
        """
        players = self.seating[which, step.seat]
        actions = np.full(len(which), -1)
        for index, policy in enumerate(self.policies):
            rows = np.flatnonzero(players == index)
            if not len(rows):
                continue
            if index in self._with_memory:
                self._with_memory[index].locate(which[rows], step.seat[rows])
            chosen = np.asarray(
                policy.act(step.observation.take(rows, 0), step.action_mask.take(rows, 0), rng)
            )
            if chosen.shape != rows.shape or chosen.dtype.kind not in "iu":
                raise IllegalActionError(
                    f"{type(policy).__name__}.act must return a whole number for each of "
                    f"{len(rows)} rows, not {chosen.dtype} values of shape {chosen.shape}"
                )
            actions[rows] = chosen
        return actions

    def end_episodes(self, tables: Ints) -> None:
        if len(tables):
            for policy in self._with_memory.values():
                policy.end_episodes(tables.copy())
