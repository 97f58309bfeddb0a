"""Down cards for the rivals that have declared low aloud, and so must hold a low."""

import itertools
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sevens_env.arrays import Ints, Records
from sevens_env.compiled.decorators import kernel
from sevens_env.hands.best import best_values
from sevens_env.hands.card_sets import CARD_BITS, card_set
from sevens_env.hands.values import NO_LOW
from sevens_env.rules.options import Rules
from sevens_env.rules.records import engine_rules
from sevens_env.worlds.resampling import resampled


def draw_lows(
    rules: Rules,
    boards: Sequence[Sequence[int]],
    unseen: Sequence[int],
    n: int,
    rng: np.random.Generator,
) -> Ints:
    """By world and board: unseen cards that complete it to a hand with a low."""
    size = rules.hand_size - len(boards[0])
    fills = np.array(list(itertools.combinations(unseen, size)))
    sets = CARD_BITS[fills].sum(1)
    options = []
    for board in boards:
        has_low = np.empty(len(sets), np.bool_)
        _find_lows(sets | card_set(board), engine_rules(rules), has_low)
        options.append(np.flatnonzero(has_low))

    def propose(how_many: int) -> tuple[Ints, NDArray[np.float64]]:
        chosen, weights = np.zeros((len(boards), how_many), np.int64), np.ones(how_many)
        used = np.zeros(how_many, np.int64)
        for index in np.argsort([len(each) for each in options], kind="stable"):
            each = options[index]
            _draw_disjoint(each, sets[each], rng.random(how_many), used, chosen[index], weights)
        return chosen.T, weights

    return rng.permuted(fills[resampled(propose, n, rng)], axis=2)


@kernel
def _find_lows(hands: Ints, rules: Records, has_low: NDArray[np.bool_]) -> None:
    for row in range(len(hands)):
        has_low[row] = best_values(hands[row], rules[0])[1] != NO_LOW


@kernel
def _draw_disjoint(
    names: Ints,
    sets: Ints,
    uniform: NDArray[np.float64],
    used: Ints,
    chosen: Ints,
    weights: NDArray[np.float64],
) -> None:
    """For each row, draw a set that has no used card, and weigh it by how many there were."""
    for row in range(len(used)):
        taken, free = used[row], 0
        for option in range(len(sets)):
            free += not sets[option] & taken
        weights[row] *= free
        skip = int(uniform[row] * free)
        for option in range(len(sets)):
            skip -= not sets[option] & taken
            if skip < 0:
                chosen[row], used[row] = names[option], taken | sets[option]
                break
