"""Examples to learn beliefs from: what a seat saw at a decision, and what the others held."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sevens_agents.advice.card_paths import Paths, paths_of
from sevens_agents.advice.evidence import Evidence, evidence_in
from sevens_agents.play.loop import OPEN_SEAT
from sevens_agents.play.play_outs import PlayOuts
from sevens_agents.policy import Policy
from sevens_env import Action, Rules
from sevens_env.arrays import Floats, Ints, Records
from sevens_env.engine.state import NOBODY, Phase
from sevens_env.runtime.common_numbers import NO_STREAMS, new_streams
from sevens_env.runtime.setup import fresh_tables


class Examples(NamedTuple):
    """Tables at a decision, with seats counted from the one that is to act."""

    evidence: Evidence
    hands: Ints
    """By table and seat: a set of cards. The deck has a last column, which is never read."""
    paths: Paths


def examples_at(records: Records, which: Ints, observations: Floats, rules: Rules) -> Examples:
    """There is an observation for each of these tables, or one for them all."""
    order = (records["actor"][which, None] + np.arange(rules.num_players)) % rules.num_players
    seats, places = records["seats"], (which[:, None], order)
    hands = seats["hand"]["cards"][places]
    paths = paths_of(hands, seats["sent"][places], rules)
    return Examples(evidence_in(observations, rules), np.pad(hands, ((0, 0), (0, 1))), paths)


def watch(
    rules: Rules, policies: Sequence[Policy], seating: Ints, rng: np.random.Generator
) -> Examples:
    """Play a hand at each row of `seating`, and take examples from the decisions of seat 0.

    Few seats reach the later bets, where beliefs matter most, so there every seat gives examples.
    """
    records, found = fresh_tables(rules, new_streams(rng, len(seating))), []
    loop, unwatched = PlayOuts(rules, policies, len(seating)), seating.copy()
    unwatched[:, 0] = OPEN_SEAT
    which = loop.start(records, NO_STREAMS, unwatched)
    loop.play(rng, which)
    while len(which := which[records["actor"][which] != NOBODY]):
        unwatched[records["phase"] >= Phase.BETTING] = OPEN_SEAT
        step = loop.tables.step(which, np.full(len(which), Action.WAIT))
        rows = records["seats"]["picked"][which, step.seat] == 0
        rows &= (step.seat == 0) | (records["round"][which] > 0)
        if rows.any():
            found.append(examples_at(records, which[rows], step.observation[rows], rules))
        loop.play(rng, which, loop.choose(which, seating[which, step.seat], step, rng))
    evidence, hands, paths = zip(*found, strict=True)
    joined = Evidence(*map(np.concatenate, zip(*evidence, strict=True)))
    return Examples(joined, np.concatenate(hands), np.concatenate(paths))
