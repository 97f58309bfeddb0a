"""Plays hands with the learner in one seat, and labels the choices of each of its decisions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sevens_agents.neural.networks import PolicyNetwork
from sevens_agents.neural.policy import policy_of
from sevens_agents.neural.seatwise.fields import COMPARISON_SIZE, SLOTS
from sevens_agents.neural.seatwise.network import SeatwiseNetwork
from sevens_agents.play.loop import OPEN_SEAT
from sevens_agents.play.play_outs import PlayOuts
from sevens_env import Action, Rules
from sevens_env.arrays import Floats, Ints, Masks, Records
from sevens_env.cards import RANKS
from sevens_env.engine.state import NOBODY, Phase
from sevens_env.hands.values import NO_LOW
from sevens_env.runtime.common_numbers import new_streams
from sevens_env.runtime.setup import copy_tables
from sevens_env.runtime.table_batch import payoffs_of
from sevens_training.learning.matchmaking import Arena, Shard
from sevens_training.policy_iteration.returns import FOLD_CHOICE, Decisions, LearnerSeat
from sevens_training.seeds import Stream, generator

Flags = NDArray[np.bool_]

_COPIES_AT_ONCE = 2048
_PLAYS_ON = 0.75
"""How often the learner stays in where its policy folds, to learn what staying in is worth."""
_PASSES_LABELLED = 0.35
"""The share of hands whose passes are learned from. Those labels have little noise."""
# By phase.
_EXPLORATION = np.array([0.02, 0.05, 0.1, 0.0])
_CANDIDATES = np.array([4, 3, 3, 3])
_CANDIDATE_TEMPERATURE = 0.02


class Setup(NamedTuple):
    arena: Arena
    network: SeatwiseNetwork
    past: Sequence[PolicyNetwork]
    seed: int
    trace_decay: float
    may_fold: bool


class Labelled(NamedTuple):
    """A row for each decision."""

    observation: Floats
    mask: Masks
    targets: Floats
    """By choice, in the network's units. NaN where it was not played out."""
    comparisons: Flags
    """By live rival: its hidden hand against the learner's, as in `fields.COMPARISON_SIZE`."""


class Rollout(NamedTuple):
    rules: Rules
    labelled: Labelled
    winnings: Floats
    """By table: an estimate of what the policy wins there without exploring."""
    against_others: Flags
    action_chances: Floats
    """By `Action`: the expected count for each hand, up to the policy's fold."""


class _Step(NamedTuple):
    tables: Ints
    records: Records
    decisions: Decisions
    chosen: Ints


def collect(setup: Setup, shard: Shard) -> Rollout:
    rng = generator(setup.seed, Stream.ROLLOUT, shard.number, rank=shard.rank)
    tables, opponents, seating = setup.arena.seat_tables(shard, setup.past, rng)
    rules, records, everywhere = tables.rules, tables.records, tables.everywhere
    # The learner explores in one of its seats, and its policy plays the others.
    is_own = seating == OPEN_SEAT
    seats = (is_own * (1 + rng.random(seating.shape))).argmax(axis=1)
    seating[is_own] = len(opponents)
    seating[everywhere, seats] = OPEN_SEAT
    policies = [*opponents, policy_of(setup.network, rules)]
    loop = PlayOuts(rules, policies, max(len(records), _COPIES_AT_ONCE))
    seat = LearnerSeat(loop, setup.network, setup.trace_decay, setup.may_fold)
    streams = new_streams(rng, len(records))
    steps = _play_hands(seat, loop.start(records, streams, seating), rng)
    payoffs = payoffs_of(records)[everywhere, seats].astype(np.float32)

    source = np.concatenate([step.tables for step in steps])
    snapshots = np.concatenate([step.records.view(np.uint8) for step in steps]).view(records.dtype)
    decisions = Decisions._make(
        map(np.concatenate, zip(*(s.decisions for s in steps), strict=True))
    )
    chosen = np.concatenate([step.chosen for step in steps])
    labels = np.full_like(decisions.values, np.nan)
    has_passes = rng.random(len(records)) < (_PASSES_LABELLED if setup.may_fold else 1)
    kept = (decisions.phase != Phase.PASSING) | has_passes[source]
    rows, choices = (_alternatives(decisions, chosen, rules, rng) & kept[:, None]).nonzero()
    for first in range(0, len(rows), _COPIES_AT_ONCE):
        part = rows[first : first + _COPIES_AT_ONCE], choices[first : first + _COPIES_AT_ONCE]
        copies, table = copy_tables(snapshots, part[0]), source[part[0]]
        labels[part] = seat.returns(
            copies, streams[table], seating[table], decisions.actions[part], rng
        )
    winnings, chances = _back_up(seat, steps, labels, payoffs)
    targets = (labels + decisions.staked) / decisions.unit
    targets[:, FOLD_CHOICE] = np.nan
    columns = decisions.observation, decisions.mask, targets, _comparisons(snapshots, rules)
    labelled = Labelled._make(column[kept] for column in columns)
    return Rollout(rules, labelled, winnings, ~is_own.all(axis=1), chances.mean(axis=0))


def _play_hands(seat: LearnerSeat, which: Ints, rng: np.random.Generator) -> list[_Step]:
    """Play each hand until it ends or the learner folds, and keep the table at each decision."""
    loop, records, steps = seat.loop, seat.loop.tables.records, []
    loop.play(rng, which)
    while True:
        which = which[records["actor"][which] != NOBODY]
        loop.let_rivals_choose(rng, which)
        decisions = seat.decide(which)
        decisions = decisions._replace(
            observation=decisions.observation.copy(), mask=decisions.mask.copy()
        )
        chosen = _explore(decisions, seat.sample(decisions.chances, which, rng), rng)
        steps.append(_Step(which, copy_tables(records, which), decisions, chosen))
        actions = decisions.actions[np.arange(len(which)), chosen]
        which, actions = which[actions != Action.FOLD], actions[actions != Action.FOLD]
        if not len(which):
            return steps
        loop.play(rng, which, actions)


def _explore(decisions: Decisions, chosen: Ints, rng: np.random.Generator) -> Ints:
    stays_in = decisions.actions >= 0
    stays_in[:, FOLD_CHOICE] = False
    plays_on, explores = rng.random((2, len(chosen)))
    best = np.where(stays_in, decisions.values, -np.inf).argmax(axis=1)
    chosen = np.where((chosen == FOLD_CHOICE) & (plays_on < _PLAYS_ON), best, chosen)
    at_random = (stays_in * (1 + rng.random(stays_in.shape))).argmax(axis=1)
    return np.where(explores < _EXPLORATION[decisions.phase], at_random, chosen)


def _alternatives(
    decisions: Decisions, chosen: Ints, rules: Rules, rng: np.random.Generator
) -> Flags:
    """The choices to play out beside the chosen one: every bet, and some promising picks."""
    rows, actions = np.arange(len(chosen))[:, None], decisions.actions
    scores = decisions.values / decisions.unit / _CANDIDATE_TEMPERATURE
    scores += rng.gumbel(size=scores.shape)
    scores[rows[:, 0], chosen] = np.inf
    order = np.argsort(-scores, axis=1)
    ranked = actions[rows, order]
    is_open = (ranked >= 0) & (ranked != Action.FOLD)
    # To show one wild or another, or either card of a pair, is nearly the same choice.
    is_wild = np.isin(ranked // 4, [RANKS.index(rank) for rank in rules.wild_ranks])
    kinds = np.where(is_wild, len(RANKS), ranked // 4)
    repeats = np.tril(kinds[:, :, None] == kinds[:, None, :], -1).any(axis=2)
    is_open &= ~repeats | (decisions.phase != Phase.ORDERING)[:, None]
    is_open &= is_open.cumsum(axis=1) <= _CANDIDATES[decisions.phase][:, None]
    wanted: Flags = np.empty_like(is_open)
    wanted[rows, order] = is_open
    wanted[rows[:, 0], chosen] = False
    return wanted


def _back_up(
    seat: LearnerSeat, steps: list[_Step], labels: Floats, payoffs: Floats
) -> tuple[Floats, Floats]:
    """Label what was chosen, from the last decision to the first.

    Returns, by table, the same with λ at 1 for the whole hand, and the actions' expected counts.
    """
    returns, winnings, end = payoffs.copy(), payoffs.copy(), len(labels)
    counts = np.zeros((len(payoffs), len(Action)), np.float32)
    for tables, _, decisions, chosen in reversed(steps):
        own, taken = labels[end - len(tables) : end], (np.arange(len(tables)), chosen)
        end -= len(tables)
        own[taken] = returns[tables]
        own[:, FOLD_CHOICE] = -decisions.staked[:, 0]
        weights = decisions.chances * (decisions.phase >= Phase.BETTING)[:, None]
        weights[taken] += decisions.phase < Phase.BETTING
        error = (weights * np.nan_to_num(own - decisions.values)).sum(axis=1)
        later = weights[taken] * (chosen != FOLD_CHOICE)
        winnings[tables] = decisions.expected + error + later * (winnings - returns)[tables]
        returns[tables] = decisions.expected + seat.trace_decay(decisions) * error
        stays = (1 - decisions.chances[:, FOLD_CHOICE])[:, None]
        counts[tables] = decisions.chances[:, SLOTS:] + stays * counts[tables]
    return winnings, counts


def _comparisons(records: Records, rules: Rules) -> Flags:
    rows = np.arange(len(records))[:, None]
    seats = (records["actor"][:, None] + np.arange(rules.num_players)) % rules.num_players
    is_out = records["live"][:, None] >> seats & 1 == 0
    seats = seats[rows, is_out.argsort(axis=1, kind="stable")]
    high, low = (records["seats"]["hand"][side][rows, seats] for side in ("high", "low"))
    flags = np.zeros((len(records), SLOTS, COMPARISON_SIZE), np.bool_)
    flags[:, : rules.num_players - 1] = np.stack(
        [
            high[:, 1:] > high[:, :1],
            high[:, 1:] == high[:, :1],
            low[:, 1:] < low[:, :1],
            (low[:, 1:] == low[:, :1]) & (low[:, :1] != NO_LOW),
        ],
        axis=2,
    )
    return flags
