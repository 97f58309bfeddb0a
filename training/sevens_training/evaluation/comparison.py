"""Whether one policy is really better than another: their difference on the same deals."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from sevens_agents import MIXED_FIELD, Field, FieldSpec, PolicySpec, load_policy, own_rules
from sevens_env import Rules
from sevens_env.arrays import Ints
from sevens_training.evaluation.intervals import Estimate, Moments, Z
from sevens_training.evaluation.options import Scoring
from sevens_training.evaluation.scores import Evaluation, play_matches
from sevens_training.workers import JobPool

_FEWEST_DEALS = 30
_BETS_AT_STAKE = 3
"""About how many large bets a hand's result changes by, when the two play it differently."""
_MARGINS_TO_SETTLE = (1.96 + 0.84) / 1.96
"""A true difference of so many margins is found in four matches out of five."""


@dataclass(frozen=True)
class Comparison:
    """The result of `compare_policies`."""

    difference: float
    """The first policy's tokens a hand, less the second's."""
    ci95: tuple[float, float]
    """The 95% confidence interval of that difference."""
    hands_to_settle: int | None
    """If the interval holds zero: the hands with which a new match would settle the question four
    times in five, were the true difference as measured. None if it is settled, if it is exactly
    zero, or with under 30 deals."""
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
) -> Comparison:
    """Score two policies against one field, with the same deals, seating and random numbers.

    The arguments are those of `evaluate_policy`, and each policy plays `hands` hands. Where no
    deal may be played twice, the two get different deals.
    """
    game = own_rules([first, second], against) if game is None else game
    scoring = Scoring(game, hands, seed, duplicate, workers, processes, on_progress)
    rules = scoring.rules
    one, other, *field = (load_policy(spec, rules) for spec in (first, second, *Field(against)))
    by_deal = Moments()

    def add(winnings: Ints) -> None:
        nonlocal by_deal
        by_deal += Moments.of(winnings[0] - winnings[1])

    scores = play_matches([[one, *field], [other, *field]], scoring, add)
    played, most = scores[0].hands, rules.num_players * rules.stack
    plain = by_deal.estimate(per=played // by_deal.count)
    # Policies may differ only in rare spots, so allow for four more deals that differ.
    luck = Z * math.sqrt(4) * _BETS_AT_STAKE * rules.largest_bet / played
    margin = plain.margin if first == second else math.hypot(plain.margin, luck)
    difference, low, high = Estimate.around(plain.value, margin).clipped(-most, most)
    needed = None
    if difference and low <= 0 <= high and by_deal.count >= _FEWEST_DEALS:
        needed = math.ceil(played * (_MARGINS_TO_SETTLE * (high - low) / 2 / difference) ** 2)
    return Comparison(difference, (low, high), needed, *scores)
