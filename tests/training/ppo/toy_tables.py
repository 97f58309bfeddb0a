"""What stands in for `Tables` and `Decisions` in the toy games."""

from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np

from sevens_env import NUM_ACTIONS


@dataclass
class ToyDecisions:
    table: np.ndarray
    seat: np.ndarray
    observation: np.ndarray
    action_mask: np.ndarray
    hidden: np.ndarray | None = None
    seating = np.zeros((0, 2))

    def __len__(self):
        return len(self.table)

    @property
    def states(self):
        return self

    def hidden_state(self):
        return self.hidden


class ToyTables:
    rules = None

    def __init__(self, num_tables, rng):
        self.payoffs, self.rng = np.zeros((num_tables, 2), np.float32), rng

    def sample(self, decisions, probabilities):
        totals = probabilities.cumsum(axis=1)
        return (totals > self.rng.random((len(totals), 1)) * totals[:, -1:]).argmax(axis=1)


def toy_layout(size):
    return SimpleNamespace(size=size, game="toy")


def two_actions(rows):
    return np.tile(np.arange(NUM_ACTIONS) < 2, (rows, 1)).astype(np.int8)
