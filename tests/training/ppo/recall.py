"""A task that needs memory. Two seats take turns, and each must recall its own cue.

A seat sees one of two cues at its first decision, and blanks after that. Its last decision wins 1
if it names the cue, and loses 1 if not. Episodes are of unequal length.
"""

import numpy as np

from sevens_agents import OPEN_SEAT
from tests.training.ppo.toy_tables import ToyDecisions, ToyTables, toy_layout, two_actions

LAYOUT = toy_layout(4)
BLANK, QUESTION = 2, 3


class RecallTables(ToyTables):
    def __init__(self, num_tables, rng):
        super().__init__(num_tables, rng)
        self.cues = rng.integers(2, size=(num_tables, 2))
        self.lengths = 2 * rng.integers(3, 6, size=num_tables)
        self.turns = np.zeros(num_tables, int)

    def deal(self, seating):
        return self._decisions()

    def step(self, decisions, actions):
        which, seats = decisions.table, decisions.seat
        assert set(actions.tolist()) <= {0, 1}
        is_answer = self.turns[which] >= self.lengths[which] - 2
        self.payoffs[which, seats] += is_answer * np.where(
            actions == self.cues[which, seats], 1, -1
        )
        self.turns[which] += 1
        return self._decisions()

    def _decisions(self):
        which = np.flatnonzero(self.turns < self.lengths)
        turns, lengths, seats = self.turns[which], self.lengths[which], self.turns[which] % 2
        later = np.where(turns >= lengths - 2, QUESTION, BLANK)
        shown = np.eye(4, dtype=np.float32)[np.where(turns < 2, self.cues[which, seats], later)]
        return ToyDecisions(which, seats, shown, two_actions(len(which)))


class RecallMatchmaker:
    hidden_size = 0
    reward_unit = 1.0
    decisions_per_episode = 10
    opponent_names = ()

    def __init__(self, new_network):
        self.new_network = new_network

    def seat_tables(self, shard, past, rng):
        tables = RecallTables(shard.num_tables, rng)
        return tables, np.full((shard.num_tables, 2), OPEN_SEAT)
