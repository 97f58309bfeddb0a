"""What each seat of a home game wins over many evenings, and from whom."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from sevens_agents import (
    EveningTables,
    Field,
    Policy,
    PolicySpec,
    fresh_copy,
    load_policy,
    own_rules,
)
from sevens_env import Rules, SevensError, game_rules
from sevens_env.arrays import Flags, Ints
from sevens_env.errors import MAX_SEED, one_of, warn, whole_number
from sevens_training.evaluation.intervals import Estimate, mean_of, share_of
from sevens_training.evaluation.options import Scoring
from sevens_training.seeds import Stream, generator
from sevens_training.workers import JobPool

MAX_EVENINGS, MAX_HANDS_AN_EVENING = 100_000, 10_000
EVENINGS_PER_JOB = 512
_MOST_CHECKPOINTS = 20


@dataclass(frozen=True)
class SeatResult:
    """One seat of a `HomeGame`. Every interval takes the evening as its sample."""

    tokens_per_hand: float
    """An evening's mean winnings, divided by its planned hands."""
    ci95: tuple[float, float]
    """The 95% confidence interval of that mean."""
    broke_rate: float
    """The share of evenings in which it lost all its chips at least once."""
    broke_ci95: tuple[float, float]
    """The 95% interval of that share."""
    wins_from: tuple[float, ...]
    """By seat: net tokens a hand from that player. They add up to `tokens_per_hand`."""
    wins_from_ci95: tuple[tuple[float, float], ...]
    """The 95% interval of each."""


@dataclass(frozen=True, eq=False)
class HomeGame:
    """The result of `play_table`."""

    seats: tuple[SeatResult, ...]
    """From seat 0 clockwise."""
    any_broke_rate: float
    """The share of evenings in which someone went broke."""
    any_broke_ci95: tuple[float, float]
    """The 95% interval of that share."""
    hands_played: int
    """In all the evenings. One ends early when a single player is left."""
    checkpoints: Ints = field(repr=False)
    """Up to 21 counts of hands, from 0 to a whole evening."""
    winnings: Ints = field(repr=False)
    """By evening, checkpoint and seat: the stack, less all that was bought."""


class Plan(NamedTuple):
    rules: Rules
    policies: Sequence[Policy]
    """By seat."""
    hands: int
    evenings: int
    rebuys: bool
    seed: int

    @property
    def checkpoints(self) -> Ints:
        """After how many hands the winnings are noted."""
        return np.unique(np.linspace(0, self.hands, _MOST_CHECKPOINTS + 1).round().astype(np.int64))


class Evenings(NamedTuple):
    """The first axis of each array is the evening."""

    winnings: Ints
    """By checkpoint and seat: the stack, less all that was bought."""
    went_broke: Flags
    payments: np.typing.NDArray[np.float64]
    """By payer and payee. A hand's losses are shared among its winners, in proportion."""
    hands: Ints
    """Fewer than planned if only one player was left."""


def play_table(
    policies: Sequence[PolicySpec],
    *,
    game: str | Rules | None = None,
    hands: int = 60,
    evenings: int = 1000,
    when_broke: Literal["leave", "rebuy"] = "leave",
    seed: int = 0,
    workers: JobPool | None = None,
    processes: int | None = 1,
    on_progress: Callable[[float], object] | None = None,
) -> HomeGame:
    """Seat policies round one table, for evenings in which stacks carry over and the deal moves.

    Args:
        policies: One for each seat, clockwise, as `load_policy` takes them. "archetypes" fills
            five seats. Their number sets the size of the table.
        game: A game's name, or its `Rules`; by default those that the policies were made for.
            Everyone starts each evening with its `stack`.
        hands: Hands in an evening, up to 10,000.
        evenings: How many evenings, up to 100,000.
        when_broke: Whether a player with no chips leaves, or buys the starting stack again.
        seed: Chooses the deals, the first dealers and the policies' random numbers.
        workers: From `start_workers`. They do not change the result.
        processes: As in `evaluate_policy`.
        on_progress: Called with the share of the evenings that is done.
    """
    specs = Field(policies)
    if specs.draw == "table" or len(set(specs.weights)) > 1:
        raise SevensError("a home game seats each policy once, so it takes no weights and no draw")
    game = own_rules(specs, seats=len(specs)) if game is None else game
    rules = rules_for_seats(game_rules(game), len(specs))
    plan = Plan(
        rules,
        [load_policy(spec, rules) for spec in specs],
        whole_number("hands", hands, 1, MAX_HANDS_AN_EVENING),
        whole_number("evenings", evenings, 1, MAX_EVENINGS),
        one_of("when_broke", when_broke, ("leave", "rebuy")) == "rebuy",
        whole_number("seed", seed, 0, MAX_SEED),
    )
    scoring = Scoring(workers=workers, processes=processes, on_progress=on_progress)
    jobs = range(0, plan.evenings, EVENINGS_PER_JOB)
    parts = scoring.run_jobs(play_evenings, plan, jobs, plan.policies)
    return _summary(plan, Evenings._make(map(np.concatenate, zip(*parts, strict=True))))


def rules_for_seats(rules: Rules, seats: int) -> Rules:
    """The rules for single hands among so many players."""
    if not rules.min_players <= seats <= rules.max_players:
        raise SevensError(
            f"{rules.game} seats {rules.min_players} to {rules.max_players} players, not {seats}: "
            "name one policy for each seat"
        )
    if rules.hands > 1:
        warn(f"the rule hands={rules.hands} is left out: an evening has its own number of hands")
    if rules.fresh_stacks:
        warn("the rule fresh_stacks is left out: in an evening, stacks carry over")
    return rules.for_one_hand().with_options(num_players=seats)


def play_evenings(plan: Plan, first: int) -> Evenings:
    """One job's evenings, side by side."""
    rng, rules = generator(plan.seed, Stream.EVENINGS, first), plan.rules
    count, seats = min(EVENINGS_PER_JOB, plan.evenings - first), rules.num_players
    policies = list(map(fresh_copy, plan.policies))
    tables = EveningTables(rules, count, rebuys=plan.rebuys)
    went_broke = np.zeros((count, seats), np.bool_)
    payments, played = np.zeros((count, seats, seats)), np.zeros(count, np.int64)
    dealers, winnings = rng.integers(seats, size=count), [tables.winnings]
    checkpoints = plan.checkpoints
    for hand in range(1, plan.hands + 1):
        dealers = tables.next_dealers(dealers)
        played += (tables.stacks > 0).sum(axis=1) > 1
        payoffs = tables.play_hand(policies, dealers, rng)
        gains, losses = payoffs.clip(min=0), -payoffs.clip(max=0)
        payments += losses[:, :, None] * (gains / gains.sum(1, keepdims=True).clip(min=1))[:, None]
        went_broke |= tables.settle(payoffs)
        if hand in checkpoints:
            winnings.append(tables.winnings)
    tables.end()
    return Evenings(np.stack(winnings, axis=1), went_broke, payments, played)


def _summary(plan: Plan, played: Evenings) -> HomeGame:
    def per_hand(by_evening: np.typing.ArrayLike) -> Estimate:
        most = plan.rules.stack * (len(plan.policies) - 1)
        return mean_of(np.divide(by_evening, plan.hands)).clipped(-most, most)

    seats, net = [], played.payments - played.payments.transpose(0, 2, 1)
    for seat in range(len(plan.policies)):
        won, broke = per_hand(played.winnings[:, -1, seat]), share_of(played.went_broke[:, seat])
        others = [per_hand(each) for each in net[:, :, seat].T]
        means, intervals = zip(*((each.value, each.ci95) for each in others), strict=True)
        seats.append(SeatResult(won.value, won.ci95, broke.value, broke.ci95, means, intervals))
    anyone, hands = share_of(played.went_broke.any(axis=1)), int(played.hands.sum())
    return HomeGame(
        tuple(seats), anyone.value, anyone.ci95, hands, plan.checkpoints, played.winnings
    )
