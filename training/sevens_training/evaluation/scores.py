"""Scoring a policy against a field, on duplicate deals."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sevens_agents import Field, FieldSpec, Policy, PolicySpec, Tables, load_policy
from sevens_agents.batch_checks import is_stateless
from sevens_agents.play.fields import MIXED_FIELD
from sevens_env import Action, Rules
from sevens_env.arrays import Ints
from sevens_env.errors import MAX_SEED, one_of, whole_number
from sevens_training.copies import can_repeat_deals, fresh_copy
from sevens_training.evaluation.hands import single_hands
from sevens_training.evaluation.intervals import Moments
from sevens_training.evaluation.placement import choose_workers
from sevens_training.seeds import Stream, deal_seeds, generator
from sevens_training.workers import Workers

MAX_HANDS = 10**10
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


class Match(NamedTuple):
    rules: Rules
    policies: list[Policy]
    """The policy to score, then the field."""
    seed: int
    rotations: int
    duplicate: bool


class _Tally(NamedTuple):
    by_deal: Moments
    by_hand: Moments
    events: Counter[str]


class _Played(NamedTuple):
    by_deal: Ints
    """The scored policy's winnings over all the hands of each deal."""
    by_hand: Moments
    events: Counter[str]


def evaluate_policy(
    policy: PolicySpec,
    against: FieldSpec = MIXED_FIELD,
    *,
    game: str | Rules = "passing",
    hands: int = 20_000,
    seed: int = 0,
    duplicate: bool = True,
    workers: Workers | None = None,
    processes: int | None = 1,
    on_progress: Callable[[float], object] | None = None,
) -> Evaluation:
    """Score a policy in one seat, against a field of opponents in all the others.

    Every hand starts with fresh stacks. Your own policy objects are not changed: copies of them
    play, and no copy meets a deal twice. If one cannot be copied, no deal is repeated.

    Args:
        policy: Anything that `load_policy` takes.
        against: A policy or a list of them, from which the other seats are drawn evenly for each
            deal. "archetypes" stands for all five.
        game: A game's name, or its `Rules`.
        hands: How many hands to play, rounded up to a multiple of the number of seats.
        seed: Chooses the deals, the seating and the policies' random numbers.
        duplicate: Play each deal once from every seat, with the same random numbers for the
            policies, which cancels some luck. Turn it off for a policy that keeps its memory
            outside itself, such as in a global variable or a file.
        workers: From `start_workers`. They do not change the result.
        processes: How many of this machine's cores to play on, or None for all. Nor does this
            change the result. With more than one, put your script's work under
            `if __name__ == "__main__":`.
        on_progress: Called with the share of the hands that is done.
    """
    rules = single_hands(game)
    rotations = rotations_for(hands, rules)
    seed = whole_number("seed", seed, 0, MAX_SEED)
    specs = [policy, *Field(against)]
    policies = [load_policy(spec, rules) for spec in specs]
    duplicate = one_of("duplicate", duplicate, (True, False)) and can_repeat_deals(policies)
    workers = choose_workers(workers, processes, rules, specs, policies, self_contained=duplicate)
    match = Match(rules, policies, seed, rotations, duplicate)
    return play_matches([match], workers, on_progress)[0]


def rotations_for(hands: int, rules: Rules) -> int:
    return -(-whole_number("hands", hands, 1, MAX_HANDS) // rules.num_players)


def paired_matches(
    rules: Rules, lineups: Sequence[list[Policy]], hands: int, seed: int, duplicate: bool
) -> list[Match]:
    """Matches on the same deals or, without `duplicate`, each with the next seed."""
    rotations = rotations_for(hands, rules)
    return [
        Match(rules, policies, (seed + n * (not duplicate)) % (MAX_SEED + 1), rotations, duplicate)
        for n, policies in enumerate(lineups)
    ]


def play_matches(
    matches: Sequence[Match],
    workers: Workers,
    on_progress: Callable[[float], object] | None,
    on_deals: Callable[[Ints], object] | None = None,
) -> list[Evaluation]:
    """Play matches of equal length side by side, so that all their jobs share the workers.

    `on_deals` gets the scored policies' winnings, by match and deal, a batch of deals at a time.
    """
    rules, rotations = matches[0].rules, matches[0].rotations
    totals = [_Tally(Moments(), Moments(), Counter())] * len(matches)
    jobs = range(len(matches) * -(-rotations // ROTATIONS_PER_JOB))
    batch: list[Ints] = []
    hands = 0
    for job, played in enumerate(workers.map(_play_job, matches, jobs)):
        total = totals[index := job % len(matches)]
        totals[index] = _Tally(
            total.by_deal + Moments.of(played.by_deal),
            total.by_hand + played.by_hand,
            total.events + played.events,
        )
        batch = [*batch[:index], played.by_deal]
        if on_deals and len(batch) == len(matches):
            on_deals(np.array(batch))
        hands += played.by_hand.count
        if on_progress:
            on_progress(hands / (len(matches) * rotations * rules.num_players))
    return [_summary(total, rules) for total in totals]


def _play_job(matches: Sequence[Match], job: int) -> _Played:
    batch, index = divmod(job, len(matches))
    return _play_rotations(matches[index], batch * ROTATIONS_PER_JOB)


def _play_rotations(match: Match, first: int) -> _Played:
    rng, seats = generator(match.seed, Stream.EVALUATION, first), match.rules.num_players
    tables = np.arange(min(ROTATIONS_PER_JOB, match.rotations - first) * seats)
    repeats = seats if match.duplicate else 1
    deals, own_seat = len(tables) // repeats, tables % seats
    seeds = deal_seeds(rng, deals).repeat(repeats)
    seating = rng.integers(1, len(match.policies), (deals, seats)).repeat(repeats, axis=0)
    seating[tables, own_seat] = 0

    # A policy that may remember gets a copy for each place of the scored seat.
    copies = np.array([1 if is_stateless(policy) else seats for policy in match.policies])
    players = [fresh_copy(p) for p, n in zip(match.policies, copies, strict=True) for _ in range(n)]
    seating = (copies.cumsum() - copies)[seating] + own_seat[:, None] % copies[seating]

    played = Tables(match.rules, players, rng)
    played.deal(seating, seeds=seeds, streams=deal_seeds(rng, deals).repeat(repeats))
    ended, counts = played.states, played.action_counts[: copies[0]].sum(0)
    payoffs = ended.payoffs[tables, own_seat]
    events = Counter({action.name: int(counts[action]) for action in Action})
    events["BUST"] = int(ended.busted[tables, own_seat].sum())
    return _Played(payoffs.reshape(deals, repeats).sum(1), Moments.of(payoffs), events)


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
