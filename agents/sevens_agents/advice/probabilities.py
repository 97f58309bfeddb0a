"""How often a policy makes each choice of a decision, where a pass is its whole set of cards."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sevens_agents.play.asking import Seen, ask
from sevens_agents.policy import Policy, fresh_copy
from sevens_env import TableStates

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

    A copy of a policy that may remember is first shown the seat's `earlier` decisions.
    """
    reached: dict[frozenset[int], float] = {frozenset(): 1.0}
    for size in range(len(choices[0])):
        picks, copies = np.array(list(map(sorted, reached)), np.int64), [0] * len(reached)
        past = [each[copies] for each in earlier]
        past += [table[copies].after(picks[:, :count]) for count in range(size + 1)]
        rows = ask(fresh_copy(policy), [Seen(*each.observe()) for each in past], SAMPLES, rng)
        following = defaultdict[frozenset[int], float](float)
        for (cards, chance), row in zip(reached.items(), rows, strict=True):
            for action in np.flatnonzero(row).tolist():
                following[cards | {action}] += chance * row[action]
        reached = following
    return np.array([reached.get(frozenset(choice), 0.0) for choice in choices], np.float64)
