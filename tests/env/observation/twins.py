"""Pairs of hands that differ in all that one seat may not know, and in nothing else.

What a seat may know is worked out here from the rules, not taken from the environment's view of
that seat, which is under test.
"""

import functools
from dataclasses import dataclass, replace

import numpy as np

import sevens_env
from sevens_env import Action, Rules, card_name
from tests.env.play import is_over, next_action

STUD_UP_PLACES = range(2, 6)


@dataclass(frozen=True)
class Stage:
    """A pass, the ordering, a betting round, the declarations, or the end of the hand."""

    start: object  # the view with all cards open
    moves: list  # of (seat, action)

    def actions_of(self, seat):
        return [action for mover, action in self.moves if mover == seat]


@dataclass(frozen=True)
class Hand:
    rules: Rules
    seed: int
    setup: dict
    stages: list

    def until(self, index):
        return replace(self, stages=self.stages[: index + 1])


@functools.cache
def environment(make, rules, encoding="raw"):
    """Making an environment costs more than playing a hand in it."""
    return make(rules, render_mode="ansi", observation=encoding)


def record_hand(rules, seed, liking, stacks=None):
    env, rng, stages = environment(sevens_env.env, rules), np.random.default_rng(seed), []
    setup = {"dealer": seed % rules.num_players, "stacks": stacks}
    env.reset(seed=seed, options=setup)
    while True:
        view = env.view()
        if not stages or (view.phase, view.round) != (
            stages[-1].start.phase,
            stages[-1].start.round,
        ):
            stages.append(Stage(view, []))
        if is_over(env):
            return Hand(rules, seed, setup, stages)
        stages[-1].moves.append((view.actor, next_action(env, rng, liking)))
        env.step(stages[-1].moves[-1][1])


def twin_of(hand, observer, rng):
    """A hand that the observer cannot tell from this one during its last stage."""
    known = _known_cards(hand, observer)
    setup = hand.setup | {"cards": _known_deal(hand, observer, known)}
    setup["shared"] = hand.stages[-1].start.shared
    env, seed, stages = environment(sevens_env.env, hand.rules), int(rng.integers(2**63)), []
    env.reset(seed=seed, options=setup)
    for index, stage in enumerate(hand.stages):
        is_last, plans, moves = stage is hand.stages[-1], {}, []
        for seat, _ in stage.moves:
            if seat not in plans:
                plan, phase = stage.actions_of(seat), stage.start.phase
                legal = np.flatnonzero(env.last()[0]["action_mask"]).tolist()
                if seat == observer:
                    pass
                elif phase == "passing":
                    plan = _other_picks(plan, legal, _seen_from(hand, index, observer, known), rng)
                    rng.shuffle(plan)
                elif phase == "ordering":
                    plan = _other_picks(plan, legal, known, rng)
                elif phase == "declaring" and hand.rules.reveal_rounds and is_last:
                    plan = [int(rng.choice(legal))]
                plans[seat] = iter(plan)
            moves.append((seat, next(plans[seat])))
            env.step(moves[-1][1])
        stages.append(replace(stage, moves=moves))
    return Hand(hand.rules, seed, setup, stages)


def _known_cards(hand, observer):
    """The cards whose present place the observer may know."""
    view, known = hand.stages[-1].start, set()
    is_showdown = view.phase == "over" and sum(not seat.folded for seat in view.seats) > 1
    for index, seat in enumerate(view.seats):
        if index == observer or (is_showdown and not seat.folded) or _showed_a_low(hand, index):
            known.update(seat.cards)
        elif hand.rules.reveal_rounds:
            known.update(seat.cards[: _num_revealed(hand, index)])
        else:
            known.update(card for place, card in enumerate(seat.cards) if place in STUD_UP_PLACES)
    return known


def _showed_a_low(hand, seat):
    """In `spit` a low is declared aloud, and most other cards would not allow it."""
    actions = {action for stage in hand.stages for action in stage.actions_of(seat)}
    return hand.rules.game == "spit" and bool(actions & {Action.LOW, Action.BOTH})


def _num_revealed(hand, seat):
    views = [
        stage.start for stage in hand.stages if stage.start.phase not in ("passing", "ordering")
    ]
    return max((view.round + 1 for view in views if not view.seats[seat].folded), default=0)


def _seen_from(hand, first_pass, observer, known):
    """The cards that must keep their route from this pass on, to turn up where they are seen."""
    received = hand.stages[-1].start.seats[observer].received
    if first_pass == len(hand.stages) - 1:
        return set()
    return known.union(*received[first_pass:])


def _known_deal(hand, observer, known):
    if hand.rules.reveal_rounds:
        dealt = hand.stages[0].start.seats
        known = _seen_from(hand, 0, observer, known).union(dealt[observer].cards)
    else:
        dealt = hand.stages[-1].start.seats
    return [[card if card in known else None for card in seat.cards] for seat in dealt]


def _other_picks(picks, held, fixed, rng):
    free = [card for card in held if card_name(card) not in fixed]
    rng.shuffle(free)
    return [card if card_name(card) in fixed else free.pop() for card in picks]
