"""Runs the simulations: which tables are played, for how many deals, and what is measured."""

import itertools
import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from sevens_agents import Policy, load_policy
from sevens_agents.registry import CHAMPION, MIXED_FIELD, load_field
from sevens_env import Rules, game_rules
from sevens_env.errors import one_of, whole_number
from sevens_env.runtime.setup import MAX_SEED
from sevens_training.copies import can_repeat_deals
from sevens_training.findings import cards, claims, phases, piggy, positions, winners
from sevens_training.findings.hands import Deals, Hands
from sevens_training.findings.ratios import Ratio, Tally
from sevens_training.findings.results import OUR_RULES, RULINGS, SEAT_COUNTS, Results, Table

DEFAULT_DEALS = 20_000
MAX_DEALS = 10**9
DEALS_PER_BATCH = 4096
# Scripted tables are quicker to play, and most random hands end before a showdown.
RANDOM_TIMES, ARCHETYPE_TIMES = 6, 3
OTHER_RULINGS_DIVISOR = 4


class _Job(NamedTuple):
    play: Callable[[Deals], Tally]
    deals: int
    total: Tally
    """Where in the results its counts are added."""


def run_study(
    policy: str | os.PathLike[str] = CHAMPION,
    *,
    deals: int = DEFAULT_DEALS,
    seed: int = 0,
    duplicate: bool = True,
    on_progress: Callable[[float], object] | None = None,
) -> Results:
    """Play every table. `deals` is for each of the policy's own, and the others scale with it.

    Without `duplicate`, or if the policy cannot be copied, no deal is played twice.
    """
    duplicate = one_of("duplicate", duplicate, (True, False))
    results = Results(
        os.fspath(policy),
        whole_number("deals", deals, 1, MAX_DEALS),
        whole_number("seed", seed, 0, MAX_SEED),
        duplicate and can_repeat_deals([load_policy(policy)]),
    )
    plays = None if results.duplicate else itertools.count()
    jobs = [each for ruling in RULINGS for each in _jobs(results, ruling)]
    done, planned = 0, sum(job.deals for job in jobs)
    for job in jobs:
        for first in range(0, job.deals, DEALS_PER_BATCH):
            batch = Deals(results.seed, first, min(DEALS_PER_BATCH, job.deals - first), plays)
            for key, ratio in job.play(batch).items():
                job.total[key] = job.total.get(key, Ratio()) + ratio
            done += batch.size
            if on_progress:
                on_progress(done / planned)
    return results


def _jobs(results: Results, ruling: str) -> Iterator[_Job]:
    is_ours = ruling == OUR_RULES
    deals = results.deals if is_ours else -(-results.deals // OTHER_RULINGS_DIVISOR)
    questions = [claims.count, piggy.count]
    if is_ours:
        questions += [winners.count, positions.count]
    tallies = results.tallies[ruling] = {}
    edges = results.edges[ruling] = {}
    for seats in SEAT_COUNTS:
        rules = game_rules("passing", num_players=seats, **RULINGS[ruling])
        with warnings.catch_warnings():
            if not is_ours:  # The page says so.
                warnings.filterwarnings("ignore", ".* was trained with ")
            policy = load_policy(results.policy, rules)
        archetypes = load_field(MIXED_FIELD, rules)
        for players, field, times, asked in (
            ("random", load_field("random", rules), RANDOM_TIMES, questions),
            (MIXED_FIELD, archetypes, ARCHETYPE_TIMES, questions),
            (results.name, [policy], 1, [*questions, cards.count] if is_ours else questions),
        ):
            total = tallies[Table(players, seats)] = {}
            yield _Job(partial(_count_all, rules, field, asked), deals * times, total)
        swaps = phases.swaps(policy, rules) if is_ours else {}
        edges[seats] = {}
        yield _Job(partial(phases.count, rules, archetypes, policy, swaps), deals, edges[seats])


def _count_all(
    rules: Rules,
    field: Sequence[Policy],
    questions: Sequence[Callable[[Hands], Tally]],
    deals: Deals,
) -> Tally:
    hands = deals.play(rules, field)
    return {key: ratio for count in questions for key, ratio in count(hands).items()}
