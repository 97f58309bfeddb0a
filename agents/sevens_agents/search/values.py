"""A value for every choice of a decision: what the seat wins when the hand is played out."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sevens_agents.play.play_outs import PlayOuts
from sevens_agents.policy import Policy
from sevens_agents.registry import MIXED_FIELD, FieldSpec, PolicySpec, load_field, load_policy
from sevens_env import BatchEnv, Rules, SevensError
from sevens_env.arrays import Ints, Records
from sevens_env.compiled.bitsets import members_of
from sevens_env.engine.flow import legal_actions
from sevens_env.engine.picking import picks_left
from sevens_env.engine.state import NOBODY, Phase
from sevens_env.errors import MAX_SEED, brief, whole_number
from sevens_env.rules.records import engine_rules
from sevens_env.runtime.common_numbers import new_streams
from sevens_env.runtime.setup import copy_tables
from sevens_env.runtime.table_batch import payoffs_of

_COPIES_AT_ONCE = 8192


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
        rivals: A policy or a list of them, from which each world's other seats are drawn evenly.
        seed: Chooses the rivals and all random numbers; None takes a seed from the system.
    """
    if not isinstance(worlds, BatchEnv):
        raise SevensError(f"worlds must be a BatchEnv, not {brief(worlds):.60}")
    rules, records = worlds.rules, worlds.save().records
    rng = np.random.default_rng(None if seed is None else whole_number("seed", seed, 0, MAX_SEED))
    policies = [load_policy(policy, rules), *load_field(rivals, rules)]
    seating = rng.integers(1, len(policies), (len(records), rules.num_players))
    seating[np.arange(len(records)), records["actor"]] = 0
    return table_values(rules, records, policies, seating, rng)


def table_values(
    rules: Rules,
    records: Records,
    policies: Sequence[Policy],
    seating: Ints,
    rng: np.random.Generator,
    choices: list[tuple[int, ...]] | None = None,
) -> ChoiceValues:
    """Play out these choices of the seat to act, or all. `seating[table, seat]` indexes `policies`.

    A policy with memory starts each play-out without any.
    """
    choices = choices or choices_at(records, rules)
    actions, tokens = np.array(choices), np.empty((len(records), len(choices)))
    streams, size = new_streams(rng, len(records)), _COPIES_AT_ONCE // len(choices)
    loop = PlayOuts(rules, policies, min(size, len(records)) * len(choices))
    for first in range(0, len(records), size):
        worlds = np.arange(first, min(first + size, len(records)))
        source, picks = worlds.repeat(len(choices)), np.tile(actions.T, len(worlds))
        copies = copy_tables(records, source)
        which, seats = loop.start(copies, streams[source], seating[source]), copies["actor"].copy()
        for cards in picks[:-1]:
            loop.pick_alone(which, cards)
        loop.play(rng, which, picks[-1])
        tokens[worlds] = payoffs_of(copies)[which, seats].reshape(len(worlds), -1)
    return ChoiceValues(choices, tokens)


def choices_at(records: Records, game: Rules) -> list[tuple[int, ...]]:
    """What the seat to act may do, at tables that all stand at one decision."""
    rules = engine_rules(game)[0]
    first, actor = records[0], int(records["actor"][0])
    if (records["actor"] == NOBODY).any():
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
