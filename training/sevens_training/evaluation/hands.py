"""Playing out a batch of deals between fixed policies."""

import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sevens_agents import Policy
from sevens_agents.game_loop import OPEN_SEAT, Lineup
from sevens_env import NUM_ACTIONS, Rules, game_rules
from sevens_env.runtime.illegal_actions import IllegalActionRule
from sevens_env.runtime.kernels import Ints, Records
from sevens_env.runtime.table_batch import TableBatch


class PlayedHands(NamedTuple):
    records: Records
    """Each table's record at the end of its hand."""
    action_counts: Ints
    """By policy and action: how often it was played."""

    @property
    def payoffs(self) -> Ints:
        """By table and seat."""
        seats = self.records["seats"]
        return np.asarray(seats["won_high"] + seats["won_low"] - seats["staked"], np.int64)


def single_hands(game: str | Rules) -> Rules:
    """The rules without matches, since a score is of hands that start with fresh stacks."""
    rules = game_rules(game)
    if rules.hands > 1:
        warnings.warn(f"scores are of single hands, not of hands={rules.hands}", stacklevel=3)
    return rules.with_options(hands=1)


def play_hands(
    rules: Rules,
    policies: Sequence[Policy],
    seating: Ints,
    deal_seeds: np.typing.NDArray[np.uint64],
    rng: np.random.Generator,
) -> PlayedHands:
    """One hand at each table, where `seating[table, seat]` says which policy sits. No matches."""
    tables = TableBatch(rules, len(deal_seeds), keep_finished=True)
    lineup = Lineup(policies, seating.copy())
    refuse = IllegalActionRule("raise")
    counts = np.zeros(len(policies) * NUM_ACTIONS, np.int64)
    which, step = tables.everywhere, tables.deal(deal_seeds)
    while not step.done.all():
        playing = ~step.done
        actions, seats = lineup.act(which, step, rng)[playing], step.seat[playing]
        which = which[playing]
        actions, _ = tables.checked(which, actions, refuse, "a policy")
        counts += np.bincount(seating[which, seats] * NUM_ACTIONS + actions, minlength=len(counts))
        step = tables.step(which, actions)
        lineup.seating[which[step.done]] = OPEN_SEAT
        lineup.end_episodes(which[step.done])
    return PlayedHands(tables.finished, counts.reshape(len(policies), NUM_ACTIONS))
