"""A value for every choice of a decision: what the seat wins when the hand is played out."""

import itertools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sevens_agents.play.decisions import Decisions
from sevens_agents.play.fields import MIXED_FIELD, FieldSpec, PolicySpec
from sevens_agents.play.loop import OPEN_SEAT
from sevens_agents.play.tables import Tables
from sevens_agents.registry import load_field, load_policy
from sevens_env import BatchEnv, SevensError, TableStates
from sevens_env.arrays import Ints
from sevens_env.compiled.bitsets import members_of
from sevens_env.engine.flow import legal_actions
from sevens_env.engine.picking import picks_left
from sevens_env.engine.state import Phase
from sevens_env.errors import MAX_SEED, brief, whole_number
from sevens_env.rules.records import engine_rules
from sevens_env.runtime.common_numbers import random_seeds


class ChoiceValues(NamedTuple):
    """What each choice of a decision won, in each of some worlds."""

    choices: list[tuple[int, ...]]
    """Each is one action, or in a pass all the cards that are still to be picked."""
    tokens: NDArray[np.float64]
    """By world and choice: the seat's net chips from the whole hand."""

    @property
    def mean(self) -> NDArray[np.float64]:
        """Each choice's mean over the worlds."""
        return np.asarray(self.tokens.mean(axis=0))


def action_values(
    worlds: BatchEnv,
    policy: PolicySpec,
    rivals: FieldSpec = MIXED_FIELD,
    *,
    seed: int | None = None,
) -> ChoiceValues:
    """Play out every choice of the seat to act, in each world. The batch is not changed.

    Args:
        worlds: Tables that stand at the same decision, such as those of `sample_worlds`.
        policy: Makes the seat's later decisions. Anything that `load_policy` takes.
        rivals: A `Field`, or what it takes, from which each world's other seats are drawn.
        seed: Chooses the rivals and all random numbers; None takes a seed from the system.
    """
    if not isinstance(worlds, BatchEnv):
        raise SevensError(f"worlds must be a BatchEnv, not {brief(worlds):.60}")
    rules, states = worlds.rules, TableStates(worlds.rules, worlds.save().records)
    rng = np.random.default_rng(None if seed is None else whole_number("seed", seed, 0, MAX_SEED))
    own, field = load_policy(policy, rules), load_field(rivals, rules)
    choices, (policies, places) = choices_at(states), field.distinct()
    seating = 1 + places[field.seating(rng, len(states), rules.num_players, states.actor)]
    return table_values(Tables(rules, [own, *policies], rng), states, seating, choices)


def table_values(
    tables: Tables, worlds: TableStates, seating: Ints, choices: list[tuple[int, ...]]
) -> ChoiceValues:
    """Play out these choices in each world. The first of the policies plays on for the actor."""
    rows, seating = np.arange(len(worlds)), seating.copy()
    seating[rows, worlds.actor] = OPEN_SEAT
    streams = random_seeds(tables.rng, len(worlds))
    decisions = Decisions(rows, worlds, seating, streams, serial=np.zeros_like(rows))
    pairs = rows.repeat(len(choices)), np.tile(choices, (len(worlds), 1))
    tokens = tables.play_out(decisions, *pairs, player=0)
    return ChoiceValues(choices, tokens.reshape(len(worlds), -1).astype(np.float64))


def choices_at(worlds: TableStates) -> list[tuple[int, ...]]:
    """What the seat to act may do, at tables that all stand at one decision."""
    rules, records = engine_rules(worlds.rules)[0], worlds.records
    first, actor = records[0], int(records["actor"][0])
    if (worlds.phase == Phase.OVER).any():
        raise SevensError("the hand is over, so there is no choice to value")
    own = records["seats"][:, actor]
    same = [records[name] for name in ("actor", "phase", "round", "level", "must_open", "acted")]
    same += [records["checked"], records["with_chips"], own["picked"], own["hand"]["cards"]]
    same += [own["bets"], records["seats"]["stack"]]
    if any((values != values[0]).any() for values in same):
        raise SevensError(
            "the tables do not all stand at the same decision: sample worlds for the seat to act"
        )
    size = picks_left(first, rules, actor) if first["phase"] == Phase.PASSING else 1
    return list(itertools.combinations(members_of(legal_actions(first, rules, actor)), size))
