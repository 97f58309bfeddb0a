"""Scoring a policy against a field, on duplicate deals."""

import operator
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sevens_agents import (
    MIXED_FIELD,
    Field,
    FieldSpec,
    Policy,
    PolicySpec,
    Tables,
    fresh_copy,
    has_memory,
    load_policy,
    own_rules,
)
from sevens_env import Action, Rules
from sevens_env.arrays import Ints
from sevens_env.errors import MAX_SEED
from sevens_training.evaluation.intervals import Moments
from sevens_training.evaluation.options import Scoring
from sevens_training.seeds import Stream, deal_seeds, generator
from sevens_training.workers import JobPool

ROTATIONS_PER_JOB = 512
"""A rotation is one hand with the scored policy in each seat."""


@dataclass(frozen=True)
class Evaluation:
    """The result of `evaluate_policy`. A rate is None if the policy never faced that decision."""

    hands: int
    """How many hands the policy played."""
    deals: int
    """How many different deals those were."""
    tokens_per_hand: float
    """Its mean net chips."""
    ci95: tuple[float, float]
    """The 95% confidence interval of that mean."""
    fold_rate: float
    """The share of hands that it folded."""
    raise_rate: float | None
    """The share of its betting decisions that were bets or raises."""
    low_rate: float | None
    """The share of its declarations that were low."""
    high_rate: float | None
    """The share that were high."""
    piggy_rate: float | None
    """The share that were both ways (Piggy)."""
    piggy_bust_rate: float | None
    """The share of its Piggy declarations that failed in the main pot."""
    variance_ratio: float | None
    """The variance of the mean, divided by that of as many independent hands."""


class _Match(NamedTuple):
    rules: Rules
    policy: Policy
    field: Field[Policy]
    seed: int
    rotations: int
    duplicate: bool


class _Tally(NamedTuple):
    by_deal: Moments
    by_hand: Moments
    events: Counter[str]


def evaluate_policy(
    policy: PolicySpec,
    against: FieldSpec = MIXED_FIELD,
    *,
    game: str | Rules | None = None,
    hands: int = 20_000,
    seed: int = 0,
    duplicate: bool | None = None,
    workers: JobPool | None = None,
    processes: int | None = 1,
    on_progress: Callable[[float], object] | None = None,
) -> Evaluation:
    """Score a policy in one seat, against a field of opponents in all the others.

    Every hand starts with fresh stacks. A policy that may remember plays as a copy of itself.

    Args:
        policy: Anything that `load_policy` takes.
        against: A policy or a list of them, from which the other seats are drawn evenly for each
            deal. "archetypes" stands for all five.
        game: A game's name, or its `Rules`. By default those that the policy was made for, or
            else its opponents, or else passing.
        hands: How many hands to play, rounded up to a multiple of the number of seats.
        seed: Chooses the deals, the seating and the policies' random numbers.
        duplicate: Play each deal once from every seat, which cancels some luck. By default this is
            done only if every policy declares `has_memory = False`. True promises that the others
            keep all their memory in their attributes, and gives each replay its own copy of them.
        workers: From `start_workers`. They do not change the result.
        processes: How many of this machine's cores to play on, or None for all. Nor does this
            change the result. A policy that may remember uses one.
        on_progress: Called with the share of the hands that is done.
    """
    game = own_rules([policy], against) if game is None else game
    scoring = Scoring(game, hands, seed, duplicate, workers, processes, on_progress)
    field = [load_policy(spec, scoring.rules) for spec in Field(against)]
    return play_matches([[load_policy(policy, scoring.rules), *field]], scoring)[0]


def play_matches(
    lineups: Sequence[Sequence[Policy]],
    scoring: Scoring,
    on_deals: Callable[[Ints], object] | None = None,
) -> list[Evaluation]:
    """Score the first policy of each lineup against the rest of it.

    All get the same deals or, if no deal may be repeated, each takes the next seed. `on_deals` gets
    the scored policies' winnings, by lineup and deal, a batch of deals at a time.
    """
    policies = list({id(policy): policy for lineup in lineups for policy in lineup}.values())
    rules, duplicate = scoring.rules, scoring.repeats_deals(policies)
    rotations = -(-scoring.hands // rules.num_players)
    seeds = ((scoring.seed + n * (not duplicate)) % (MAX_SEED + 1) for n in range(len(lineups)))
    matches = [
        _Match(rules, policy, Field(field), seed, rotations, duplicate)
        for (policy, *field), seed in zip(lineups, seeds, strict=True)
    ]
    totals = [_Tally(Moments(), Moments(), Counter())] * len(matches)
    jobs = range(len(matches) * -(-rotations // ROTATIONS_PER_JOB))
    batch: list[Ints] = []
    for job, (by_deal, tally) in enumerate(scoring.run_jobs(_play_job, matches, jobs, policies)):
        index = job % len(matches)
        totals[index] = _Tally._make(map(operator.add, totals[index], tally))
        batch = [*batch[:index], by_deal]
        if on_deals and len(batch) == len(matches):
            on_deals(np.array(batch))
    return [_summary(total, rules) for total in totals]


def _play_job(matches: Sequence[_Match], job: int) -> tuple[Ints, _Tally]:
    """The scored policy's winnings from each deal, and the sums of these hands."""
    match, first = matches[job % len(matches)], job // len(matches) * ROTATIONS_PER_JOB
    rng, seats = generator(match.seed, Stream.EVALUATION, first), match.rules.num_players
    tables = np.arange(min(ROTATIONS_PER_JOB, match.rotations - first) * seats)
    repeats = seats if match.duplicate else 1
    deals, own_seat = len(tables) // repeats, tables % seats
    seeds = deal_seeds(rng, deals).repeat(repeats)
    seating = 1 + match.field.seating(rng, deals, seats).repeat(repeats, axis=0)
    seating[tables, own_seat] = 0

    # A policy that may remember gets a copy for each replay of a deal.
    policies = [match.policy, *match.field]
    copies = np.array([repeats if has_memory(policy) else 1 for policy in policies])
    players = [fresh_copy(p) for p, n in zip(policies, copies, strict=True) for _ in range(n)]
    seating = (copies.cumsum() - copies)[seating] + own_seat[:, None] % copies[seating]

    played = Tables(match.rules, players, rng)
    played.deal(seating, seeds=seeds, streams=deal_seeds(rng, deals).repeat(repeats))
    ended, counts = played.states, played.action_counts[: copies[0]].sum(0)
    payoffs = ended.payoffs[tables, own_seat]
    events = Counter({action.name: int(counts[action]) for action in Action})
    events["BUST"] = int(ended.busted[tables, own_seat].sum())
    by_deal = payoffs.reshape(deals, repeats).sum(1)
    return by_deal, _Tally(Moments.of(by_deal), Moments.of(payoffs), events)


def _summary(tally: _Tally, rules: Rules) -> Evaluation:
    by_deal, by_hand, events = tally

    def rate(event: str, *among: str) -> float | None:
        decisions = sum(events[name] for name in among)
        return events[event] / decisions if decisions else None

    seats, declarations = rules.num_players, ("LOW", "HIGH", "BOTH")
    repeats = by_hand.count // by_deal.count
    mean, margin = by_hand.mean, by_deal.margin / repeats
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
        variance_ratio=by_deal.variance / repeats / by_hand.variance if has_spread else None,
    )
