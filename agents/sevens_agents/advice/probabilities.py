"""How often a policy makes each choice of a decision, where a pass is its whole set of cards."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sevens_agents.policy import Policy, PolicyWithMemory, declared
from sevens_env import NUM_ACTIONS, SevensError, TableStates
from sevens_env.arrays import Floats, Masks

SAMPLES = 200
"""How often a policy that has only `act` is asked about each pick."""


def choice_probabilities(
    policy: Policy,
    table: TableStates,
    choices: Sequence[tuple[int, ...]],
    rng: np.random.Generator,
) -> NDArray[np.float64]:
    """There is one table. A set's probability is the sum over the orders of picking it."""
    reached: dict[frozenset[int], float] = {frozenset(): 1.0}
    for _ in choices[0]:
        picked, following = list(reached), defaultdict[frozenset[int], float](float)
        states = table[[0] * len(picked)].after(np.array(list(map(sorted, picked)), np.int64))
        rows = _action_probabilities(policy, *states.observe(), rng)
        for cards, row in zip(picked, rows, strict=True):
            for action in np.flatnonzero(row).tolist():
                following[cards | {action}] += reached[cards] * row[action]
        reached = following
    return np.array([reached.get(frozenset(choice), 0.0) for choice in choices], np.float64)


def _action_probabilities(
    policy: Policy, observation: Floats, mask: Masks, rng: np.random.Generator
) -> NDArray[np.float64]:
    """A policy with memory is asked with none."""
    exact = declared(policy, "probabilities")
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
