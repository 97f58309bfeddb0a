"""Scoring a policy against a field, on duplicate deals."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sevens_agents import Policy, load_policy
from sevens_agents.registry import MIXED_FIELD, FieldSpec, PolicySpec, load_field
from sevens_env import Action, Rules
from sevens_env.errors import whole_number
from sevens_env.runtime.setup import MAX_SEED
from sevens_training.evaluation.hands import play_hands, single_hands
from sevens_training.evaluation.intervals import Moments
from sevens_training.seeds import Stream, deal_seeds, generator
from sevens_training.workers import Workers

MAX_HANDS = 10**10
DEALS_PER_JOB = 512


@dataclass(frozen=True)
class Evaluation:
    """How a policy did. A rate is None where it never had the chance."""

    hands: int
    deals: int
    tokens_per_hand: float
    ci95: tuple[float, float]
    fold_rate: float
    """Of hands."""
    raise_rate: float | None
    """Bets and raises, of betting decisions."""
    low_rate: float | None
    """Of declarations, as are the next two."""
    high_rate: float | None
    piggy_rate: float | None
    piggy_bust_rate: float | None
    """Of Piggy declarations: those that bust in the main pot."""
    variance_ratio: float | None
    """The variance of the mean, over what as many unrelated hands would give."""


class _Match(NamedTuple):
    rules: Rules
    policies: list[Policy]
    """The policy to score, then the field."""
    seed: int
    deals: int


class _Tally(NamedTuple):
    by_deal: Moments
    by_hand: Moments
    events: Counter[str]


def evaluate_policy(
    policy: PolicySpec,
    against: FieldSpec = MIXED_FIELD,
    *,
    game: str | Rules = "passing",
    hands: int = 20_000,
    seed: int = 0,
    workers: Workers | None = None,
    on_progress: Callable[[float], object] | None = None,
) -> Evaluation:
    """Play a policy as the lone seat among a field, each deal once from every seat.

    For each deal, the other seats are drawn evenly from `against`. `hands` is rounded up to whole
    rotations, every hand starts with fresh stacks, and the interval is computed by deal.
    `on_progress` is told the share that is done.
    """
    rules = single_hands(game)
    deals = -(-whole_number("hands", hands, 1, MAX_HANDS) // rules.num_players)
    seed = whole_number("seed", seed, 0, MAX_SEED)
    match = _Match(rules, [load_policy(policy, rules), *load_field(against, rules)], seed, deals)
    total = _Tally(Moments(), Moments(), Counter())
    for tally in (workers or Workers()).map(_play_deals, match, range(0, deals, DEALS_PER_JOB)):
        total = _Tally(
            total.by_deal + tally.by_deal,
            total.by_hand + tally.by_hand,
            total.events + tally.events,
        )
        if on_progress:
            on_progress(total.by_deal.count / deals)
    return _summary(total, rules)


def _play_deals(match: _Match, first_deal: int) -> _Tally:
    rng = generator(match.seed, Stream.EVALUATION, first_deal)
    deals, seats = min(DEALS_PER_JOB, match.deals - first_deal), match.rules.num_players
    seeds = deal_seeds(rng, deals).repeat(seats)
    seating = rng.integers(1, len(match.policies), (deals, seats)).repeat(seats, axis=0)
    tables = np.arange(deals * seats)
    own_seat = tables % seats
    seating[tables, own_seat] = 0

    played = play_hands(match.rules, match.policies, seating, seeds, rng)
    payoffs = played.payoffs[tables, own_seat]
    events = Counter({action.name: int(played.action_counts[0, action]) for action in Action})
    events["BUST"] = int((played.records["busted"] >> own_seat & 1).sum())
    return _Tally(Moments.of(payoffs.reshape(deals, seats).sum(1)), Moments.of(payoffs), events)


def _summary(tally: _Tally, rules: Rules) -> Evaluation:
    by_deal, by_hand, events = tally

    def rate(event: str, *among: str) -> float | None:
        chances = sum(events[name] for name in among)
        return events[event] / chances if chances else None

    seats, declarations = rules.num_players, ("LOW", "HIGH", "BOTH")
    mean, margin = by_hand.mean, by_deal.margin / seats
    has_spread = by_deal.count > 1 and by_hand.variance > 0
    return Evaluation(
        hands=by_hand.count,
        deals=by_deal.count,
        tokens_per_hand=mean,
        ci95=(max(mean - margin, -rules.stack), min(mean + margin, (seats - 1) * rules.stack)),
        fold_rate=events["FOLD"] / by_hand.count,
        raise_rate=rate("RAISE", "FOLD", "CALL", "RAISE"),
        low_rate=rate("LOW", *declarations),
        high_rate=rate("HIGH", *declarations),
        piggy_rate=rate("BOTH", *declarations),
        piggy_bust_rate=rate("BUST", "BOTH"),
        variance_ratio=by_deal.variance / seats / by_hand.variance if has_spread else None,
    )
