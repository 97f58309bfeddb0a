"""How often a policy makes each choice of a decision, where a pass is its whole set of cards."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sevens_agents.play.play_outs import PlayOuts
from sevens_agents.policy import Policy, PolicyWithMemory
from sevens_env import NUM_ACTIONS, Action, Rules, SevensError
from sevens_env.arrays import Floats, Masks, Records
from sevens_env.runtime.common_numbers import NO_STREAMS
from sevens_env.runtime.setup import copy_tables

SAMPLES = 200
"""How often a policy that has only `act` is asked about each pick."""


def choice_probabilities(
    policy: Policy,
    rules: Rules,
    table: Records,
    choices: Sequence[tuple[int, ...]],
    rng: np.random.Generator,
) -> NDArray[np.float64]:
    """`table` is one record. A set's probability is the sum over the orders of picking it."""
    reached: dict[frozenset[int], float] = {frozenset(): 1.0}
    for _ in choices[0]:
        picked, following = list(reached), defaultdict[frozenset[int], float](float)
        rows = _action_probabilities(policy, *_seen_after(rules, table, picked), rng)
        for cards, row in zip(picked, rows, strict=True):
            for action in np.flatnonzero(row).tolist():
                following[cards | {action}] += reached[cards] * row[action]
        reached = following
    return np.array([reached.get(frozenset(choice), 0.0) for choice in choices], np.float64)


def _seen_after(rules: Rules, table: Records, picks: list[frozenset[int]]) -> tuple[Floats, Masks]:
    loop, copies = (
        PlayOuts(rules, [], len(picks)),
        copy_tables(table, np.zeros(len(picks), np.int64)),
    )
    which = loop.start(copies, NO_STREAMS, np.zeros((0, 0), np.int64))
    for cards in np.array(list(map(sorted, picks)), np.int64).T.copy():
        loop.pick_alone(which, cards)
    step = loop.tables.step(which, np.full(len(which), Action.WAIT))
    return step.observation, step.action_mask


def _action_probabilities(
    policy: Policy, observation: Floats, mask: Masks, rng: np.random.Generator
) -> NDArray[np.float64]:
    """A policy with memory is asked with none."""
    exact = getattr(policy, "probabilities", None)
    rows = np.arange(len(mask)).repeat(1 if exact else SAMPLES)
    if isinstance(policy, PolicyWithMemory):
        policy.end_episodes(np.arange(len(rows)))
        policy.locate(np.arange(len(rows)), np.zeros(len(rows), np.int64))
    if exact:
        return np.asarray(exact(observation, mask), np.float64)
    actions = np.asarray(policy.act(observation[rows], mask[rows], rng))
    chosen = actions[..., None] == np.arange(NUM_ACTIONS)
    if chosen.shape != (len(rows), NUM_ACTIONS) or not (chosen & (mask[rows] != 0)).any(1).all():
        raise SevensError(f"{type(policy).__name__}.act must return a legal action for each row")
    return np.asarray(chosen.reshape(len(mask), SAMPLES, NUM_ACTIONS).mean(axis=1))
