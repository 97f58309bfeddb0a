"""Scoring a policy against a field, on duplicate deals."""

import copy
import dataclasses
import itertools
import math
import operator
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sevens_agents import (
    MIXED_FIELD,
    OPEN_SEAT,
    Field,
    FieldSpec,
    Policy,
    PolicySpec,
    Tables,
    TextPolicy,
    fresh_copy,
    load_field,
    load_policy,
    may_recall_deals,
    own_rules,
)
from sevens_env import Action, AnswerCounts, Rules
from sevens_env.arrays import Ints
from sevens_env.errors import MAX_SEED
from sevens_env.runtime.memory import require_memory
from sevens_training.evaluation.intervals import Moments, student_t
from sevens_training.evaluation.options import Scoring
from sevens_training.seeds import Stream, deal_seeds, generator
from sevens_training.workers import JobPool

ROTATIONS_PER_JOB = 512
"""A rotation is one hand with the scored policy in each seat."""
FEWEST_MATCH_ROTATIONS = 64
"""In a job of matches, so that batches stay large."""


@dataclass(frozen=True)
class OpponentScore:
    """How a policy fared against one entry of a field."""

    name: str
    """As in `Field.names`."""
    share: float
    """The share of the opponents' seats that it had."""
    tokens_per_hand: float
    """The policy's mean net chips, with each hand counted once for each seat that this one had."""
    ci95: tuple[float, float]
    """The 95% confidence interval of that mean."""


@dataclass(frozen=True)
class Evaluation:
    """The result of `evaluate_policy`. A rate is None if the policy never faced that decision."""

    hands: int
    """How many hands the policy played."""
    deals: int
    """How many different deals those were, or in matches, how many different matches."""
    tokens_per_hand: float
    """Its mean net chips."""
    ci95: tuple[float, float]
    """The 95% confidence interval of that mean, with each of `deals` as one sample."""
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
    opponents: tuple[OpponentScore, ...] = dataclasses.field(default=(), compare=False)
    """Those that it met, in the field's order."""
    answers: int | None = None
    """How many replies a `TextPolicy` gave. This and the next two are None if it gave none."""
    unusable_answers: int | None = None
    """How many of those named no legal move."""
    passive_moves: int | None = None
    """At how many decisions both tries were unusable, so that the passive move was played."""
    by_hand: tuple[float, ...] | None = None
    """In matches: its mean net chips at each hand of a match."""

    @property
    def by_deal(self) -> NDArray[np.float64]:
        """Its net chips a hand in each deal or match: the mean over the seats that it played."""
        return np.asarray(self.by_deal_and_hand.mean(axis=1))

    @property
    def by_deal_and_hand(self) -> NDArray[np.float64]:
        """The same, with a column for each hand of a match."""
        # It is no field, so that `asdict` stays small and fit for JSON.
        winnings = vars(self)["_winnings"]
        return np.asarray(winnings / (self.hands // winnings.size))


class _Contest(NamedTuple):
    rules: Rules
    policy: Policy
    field: Field[Policy]
    seed: int
    rotations: int
    duplicate: bool
    threads: int


class _Tally(NamedTuple):
    by_deal: Moments
    by_hand: Moments
    events: Counter[str]
    by_opponent: NDArray[np.float64]
    """See `_opponent_sums`."""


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
    match_hands: int | None = None,
) -> Evaluation:
    """Score a policy in one seat, against a field of opponents in all the others.

    Every hand starts with fresh stacks. A policy that may remember plays as a copy of itself.

    Args:
        policy: Anything that `load_policy` takes.
        against: A `Field`, or what it takes: a policy, a list or a dict of weights. The other
            seats are drawn from it for each deal. "archetypes" stands for all five.
        game: A game's name, or its `Rules`. By default those that the policy was made for, or
            else its opponents, or else passing.
        hands: How many hands to play, rounded up to whole hands or matches from every seat.
        seed: Chooses the deals, the seating and the policies' random numbers.
        duplicate: Play each deal once from every seat, which cancels some luck. By default this is
            done only if every policy declares `has_memory = False` or `keeps_seats_apart = True`.
            True promises that the others keep all their memory in their attributes, and gives each
            replay its own copy of them.
        workers: From `start_workers`. They do not change the result.
        processes: How many of this machine's cores to play on, or None for all. Nor does this
            change the result. A policy that may remember uses one.
        on_progress: Called with the share of the hands that is done.
        match_hands: Play matches of so many hands, up to 10,000. The rivals keep their seats, all
            observe the end of each hand, and a `PolicyWithMemory` remembers until the match ends.
    """
    game = own_rules([policy], against) if game is None else game
    scoring = Scoring(game, hands, seed, duplicate, workers, processes, on_progress, match_hands)
    field = load_field(against, scoring.rules)
    return play_pairings([(load_policy(policy, scoring.rules), field)], scoring)[0]


def play_pairings(
    pairings: Sequence[tuple[Policy, Field[Policy]]], scoring: Scoring
) -> list[Evaluation]:
    """Score each policy against its field.

    All get the same deals or, if no deal may be repeated, each takes the next seed.
    """
    policies = [*{id(each): each for one, field in pairings for each in (one, *field)}.values()]
    rules, duplicate = scoring.rules, scoring.repeats_deals(policies)
    rotations = -(-scoring.hands // (rules.num_players * rules.hands))
    deals = rotations if duplicate else rotations * rules.num_players
    size = len(pairings) * deals * rules.hands
    require_memory(8 * size, f"the payoffs of {size:,} deals")
    jobs = range(len(pairings) * -(-rotations // _rotations_per_job(rules)))
    seeds = ((scoring.seed + n * (not duplicate)) % (MAX_SEED + 1) for n in range(len(pairings)))
    threads = scoring.threads_for_each(jobs)
    contests = [
        _Contest(rules, policy, field, seed, rotations, duplicate, threads)
        for (policy, field), seed in zip(pairings, seeds, strict=True)
    ]
    totals = [_Tally(Moments(), Moments(), Counter(), np.zeros(1))] * len(contests)
    winnings = np.empty((len(contests), deals, rules.hands), np.int64)
    for job, (by_deal, tally) in enumerate(scoring.run_jobs(_play_job, contests, jobs, policies)):
        index = job % len(contests)
        winnings[index, totals[index].by_deal.count :][: len(by_deal)] = by_deal
        totals[index] = _Tally._make(map(operator.add, totals[index], tally))
    return list(map(_summary, totals, winnings, contests))


def spans(match_hands: int) -> dict[str, slice]:
    """A match's hands in a few growing groups, by name.

    >>> list(spans(60))
    ['1', '2', '3 to 5', '6 to 10', '11 to 20', '21 to 60']
    """
    steps = (step * 10**power for power in range(5) for step in (1, 2, 5))
    bounds = [0, *(end for end in steps if 2 * end <= match_hands), match_hands]
    return {
        f"{start + 1:,} to {end:,}" if end > start + 1 else f"{end:,}": slice(start, end)
        for start, end in itertools.pairwise(bounds)
    }


def _rotations_per_job(rules: Rules) -> int:
    return max(ROTATIONS_PER_JOB // rules.hands, FEWEST_MATCH_ROTATIONS)


def _play_job(contests: Sequence[_Contest], job: int) -> tuple[Ints, _Tally]:
    """The scored policy's winnings by deal and hand, and the sums of these hands."""
    contest = contests[job % len(contests)]
    first = job // len(contests) * (per_job := _rotations_per_job(contest.rules))
    rng, seats = generator(contest.seed, Stream.EVALUATION, first), contest.rules.num_players
    tables = np.arange(min(per_job, contest.rotations - first) * seats)
    repeats = seats if contest.duplicate else 1
    deals, own_seat = len(tables) // repeats, tables % seats
    seeds = deal_seeds(rng, deals).repeat(repeats)
    if (field := contest.field).draw == "order":
        entries = field.seating(rng, len(tables), seats, own_seat)
    else:  # The replays of a deal differ only in whose seat the policy takes.
        entries = field.seating(rng, deals, seats).repeat(repeats, axis=0)
        entries[tables, own_seat] = OPEN_SEAT
    opponents, places = field.distinct()
    met = places[entries]

    # A policy that may remember gets a copy for each replay of a deal.
    policies, seating = [contest.policy, *opponents], met - OPEN_SEAT
    copies = np.array([repeats if may_recall_deals(policy) else 1 for policy in policies])
    players = [_own_copy(p) for p, n in zip(policies, copies, strict=True) for _ in range(n)]
    seating = (copies.cumsum() - copies)[seating] + own_seat[:, None] % copies[seating]

    played = Tables(contest.rules, players, rng, threads=contest.threads)
    hands = played.hands(seating, seeds=seeds, streams=deal_seeds(rng, deals).repeat(repeats))
    results = [(each.payoffs[tables, own_seat], each.busted[tables, own_seat]) for each in hands]
    payoffs, busts = (np.stack(column, axis=1) for column in zip(*results, strict=True))
    counts = played.action_counts[: copies[0]].sum(0)
    events = Counter({action.name: int(counts[action]) for action in Action})
    events["BUST"] = int(busts.sum())
    for player in played.policies[: copies[0]]:
        if isinstance(player, TextPolicy):
            events.update(dataclasses.asdict(player.answer_counts))
    winnings = payoffs.reshape(deals, repeats, -1).sum(axis=1)
    sums = _opponent_sums(met, payoffs.mean(axis=1), tables // repeats, len(opponents))
    return winnings, _Tally(Moments.of(winnings.sum(axis=1)), Moments.of(payoffs), events, sums)


def _own_copy(policy: Policy) -> Policy:
    """A `TextPolicy` counts its answers from zero in each job, whatever it declares of memory."""
    return copy.deepcopy(policy) if isinstance(policy, TextPolicy) else fresh_copy(policy)


def _opponent_sums(
    seating: Ints, payoffs: NDArray[np.float64], deals: Ints, count: int
) -> NDArray[np.float64]:
    """By opponent: the sums of 1, n, x, n², nx and x² over the deals in which it sat.

    In one deal, n is the number of its seats, and x the policy's payoffs, once for each of them.
    """
    hands, seats = np.nonzero(seating != OPEN_SEAT)
    keys, groups = np.unique(deals[hands] * count + seating[hands, seats], return_inverse=True)
    n, x = np.bincount(groups), np.bincount(groups, payoffs[hands])
    terms = np.ones(len(keys)), n, x, n * n, n * x, x * x
    return np.stack([np.bincount(keys % count, term, count) for term in terms], axis=1)


def _summary(tally: _Tally, winnings: Ints, contest: _Contest) -> Evaluation:
    (by_deal, by_hand, events, by_opponent), rules, field = tally, contest.rules, contest.field

    def interval(mean: float, margin: float) -> tuple[float, float]:
        return max(mean - margin, -rules.stack), min(mean + margin, (seats - 1) * rules.stack)

    def opponent(name: str, sums: list[float]) -> OpponentScore:
        deals, n, x, nn, nx, xx = sums
        mean, margin = x / n, math.inf
        if deals > 1:  # The variance of a ratio, to first order.
            residuals = max(xx - 2 * mean * nx + mean**2 * nn, 0) * deals / (deals - 1)
            margin = student_t(deals - 1) * math.sqrt(residuals) / n
        share = n * rules.hands / by_hand.count / (seats - 1)
        return OpponentScore(name, share, mean, interval(mean, margin))

    def rate(event: str, *among: str) -> float | None:
        decisions = sum(events[name] for name in among)
        return events[event] / decisions if decisions else None

    seats, declarations = rules.num_players, ("LOW", "HIGH", "BOTH")
    repeats = by_hand.count // by_deal.count
    mean, margin = by_hand.mean, by_deal.margin / repeats
    has_spread = by_deal.count > 1 and by_hand.variance > 0
    names = dict(zip(field.distinct()[1].tolist(), field.names, strict=False)).values()
    opponents = zip(names, by_opponent.tolist(), strict=True)
    answers = {name: events[name] for name in vars(AnswerCounts()) if events["answers"]}
    by_number = winnings.sum(axis=0) / (by_hand.count // rules.hands)
    result = Evaluation(
        hands=by_hand.count,
        deals=by_deal.count,
        tokens_per_hand=mean,
        ci95=interval(mean, margin),
        fold_rate=events["FOLD"] / by_hand.count,
        raise_rate=rate("RAISE", "FOLD", "CALL", "RAISE"),
        low_rate=rate("LOW", *declarations),
        high_rate=rate("HIGH", *declarations),
        piggy_rate=rate("BOTH", *declarations),
        piggy_bust_rate=rate("BUST", "BOTH"),
        variance_ratio=by_deal.variance / repeats / by_hand.variance if has_spread else None,
        opponents=tuple(opponent(name, sums) for name, sums in opponents if sums[0]),
        by_hand=tuple(by_number.tolist()) if rules.observe_ends else None,
        **answers,
    )
    vars(result)["_winnings"] = winnings
    return result
