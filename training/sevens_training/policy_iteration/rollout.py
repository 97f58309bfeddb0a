"""Plays hands with the learner in one seat, and labels the choices of each of its decisions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sevens_agents import OPEN_SEAT, Decisions, Tables
from sevens_agents.neural import Network, SeatwiseNetwork
from sevens_env import Action, Phase, Rules, TableStates, parse_card
from sevens_env.arrays import Flags, Floats, Ints, Masks
from sevens_training.learning.matchmaking import Matchmaker, Shard
from sevens_training.policy_iteration.estimates import FOLD_CHOICE, Estimates, Estimator
from sevens_training.seeds import Stream, deal_seeds, generator

_PLAYS_ON = 0.75
"""How often the learner stays in where its policy folds, to learn what staying in is worth."""
_PASSES_LABELLED = 0.35
"""The share of hands whose passes are learned from. Those labels have little noise."""
# By phase.
_EXPLORATION = np.array([0.02, 0.05, 0.1, 0.0])
_CANDIDATES = np.array([4, 2, 3, 3])
_CANDIDATE_TEMPERATURE = 0.02
_PLAINLY_WORSE, _WORSE_LABELLED = 0.04, 0.3
"""A bet that seems so much worse than the best, in the network's units, is seldom played out."""


class Setup(NamedTuple):
    matchmaker: Matchmaker
    network: SeatwiseNetwork
    past: Sequence[Network]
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
    """By live rival: whether its hidden high beats the learner's, or ties; the same for low."""
    phase: Ints


class Rollout(NamedTuple):
    rules: Rules
    labelled: Labelled
    winnings: Floats
    """By table: an estimate of what the policy wins there without exploring."""
    against_others: Flags
    action_chances: Floats
    """By `Action`: the expected count for each hand, up to the policy's fold."""
    seating: Ints


class _Step(NamedTuple):
    decisions: Decisions
    estimates: Estimates
    chosen: Ints


def collect(setup: Setup, shard: Shard) -> Rollout:
    rng = generator(setup.seed, Stream.ROLLOUT, shard.number, rank=shard.rank)
    tables, seating = setup.matchmaker.seat_tables(shard, setup.past, rng, setup.network)
    rules, rows, seeds = tables.rules, np.arange(len(seating)), deal_seeds(rng, len(seating))
    # The learner explores in one of its seats, and its policy plays the others.
    is_own = seating == OPEN_SEAT
    seats = (is_own * (1 + rng.random(seating.shape))).argmax(axis=1)
    seating[is_own] = len(tables.policies) - 1
    seating[rows, seats] = OPEN_SEAT
    estimator = Estimator(setup.network, setup.trace_decay, setup.may_fold)
    streams = deal_seeds(rng, len(seating))
    first = tables.deal(seating, seeds=seeds, streams=streams, open_seats_last=True)
    steps = _play_hands(tables, first, estimator)
    decisions = Decisions.concatenate([step.decisions for step in steps])
    estimates = Estimates._make(
        map(np.concatenate, zip(*(s.estimates for s in steps), strict=True))
    )
    chosen = np.concatenate([step.chosen for step in steps])

    has_passes = rng.random(len(seating)) < (_PASSES_LABELLED if setup.may_fold else 1)
    kept = (estimates.phase != Phase.PASSING) | has_passes[decisions.table]
    others = (_alternatives(estimates, chosen, rules, rng) & kept[:, None]).nonzero()
    labels = np.full_like(estimates.values, np.nan)
    labels[others] = tables.play_out(
        decisions, others[0], estimates.actions[others], estimator.bootstrap
    )
    winnings, chances = _back_up(
        steps, labels, tables.states.payoffs[rows, seats].astype(np.float32)
    )

    targets = (labels + estimates.staked) / estimates.unit
    targets[:, FOLD_CHOICE] = np.nan
    (rows,) = kept.nonzero()
    rows = rows[np.argsort(decisions.table[rows], kind="stable")]  # So they are encoded faster.
    states = decisions.states[rows]
    labelled = Labelled(*states.observe(), targets[rows], _comparisons(states), states.phase)
    is_other = (seating != OPEN_SEAT) & (seating < len(setup.matchmaker.opponent_names))
    has_others = is_other.sum(axis=1) > 0
    return Rollout(rules, labelled, winnings, has_others, chances.mean(axis=0), seating)


def _play_hands(tables: Tables, decisions: Decisions, estimator: Estimator) -> list[_Step]:
    """Play each hand until it ends or the learner folds."""
    steps: list[_Step] = []
    while len(decisions) or not steps:
        estimates = estimator.estimate(decisions)
        chosen = _explore(estimates, tables.sample(decisions, estimates.chances), tables.rng)
        steps.append(_Step(decisions, estimates, chosen))
        actions = estimates.actions[np.arange(len(chosen)), chosen]
        decisions = tables.step(decisions[actions != Action.FOLD], actions[actions != Action.FOLD])
    return steps


def _explore(estimates: Estimates, chosen: Ints, rng: np.random.Generator) -> Ints:
    stays_in = estimates.actions >= 0
    stays_in[:, FOLD_CHOICE] = False
    plays_on, explores = rng.random((2, len(chosen)))
    best = np.where(stays_in, estimates.values, -np.inf).argmax(axis=1)
    chosen = np.where((chosen == FOLD_CHOICE) & (plays_on < _PLAYS_ON), best, chosen)
    at_random = (stays_in * (1 + rng.random(stays_in.shape))).argmax(axis=1)
    return np.where(explores < _EXPLORATION[estimates.phase], at_random, chosen)


def _alternatives(
    estimates: Estimates, chosen: Ints, rules: Rules, rng: np.random.Generator
) -> Flags:
    """The choices to play out beside the chosen one: most bets, and some promising picks."""
    rows, actions = np.arange(len(chosen))[:, None], estimates.actions
    scores = estimates.values / estimates.unit / _CANDIDATE_TEMPERATURE
    scores += rng.gumbel(size=scores.shape)
    scores[rows[:, 0], chosen] = np.inf
    order = np.argsort(-scores, axis=1)
    ranked = actions[rows, order]
    is_open = (ranked >= 0) & (ranked != Action.FOLD)
    # To show one wild or another, or either card of a pair, is nearly the same choice.
    is_wild = np.isin(ranked // 4, [parse_card(f"{rank}c") // 4 for rank in rules.wild_ranks])
    kinds = np.where(is_wild, -2, ranked // 4)
    repeats = np.tril(kinds[:, :, None] == kinds[:, None, :], -1).any(axis=2)
    is_open &= ~repeats | (estimates.phase != Phase.ORDERING)[:, None]
    is_open &= is_open.cumsum(axis=1) <= _CANDIDATES[estimates.phase][:, None]
    wanted: Flags = np.empty_like(is_open)
    wanted[rows, order] = is_open
    wanted[rows[:, 0], chosen] = False
    best = np.where(actions >= 0, estimates.values, -np.inf).max(axis=1, keepdims=True)
    is_worse = best - estimates.values > _PLAINLY_WORSE * estimates.unit
    is_spared = (estimates.phase == Phase.BETTING) & (rng.random(len(rows)) > _WORSE_LABELLED)
    wanted &= ~(is_worse & is_spared[:, None])
    return wanted


def _back_up(steps: list[_Step], labels: Floats, payoffs: Floats) -> tuple[Floats, Floats]:
    """Label what was chosen, from the last decision to the first.

    Returns, by table, the same with λ at 1 for the whole hand, and the actions' expected counts.
    """
    returns, winnings, end = payoffs.copy(), payoffs.copy(), len(labels)
    counts = np.zeros((len(payoffs), len(Action)), np.float32)
    for decisions, estimates, chosen in reversed(steps):
        tables = decisions.table
        own, taken = labels[end - len(tables) : end], (np.arange(len(tables)), chosen)
        end -= len(tables)
        own[taken] = returns[tables]
        own[:, FOLD_CHOICE] = -estimates.staked[:, 0]
        weights = estimates.chances * (estimates.phase >= Phase.BETTING)[:, None]
        weights[taken] += estimates.phase < Phase.BETTING
        error = (weights * np.nan_to_num(own - estimates.values)).sum(axis=1)
        later = weights[taken] * (chosen != FOLD_CHOICE)
        winnings[tables] = estimates.expected + error + later * (winnings - returns)[tables]
        returns[tables] = estimates.expected + estimates.trace_decay * error
        stays = (1 - estimates.chances[:, FOLD_CHOICE])[:, None]
        counts[tables] = estimates.chances[:, FOLD_CHOICE:] + stays * counts[tables]
    return winnings, counts


def _comparisons(states: TableStates) -> Flags:
    rules, rows = states.rules, np.arange(len(states))[:, None]
    seats = (states.actor[:, None] + np.arange(rules.num_players)) % rules.num_players
    seats = seats[rows, states.folded[rows, seats].argsort(axis=1, kind="stable")]
    high, low = states.high[rows, seats], states.low[rows, seats]
    flags = np.zeros((len(states), SeatwiseNetwork.slots, 4), np.bool_)
    flags[:, : rules.num_players - 1] = np.stack(
        [
            high[:, 1:] > high[:, :1],
            high[:, 1:] == high[:, :1],
            low[:, 1:] < low[:, :1],
            (low[:, 1:] == low[:, :1]) & states.has_low[rows, seats[:, :1]],
        ],
        axis=2,
    )
    return flags
