"""A strategy as a table with a row for each decision."""

import numpy as np
from numpy.typing import NDArray

from sevens_env import NUM_ACTIONS, ObservationLayout, Rules
from sevens_env.arrays import Floats, Masks
from sevens_env.observation.keys import observation_keys


def decision_keys(observations: Floats, rules: Rules) -> NDArray[np.uint64]:
    """Stacks and the hands left are ignored, so that one table serves for a whole match."""
    fields = ObservationLayout(rules).split(observations := observations.copy())
    fields["seat_stack"][:] = fields["hands_left"][:] = 0
    return observation_keys(observations)


class TabularPolicy:
    has_memory = False

    def __init__(self, keys, table, rules):
        self.keys, self.table, self.rules = keys, table, rules

    def probabilities(self, observation: Floats, action_mask: Masks) -> Floats:
        at = self.keys.searchsorted(decision_keys(observation, self.rules))
        rows, actions = action_mask.nonzero()
        result = np.zeros((len(at), NUM_ACTIONS), np.float32)
        result[rows, actions] = self.table[at[rows], np.arange(len(rows)) - rows.searchsorted(rows)]
        return result

    def act(self, observation, action_mask, rng):
        pass
