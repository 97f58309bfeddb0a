"""How often a policy makes each choice of a decision, where a pass is its whole set of cards."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sevens_agents.policy import Policy, PolicyWithMemory, declared
from sevens_env import NUM_ACTIONS, SevensError, TableStates

SAMPLES = 200
"""How often a policy that has only `act` is asked about each pick."""


def choice_probabilities(
    policy: Policy,
    table: TableStates,
    choices: Sequence[tuple[int, ...]],
    rng: np.random.Generator,
    earlier: Sequence[TableStates] = (),
) -> NDArray[np.float64]:
    """The chance of each choice at one table. That of a set is summed over the orders of picking.

    A policy with memory is first shown the tables of the seat's `earlier` decisions.
    """
    reached: dict[frozenset[int], float] = {frozenset(): 1.0}
    for size in range(len(choices[0])):
        picks, copies = np.array(list(map(sorted, reached)), np.int64), [0] * len(reached)
        past = [each[copies] for each in earlier]
        past += [table[copies].after(picks[:, :count]) for count in range(size + 1)]
        rows, following = _ask(policy, past, rng), defaultdict[frozenset[int], float](float)
        for (cards, chance), row in zip(reached.items(), rows, strict=True):
            for action in np.flatnonzero(row).tolist():
                following[cards | {action}] += chance * row[action]
        reached = following
    return np.array([reached.get(frozenset(choice), 0.0) for choice in choices], np.float64)


def _ask(policy: Policy, past: list[TableStates], rng: np.random.Generator) -> NDArray[np.float64]:
    """The chance of each action at the last of these batches, which follow each other."""
    exact = declared(policy, "probabilities")
    rows = np.arange(len(past[-1])).repeat(1 if exact else SAMPLES)
    places = np.arange(len(rows))
    if isinstance(policy, PolicyWithMemory):
        policy.end_episodes(places)
    for states in past if isinstance(policy, PolicyWithMemory) else past[-1:]:
        observation, mask = states[rows].observe()
        if isinstance(policy, PolicyWithMemory):
            policy.locate(places, np.zeros_like(places))
        if exact:
            chances = np.asarray(exact(observation, mask.copy()), np.float64)
        else:
            actions = np.asarray(policy.act(observation, mask.copy(), rng))
            chances = actions[..., None] == np.arange(NUM_ACTIONS)
    is_legal = chances.shape == mask.shape and (chances >= 0).all() and not chances[mask == 0].any()
    if not is_legal or not np.allclose(chances.sum(axis=1), 1, atol=1e-3):
        wanted = "probabilities must sum to 1 over the legal actions"
        wanted = wanted if exact else "act must return a legal action"
        raise SevensError(f"{type(policy).__name__}.{wanted} for each row")
    return np.asarray(chances.reshape(len(past[-1]), -1, NUM_ACTIONS).mean(axis=1))
