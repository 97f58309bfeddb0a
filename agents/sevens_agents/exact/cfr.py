"""Solves a small game by counterfactual regret minimisation."""

import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sevens_agents.exact.sequence_form import Reals, SequenceForm, sequence_form
from sevens_agents.registry import single_hands
from sevens_agents.tabular import TabularPolicy, decision_keys
from sevens_env import Rules
from sevens_env.arrays import Ints
from sevens_env.errors import scale_factor, whole_number

_ITERATIONS_PER_CHECK = 10


@dataclass(frozen=True)
class Solution:
    """The result of `solve`."""

    policy: TabularPolicy
    """The average strategy. `policy.save(path)` writes a file for `load_policy`."""
    exploitability: float
    """That of the average strategy, in tokens a hand."""
    values: tuple[float, ...]
    """What each seat wins when all play it, from the opener round to the dealer."""
    iterations: int


def solve(
    game: str | Rules = "mini",
    *,
    target: float = 0.01,
    iterations: int = 10_000,
    on_progress: Callable[[dict[str, float]], object] | None = None,
) -> Solution:
    """Run CFR+ (Tammelin, 2014) until the exploitability is under `target`.

    With two players it converges to an equilibrium. With more it may not, so check the result.
    Nor may it if an all-in can be under half a bet, since an observation does not say who made it.

    Args:
        game: A game's name, or its `Rules`. Its tree must fit in memory.
        target: In tokens a hand.
        iterations: The most to run.
        on_progress: Is given figures after the first iteration and every tenth: `steps` (the
            decisions updated), `time/seconds` and `eval/exploitability`.
    """
    target, most = scale_factor("target", target), whole_number("iterations", iterations, 1)
    rules, started = single_hands(game), time.perf_counter()
    form = sequence_form(rules)
    keys, cells = _table_cells(form)
    for done, totals in enumerate(_cfr_plus(form), start=1):
        if done in (1, most) or not done % _ITERATIONS_PER_CHECK:
            # Sets that look alike share a row of the table, which mixes them by their reach.
            average = form.normalised(np.append(1, np.bincount(cells, totals[1:])[cells]))
            exploitability = statistics.fmean(form.best_responses(average))
            if on_progress:
                steps, seconds = done * len(form.sizes), time.perf_counter() - started
                on_progress(
                    {"steps": steps, "time/seconds": seconds, "eval/exploitability": exploitability}
                )
            if exploitability < target or done == most:
                break
    reach = form.reach(average)
    values = tuple(float(form.values(seat, reach, average)[0]) for seat in range(rules.num_players))
    table = np.full((len(keys), form.sizes.max()), -1, np.float32)
    table.flat[cells] = average[1:]
    return Solution(TabularPolicy(keys, table, rules), exploitability, values, done)


def _cfr_plus(form: SequenceForm) -> Iterator[Reals]:
    """After each iteration: the weighted sum of the strategies' reaches.

    The seats update in turn, and iteration t has weight t² (Brown and Sandholm, 2019).
    """
    regrets, totals = np.zeros((2, len(form.sets)))
    strategy, done = form.normalised(regrets), 0
    while done := done + 1:
        for seat in range(form.tree.rules.num_players):
            reach, is_own = form.reach(strategy), form.seats == seat
            totals += done**2 * reach * is_own
            values = form.values(seat, reach, strategy)
            expected = np.add.reduceat(values * strategy, form.starts[:-1])[form.sets]
            regrets = (regrets + (values - expected) * is_own).clip(min=0)
            strategy = form.normalised(regrets)
        yield totals


def _table_cells(form: SequenceForm) -> tuple[NDArray[np.uint64], Ints]:
    """The keys of a policy's table, and the flat index in it of each sequence but the empty one."""
    tree, sets = form.tree, form.sets[1:]
    keys = np.concatenate(
        [
            decision_keys(tree.observations(slice(n, n + 4096)), tree.rules)
            for n in range(0, len(tree.seats), 4096)
        ]
    )
    keys, rows = np.unique(keys, return_inverse=True)
    return keys, rows[sets] * form.sizes.max() + np.arange(1, len(form.sets)) - form.starts[sets]
