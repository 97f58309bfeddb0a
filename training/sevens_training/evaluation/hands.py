"""Playing out a batch of deals between fixed policies."""

import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sevens_agents import Policy
from sevens_agents.play.loop import GameLoop
from sevens_env import Rules, game_rules
from sevens_env.arrays import Ints, Records
from sevens_env.runtime.common_numbers import NO_STREAMS, Streams
from sevens_env.runtime.kernels import Pause
from sevens_env.runtime.table_batch import TableBatch, payoffs_of


class PlayedHands(NamedTuple):
    records: Records
    """Each table's record at the end of its hand."""
    action_counts: Ints
    """By policy and action: how often it was played."""

    @property
    def payoffs(self) -> Ints:
        """Net chips, by table and seat."""
        return payoffs_of(self.records)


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
    streams: Streams = NO_STREAMS,
    *,
    stacks: Ints | None = None,
    dealers: Ints | None = None,
) -> PlayedHands:
    """Play one hand at each table. `seating[table, seat]` is an index into `policies`.

    Tables with the same stream get common random numbers.
    """
    tables = TableBatch(rules, len(deal_seeds), pause=Pause.AFTER_HAND)
    tables.reset(deal_seeds, dealers)
    if stacks is not None:
        tables.records["seats"]["stack"][:, : rules.num_players] = stacks
    loop = GameLoop(tables, policies, seating, every_turn=False)
    loop.streams = streams
    for _ in loop.turns(rng):
        pass
    return PlayedHands(tables.records, loop.action_counts)
