"""Training data for the range model: what a seat saw at a decision, and what the others held."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sevens_agents.advice.card_paths import Paths, paths_of
from sevens_agents.advice.evidence import Evidence, evidence_in
from sevens_agents.play.loop import OPEN_SEAT
from sevens_agents.play.tables import Tables
from sevens_agents.policy import Policy
from sevens_env import Rules
from sevens_env.arrays import Floats, Ints, Records
from sevens_env.engine.state import Phase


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

    Few seats reach the later bets, which matter most, so there every seat gives examples.
    """
    tables, found = Tables(rules, policies, rng), []
    decisions = tables.deal(np.where(np.arange(rules.num_players), seating, OPEN_SEAT))
    while len(decisions):
        states, seats = decisions.states, decisions.seat
        tables.seating[decisions.table[states.phase >= Phase.BETTING]] = OPEN_SEAT
        is_fresh = ~states.has_picked[np.arange(len(seats)), seats]
        if len(rows := np.flatnonzero(is_fresh & ((seats == 0) | (states.round > 0)))):
            found.append(examples_at(states.records, rows, decisions.observation[rows], rules))
        decisions = tables.step(decisions, tables.act(decisions, seating[decisions.table, seats]))
    evidence, hands, paths = zip(*found, strict=True)
    joined = Evidence(*map(np.concatenate, zip(*evidence, strict=True)))
    return Examples(joined, np.concatenate(hands), np.concatenate(paths))
