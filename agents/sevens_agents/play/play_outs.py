"""Plays copies of decisions to the end of the hand, or until a learner's values take over."""

from collections.abc import Callable

import numpy as np

from sevens_agents.play.decisions import Bootstrap, Decisions
from sevens_agents.play.loop import GameLoop
from sevens_env import Action, Phase, TableStates
from sevens_env.arrays import Floats, Ints

Estimator = Callable[[Decisions], Bootstrap]

_COPIES_AT_ONCE = 2048


def play_out(
    loop: GameLoop,
    rng: np.random.Generator,
    decisions: Decisions,
    rows: Ints,
    actions: Ints,
    estimate: Estimator | None,
) -> Floats:
    """`Tables.play_out`, with checked arguments, and a loop whose tables pause after a hand."""
    returns = np.empty(len(rows), np.float32)
    # A table's copies go side by side, since the networks cache what they have just seen.
    order = np.argsort(decisions.table[rows], kind="stable")
    for first in range(0, len(rows), _COPIES_AT_ONCE):
        source = rows[part := order[first : first + _COPIES_AT_ONCE]]
        states, picks = decisions.states[source], actions[part].reshape(len(source), -1)
        seats = states.actor
        if picks.shape[1] > 1:
            states = states.after(picks[:, :-1])
        loop.load(states.records, decisions.seating[source], decisions.streams[source])
        returns[part] = _returns(loop, rng, seats, picks[:, -1], estimate)
    return returns


def _returns(
    loop: GameLoop, rng: np.random.Generator, seats: Ints, actions: Ints, estimate: Estimator | None
) -> Floats:
    """A return is the value expected at the next decision, plus λ times the error of its choice."""
    tables, which = loop.tables, loop.tables.all_tables
    returns, weights = np.zeros(len(which), np.float32), np.ones(len(which), np.float32)
    while len(which):
        tables.step_seats(which, seats[which], actions)
        which = which[tables.records["phase"][which] != Phase.OVER]
        if estimate is None:
            loop.play(rng, which)
            break
        # The seat's next pick does not depend on the rivals', so they need not make theirs yet.
        is_picking = tables.records["phase"][which] < Phase.BETTING
        loop.play(rng, which[~is_picking | (tables.actors(which) != seats[which])])
        if not len(which := which[tables.records["phase"][which] != Phase.OVER]):
            break
        choices, probabilities, values, trace_decay = estimate(loop.decisions(which))
        returns[which] += weights[which] * (probabilities * values).sum(axis=1)
        weights[which] *= trace_decay
        chosen = np.arange(len(which)), loop.sample(rng, which, probabilities)
        weights[which[choices[chosen] == Action.FOLD]] = 0  # A fold's value is exact.
        returns[which] -= weights[which] * values[chosen]
        which, actions = which[weights[which] > 0], choices[chosen][weights[which] > 0]
    payoffs = TableStates(tables.rules, tables.records).payoffs[tables.all_tables, seats]
    return np.asarray(returns + weights * payoffs.astype(np.float32))
