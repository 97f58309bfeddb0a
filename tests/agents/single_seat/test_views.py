"""One deal and one list of actions give the same payoffs through every view of the engine."""

from collections import deque
from typing import NamedTuple

import gymnasium
import numpy as np
import pytest

import sevens_env
from sevens_agents.single_seat.registration import gymnasium_id
from sevens_env import GAMES, Action

SEEDS = range(6)
OPTIONS = [{}, {"hands": 3, "stack": 40}]


class Episode(NamedTuple):
    actions: list
    """As (seat, action)."""
    payoffs: list
    observations: list
    """For each seat, at each of its decisions and at the end."""

    def actions_of(self, seat):
        return [action for actor, action in self.actions if actor == seat] or [Action.WAIT]


def random_episode(game, seed, options):
    """Played in the AEC environment."""
    env, rng = sevens_env.env(game, **options), np.random.default_rng(seed)
    env.reset(seed=seed)
    episode = Episode([], [0] * env.num_agents, [[] for _ in env.agents])
    for agent in env.agent_iter():
        seat = env.possible_agents.index(agent)
        observation, reward, terminated, _, _ = env.last()
        episode.payoffs[seat] += reward
        episode.observations[seat].append(observation["observation"])
        action = None if terminated else rng.choice(np.flatnonzero(observation["action_mask"]))
        if not terminated:
            episode.actions.append((seat, action))
        env.step(action)
    return episode


class Replay:
    """Plays every seat of table `i` as in `episodes[i]`, and passively in later episodes."""

    def __init__(self, episodes):
        self.queues = [
            [deque(episode.actions_of(seat)) for seat in range(len(episode.payoffs))]
            for episode in episodes
        ]

    def locate(self, tables, seats):
        self.rows = [self.queues[table][seat] for table, seat in zip(tables, seats, strict=True)]

    def act(self, observation, action_mask, rng=None):
        rows = zip(self.rows, action_mask, strict=True)
        return np.array([queue.popleft() if queue else mask.argmax() for queue, mask in rows])

    def end_episodes(self, tables):
        for table in tables:
            for queue in self.queues[table]:
                queue.clear()


def first_episode_returns(episodes, seat, step, action_masks):
    """Replay a seat at each table of a vector environment, whose `step` gives (rewards, dones)."""
    agent, tables = Replay(episodes), range(len(episodes))
    agent.locate(tables, [seat] * len(tables))
    returns, is_first = np.zeros(len(tables)), np.ones(len(tables), bool)
    while is_first.any():
        rewards, dones = step(agent.act(None, action_masks()))
        returns += rewards * is_first
        is_first &= ~dones
    return returns.tolist()


@pytest.fixture(scope="module", params=[(g, o) for g in GAMES for o in OPTIONS], ids=str)
def played(request):
    game, options = request.param
    episodes = [random_episode(game, seed, options) for seed in SEEDS]
    enough = any if game == "mini" else all  # Two players often split the pot evenly.
    assert enough(any(episode.payoffs) for episode in episodes)
    return game, options, episodes


def test_parallel(played):
    game, options, episodes = played
    env = sevens_env.parallel_env(game, on_illegal="raise", **options)
    for seed, episode in zip(SEEDS, episodes, strict=True):
        observations, _ = env.reset(seed=seed)
        queues = {agent: deque(episode.actions_of(seat)) for seat, agent in enumerate(env.agents)}
        totals = np.zeros(len(queues))
        while env.agents:
            owing = [a for a in env.agents if not observations[a]["action_mask"][Action.WAIT]]
            observations, rewards, *_ = env.step({a: queues[a].popleft() for a in owing})
            totals += list(rewards.values())
        assert totals.tolist() == episode.payoffs


def test_batch(played):
    game, options, episodes = played
    batch = sevens_env.BatchEnv(game, 1, **options)
    for seed, episode in zip(SEEDS, episodes, strict=True):
        batch.reset(deal_seeds=[seed])
        totals = sum(batch.step([action]).rewards[0].copy() for _, action in episode.actions)
        assert totals.tolist() == episode.payoffs


def test_single_seat_gets_the_same_observations_too(played):
    game, options, episodes = played
    for seed, episode in zip(SEEDS, episodes, strict=True):
        seat = seed % len(episode.payoffs)
        env = gymnasium.make(
            gymnasium_id(game),
            opponents=Replay([episode]),
            seat=seat,
            on_illegal="raise",
            **options,
        )
        first, _ = env.reset(seed=seed)
        observations, rewards, ends, _, _ = zip(
            *map(env.step, episode.actions_of(seat)), strict=True
        )
        assert sum(rewards) == episode.payoffs[seat]
        assert ends == (False,) * (len(ends) - 1) + (True,)
        expected = episode.observations[seat]
        np.testing.assert_array_equal([first, *observations][: len(expected)], expected)


@pytest.mark.parametrize(("mode", "seat"), [("NextStep", 0), ("SameStep", 3)])
def test_vector(played, mode, seat):
    game, options, episodes = played
    seat = min(seat, len(episodes[0].payoffs) - 1)
    envs = gymnasium.make_vec(
        gymnasium_id(game),
        len(SEEDS),
        opponents=Replay(episodes),
        seat=seat,
        on_illegal="raise",
        autoreset_mode=mode,
        **options,
    )
    envs.reset(seed=SEEDS[0])
    returns = first_episode_returns(
        episodes, seat, lambda actions: envs.step(actions)[1:3], envs.action_masks
    )
    assert returns == [episode.payoffs[seat] for episode in episodes]
