"""Whether one policy, or one way of training, is really better than another."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sevens_agents import MIXED_FIELD, FieldSpec, PolicySpec, load_field, load_policy, own_rules
from sevens_env import Rules
from sevens_training.evaluation.intervals import Estimate, Z, mean_of, student_t
from sevens_training.evaluation.options import Scoring
from sevens_training.evaluation.scores import Evaluation, play_pairings
from sevens_training.evaluation.tournament import entrants
from sevens_training.workers import JobPool

_FEWEST_DEALS = 30
_BETS_AT_STAKE = 3
"""About how many large bets a hand's result changes by, when the two play it differently."""
_MARGINS_TO_SETTLE = (1.96 + 0.84) / 1.96
"""A true difference of so many margins is found in four comparisons out of five."""


@dataclass(frozen=True)
class Comparison:
    """The result of `compare_policies`."""

    difference: float
    """The first policy's tokens a hand, less the second's."""
    ci95: tuple[float, float]
    """The 95% confidence interval of that difference."""
    hands_to_settle: int | None
    """If the interval holds zero: the hands with which a new comparison would settle the question
    four times in five, were the true difference as measured. None if it is settled, if it is
    exactly zero, or with under 30 deals or matches."""
    first: Evaluation
    """The first policy's own score."""
    second: Evaluation
    """The second policy's own score."""


def compare_policies(
    first: PolicySpec,
    second: PolicySpec,
    against: FieldSpec = MIXED_FIELD,
    *,
    game: str | Rules | None = None,
    hands: int = 20_000,
    seed: int = 0,
    duplicate: bool | None = None,
    workers: JobPool | None = None,
    processes: int | None = 1,
    on_progress: Callable[[float], object] | None = None,
    match_hands: int | None = None,
) -> Comparison:
    """Score two policies against one field, with the same deals, seating and random numbers.

    The arguments are those of `evaluate_policy`, and each policy plays `hands` hands. Where no
    deal may be played twice, the two get different deals.
    """
    game = own_rules([first, second], against) if game is None else game
    scoring = Scoring(game, hands, seed, duplicate, workers, processes, on_progress, match_hands)
    rules = scoring.rules
    policies, field = [load_policy(p, rules) for p in (first, second)], load_field(against, rules)
    scores = play_pairings([(policy, field) for policy in policies], scoring)
    played, most = scores[0].hands, rules.num_players * rules.stack
    plain = mean_of(scores[0].by_deal - scores[1].by_deal)
    # Policies may differ only in rare spots, so allow for four more deals that differ.
    luck = Z * math.sqrt(4) * _BETS_AT_STAKE * rules.largest_bet / played
    margin = plain.margin if first == second else math.hypot(plain.margin, luck)
    difference, low, high = Estimate.around(plain.value, margin).clipped(-most, most)
    needed = None
    if difference and low <= 0 <= high and scores[0].deals >= _FEWEST_DEALS:
        needed = math.ceil(played * (_MARGINS_TO_SETTLE * (high - low) / 2 / difference) ** 2)
    return Comparison(difference, (low, high), needed, *scores)


@dataclass(frozen=True)
class GroupComparison:
    """The result of `compare_groups`."""

    difference: float
    """The first group's mean tokens a hand, less the second's."""
    ci95: tuple[float, float]
    """Its 95% confidence interval, over both the training seeds and the deals."""
    first: dict[str, Evaluation]
    """The score of each policy of the first group, by name."""
    second: dict[str, Evaluation]
    """The same for the second group."""


def compare_groups(
    first: Sequence[PolicySpec],
    second: Sequence[PolicySpec],
    against: FieldSpec = MIXED_FIELD,
    *,
    game: str | Rules | None = None,
    **options: Any,
) -> GroupComparison:
    """Compare two ways of training, from runs of each that differ only by seed.

    A group has 1 to 100 policies. A group of one is a fixed baseline, whose seed is not in
    question. The other arguments are those of `evaluate_policy`, and all play the same deals.
    """
    groups = [entrants(group, "a group", fewest=1) for group in (first, second)]
    specs = [spec for group in groups for spec in group.values()]
    scoring = Scoring(own_rules(specs, against) if game is None else game, **options)
    rules, field = scoring.rules, load_field(against, scoring.rules)
    scores = iter(play_pairings([(load_policy(spec, rules), field) for spec in specs], scoring))
    named = [{name: next(scores) for name in group} for group in groups]
    by_deal = ([score.by_deal for score in group.values()] for group in named)
    most = rules.num_players * rules.stack
    difference = difference_of_groups(*map(np.array, by_deal)).clipped(-most, most)
    return GroupComparison(difference.value, difference.ci95, *named)


def difference_of_groups(first: NDArray[np.float64], second: NDArray[np.float64]) -> Estimate:
    """Welch's interval, from scores by run and deal, with the shared deals as a third sample.

    The luck of one run in one deal is in two of the samples, so the interval errs on the wide side.
    """
    by_deal = first.mean(axis=0) - second.mean(axis=0)
    samples = [by_deal, *(group.mean(axis=1) for group in (first, second) if len(group) > 1)]
    sizes, margin = np.array([len(each) for each in samples]), math.inf
    if len(by_deal) > 1:
        variances = np.array([each.var(ddof=1) for each in samples]) / sizes
        freedom = (total := variances.sum()) and total**2 / (variances**2 / (sizes - 1)).sum()
        margin = student_t(float(freedom)) * math.sqrt(total)
    return Estimate.around(float(by_deal.mean()), margin)
