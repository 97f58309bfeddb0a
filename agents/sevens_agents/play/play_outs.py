"""Plays copies of tables on from where they stand, with common random numbers."""

from collections.abc import Sequence

import numpy as np

from sevens_agents.play.loop import GameLoop
from sevens_agents.policy import Policy
from sevens_env import Rules
from sevens_env.arrays import Ints, Records
from sevens_env.engine.state import Phase
from sevens_env.rules.structure import Declaration
from sevens_env.runtime.common_numbers import Streams
from sevens_env.runtime.illegal_actions import IllegalActionRule
from sevens_env.runtime.kernels import Pause
from sevens_env.runtime.table_batch import Step, TableBatch


class PlayOuts(GameLoop):
    """A `GameLoop` for one batch of copies after another. A table stops when its hand is over."""

    _may_be_training = False

    def __init__(self, rules: Rules, policies: Sequence[Policy], most_tables: int) -> None:
        tables = TableBatch(rules, most_tables, pause=Pause.AFTER_HAND)
        super().__init__(tables, policies, np.zeros((0, 0), np.int64), every_turn=False)

    def start(self, records: Records, streams: Streams, seating: Ints) -> Ints:
        """Take over these records, and return their numbers. Policies forget what they saw."""
        self.tables.load(records)
        self.streams, self.seating = streams, seating
        self.end_episodes(self.tables.everywhere)
        return self.tables.everywhere[: len(records)]

    def play(self, rng: np.random.Generator, which: Ints, actions: Ints | None = None) -> None:
        """Play an action at each of these tables, and go on until an open seat or the end."""
        for _ in self.turns(rng, which, actions):
            pass

    def choose(self, which: Ints, players: Ints, step: Step, rng: np.random.Generator) -> Ints:
        """What these policies, one for each table, would do in the open seats."""
        actions = self._choose(which, players, step, rng)
        return self.tables.checked(which, actions, IllegalActionRule("raise"), self._who)[0]

    def pick_alone(self, which: Ints, cards: Ints) -> None:
        """Play a pick at each table, and keep the turn: the rivals do not play on."""
        seats = self.tables.actors(which)
        self.tables.step(which, cards)
        self.tables.records["actor"][which] = seats

    def let_rivals_choose(self, rng: np.random.Generator, which: Ints) -> None:
        """Where all decide in private, the open seat goes last: copies then share the others'."""
        records, is_blind = self.tables.records, self.tables.rules.declaration == Declaration.BLIND
        while True:
            phases = records["phase"][which]
            which = which[(phases < Phase.BETTING) | (phases == Phase.DECLARING) & is_blind]
            rivals = records["to_act"][which] & ~(1 << records["actor"][which])
            which, rivals = which[rivals != 0], rivals[rivals != 0]
            if not len(which):
                return
            records["actor"][which] = np.log2(rivals & -rivals)
            self.play(rng, which)
