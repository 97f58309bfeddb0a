"""Advice for a policy that remembers, or whose probabilities are wrong."""

from collections import Counter

import numpy as np
import pytest

import sevens_env
from sevens_agents.advice import Advisor
from sevens_agents.advice.earlier import earlier_decisions
from sevens_env import Action, SevensError, TableStates, game_rules
from sevens_env.worlds import draw_worlds
from tests.agents.advice.test_advice import TABLES

HEADS_UP = game_rules("stud", num_players=2)
FIRST = "Ac Ad Ah; up: 2c; bets: bring-in"
SECOND = f"{FIRST}, call; dealt: As; up: 9d"
THIRD = f"{SECOND}; bets: check, check; dealt: Kc; up: 4h"


def raise_or_call(raises, mask):
    return np.where(raises & (mask[:, Action.RAISE] > 0), Action.RAISE, Action.CALL)


class CountsCalls:
    calls = 0

    def act(self, observation, mask, rng):
        self.calls += 1
        return raise_or_call(self.calls == 3, mask)


class CountsBySeat:
    def __init__(self):
        self.counts = Counter()

    def locate(self, tables, seats):
        self.places = list(zip(tables.tolist(), seats.tolist(), strict=True))

    def end_episodes(self, tables):
        ended = set(tables.tolist())
        self.counts = Counter({at: n for at, n in self.counts.items() if at[0] not in ended})

    def act(self, observation, mask, rng):
        self.counts.update(self.places)
        return raise_or_call(np.array([self.counts[at] == 3 for at in self.places]), mask)


@pytest.mark.parametrize("kind", [CountsCalls, CountsBySeat])
def test_a_policy_that_raises_at_its_third_decision_is_said_to(kind):
    advisor = Advisor(kind(), game=HEADS_UP)
    for hand, chance in ((THIRD, 1), (SECOND, 0), (THIRD, 1)):
        assert {c.action: c.probability for c in advisor.advise(hand).choices}["raise"] == chance


def test_it_plays_the_rest_of_the_hand_with_that_memory():
    class RaisesOnFifthStreet:
        has_memory = False

        def act(self, observation, mask, rng):
            rounds = sevens_env.ObservationLayout("stud").split(observation)["round"]
            return raise_or_call(rounds[:, 2] > 0, mask)

    class Checks(RaisesOnFifthStreet):
        def act(self, observation, mask, rng):
            return raise_or_call(False, mask)

    remembers, sees, checks = (
        {c.action: c.tokens for c in Advisor(each(), Checks(), HEADS_UP).advise(SECOND).choices}
        for each in (CountsBySeat, RaisesOnFifthStreet, Checks)
    )
    assert remembers == sees != checks


@pytest.mark.parametrize("rules", TABLES, ids=range(len(TABLES)))
def test_the_replayed_decisions_are_those_that_the_seat_saw(rules):
    env, rng, seen = sevens_env.env(rules), np.random.default_rng(0), []
    env.reset(seed=3)
    while not env.terminations[agent := env.agent_selection]:
        observation, mask = env.last()[0].values()
        if agent == "player_1":
            view = env.view(agent)
            world = TableStates(rules, draw_worlds(rules, view, 1, 1, rng))
            if len(seen) % 3 == 1 or view.phase == "declaring":
                replayed = [each.observe()[0][0] for each in earlier_decisions(view, world)]
                np.testing.assert_array_equal(replayed, seen)
            seen.append(observation)
        env.step(Action.CALL if mask[Action.CALL] else mask.argmax())


@pytest.mark.parametrize(
    "given", [lambda m: np.full(m.shape, 1 / 59), lambda m: m, lambda m: m * np.nan, lambda m: m[0]]
)
def test_probabilities_are_checked(given):
    class Wrong(CountsCalls):
        def probabilities(self, observation, mask):
            return given(mask)

    with pytest.raises(SevensError, match="must sum to 1 over the legal actions"):
        Advisor(Wrong(), game=HEADS_UP).advise(SECOND)
