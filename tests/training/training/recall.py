"""A task that needs memory, as an arena. Two seats take turns, and each must recall its own cue.

A seat sees one of two cues at its first decision, and blanks after that. Its last decision wins 1
if it names the cue, and loses 1 if not. Episodes are of unequal length.
"""

import types

import numpy as np

from sevens_agents.play.loop import OPEN_SEAT
from sevens_env import NUM_ACTIONS, Action, Step
from sevens_training.learning.matchmaking import SeatedTables

LAYOUT = types.SimpleNamespace(size=4)
BLANK, QUESTION = 2, 3


class RecallTables:
    rules = None

    def __init__(self, num_tables, rng):
        self.everywhere = np.arange(num_tables)
        self.cues = rng.integers(2, size=(num_tables, 2))
        self.lengths = 2 * rng.integers(3, 6, size=num_tables)
        self.turns = np.zeros(num_tables, int)

    def checked(self, which, actions, rule, who):
        assert set(actions.tolist()) <= {0, 1}
        return actions, []

    def actors(self, which):
        return self.turns[which] % 2

    def step(self, which, actions):
        rows, seats = np.arange(len(which)), self.actors(which)
        rewards = np.zeros((len(which), 2), np.float32)
        is_answer = self.turns[which] >= self.lengths[which] - 2
        rewards[rows, seats] = is_answer * np.where(actions == self.cues[which, seats], 1, -1)
        self.turns[which] += actions != Action.WAIT
        turns, lengths, seats = self.turns[which], self.lengths[which], self.actors(which)
        later = np.where(turns >= lengths - 2, QUESTION, BLANK)
        shown = np.eye(4, dtype=np.float32)[np.where(turns < 2, self.cues[which, seats], later)]
        masks = np.tile(np.arange(NUM_ACTIONS) < 2, (len(which), 1)).astype(np.int8)
        done = turns == lengths
        return Step(shown, masks, np.where(done, -1, seats), rewards, done)


class RecallArena:
    hidden_size = 0
    reward_unit = 1.0
    decisions_per_episode = 10

    def __init__(self, new_network):
        self.new_network = new_network

    def seat_tables(self, shard, past, rng):
        tables = RecallTables(shard.num_tables, rng)
        return SeatedTables(tables, [], np.full((shard.num_tables, 2), OPEN_SEAT))
