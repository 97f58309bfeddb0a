"""What stands in for `Decisions` in the toy games."""

from dataclasses import dataclass

import numpy as np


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
