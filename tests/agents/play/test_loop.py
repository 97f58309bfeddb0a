"""The loop that plays policies."""

import copy

import numpy as np
import pytest

from sevens_agents import load_policy
from sevens_agents.play.loop import OPEN_SEAT, GameLoop
from sevens_env import Action, game_rules
from sevens_env.runtime.kernels import Pause
from sevens_env.runtime.table_batch import TableBatch


class Remembering:
    def __init__(self):
        self.places, self.ended = set(), []

    def locate(self, tables, seats):
        self.places.update(zip(tables.tolist(), seats.tolist(), strict=True))

    def act(self, observation, action_mask, rng):
        return np.where(action_mask[:, Action.CALL], Action.CALL, action_mask.argmax(axis=1))

    def end_episodes(self, tables):
        self.ended += tables.tolist()


def loop_of(policies, seating, pause=Pause.AFTER_EPISODE, **options):
    rules = game_rules("stud", num_players=len(seating[0]), **options)
    tables = TableBatch(rules, len(seating), pause=pause)
    tables.reset(np.arange(len(seating), dtype=np.uint64))
    return GameLoop(tables, policies, np.array(seating))


def played(loop, *args):
    """Each decision, as (table, seat, action)."""
    return [
        decision
        for turn in loop.turns(np.random.default_rng(0), *args)
        for decision in zip(turn.tables, turn.seats, turn.actions, strict=True)
        if 0 <= decision[2] < Action.WAIT
    ]


@pytest.mark.parametrize(("pause", "stops"), [(Pause.AFTER_EPISODE, 1), (Pause.AFTER_HAND, 3)])
def test_a_policy_keeps_its_seats_and_its_memory_until_the_episode_ends(pause, stops):
    policy = Remembering()
    loop = loop_of([policy, load_policy("caller", "stud")], [[0, 1], [1, 0]], pause, hands=3)
    for _ in range(stops):
        assert policy.ended == []
        assert played(loop)
    assert sorted(policy.ended) == [0, 1]
    assert policy.places == {(0, 0), (1, 1)}
    assert loop.tables.records["hand_number"].tolist() == [2, 2]
    assert loop.seating.tolist() == [[0, 1], [1, 0]]


def test_a_table_waits_at_an_open_seat_while_the_others_play_on():
    loop = loop_of([Remembering()], [[0, OPEN_SEAT, 0], [0, 0, 0]])
    assert (0, 1) not in {decision[:2] for decision in played(loop)}
    assert loop.tables.actors(loop.tables.all_tables).tolist() == [1, -1]
    assert played(loop, np.array([0]), np.array([Action.CALL]))[0] == (0, 1, Action.CALL)


def test_a_copy_made_in_the_middle_of_a_hand_plays_the_rest_of_it():
    loop = loop_of([Remembering()], [[0, 0, 0]])
    whole = played(copy.deepcopy(loop))
    turns = loop.turns(np.random.default_rng(0))
    for _ in range(1 + 4):
        next(turns)
    assert played(copy.deepcopy(loop)) == whole[4:] != []
