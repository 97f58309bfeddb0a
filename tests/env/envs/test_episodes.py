"""Seeds, copies, rewards and matches in the AEC and Parallel environments."""

import copy
import pickle
import random

import numpy as np
import pytest

import sevens_env
from sevens_env import Action
from tests.env.play import (
    NEVER_FOLDS,
    choose,
    frozen,
    is_over,
    moments,
    play_on,
    play_on_parallel,
    seats_for,
)

COPIES = [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))]


def test_one_seed_plays_alike_among_other_users_of_randomness(game):
    alone = sevens_env.env(game, hands=2)
    expected = [frozen(alone.last()) for _ in moments(alone, 1)]
    envs = [sevens_env.env(game, hands=2) for _ in range(2)]
    for seen, *_ in zip(expected, *(moments(env, 1) for env in envs), strict=True):
        assert [frozen(env.last()) for env in envs] == [seen, seen]
        random.random()
        np.random.random()


def test_playing_leaves_the_global_generators_alone():
    before = random.getstate(), frozen(np.random.get_state())
    env = sevens_env.env()
    env.reset()
    play_on(env, 0)
    assert (random.getstate(), frozen(np.random.get_state())) == before


def test_deals_go_on_from_the_last_seed_and_differ_without_one(game):
    def deals(seed):
        env, views = sevens_env.env(game), []
        for each in (seed, *[None] * 23):
            env.reset(seed=each)
            views.append(env.view())
        # Eight at a time, since single deals of `mini` are often alike by chance.
        return [tuple(views[first : first + 8]) for first in (0, 8, 16)]

    assert deals(1) == deals(1)
    assert len({*deals(1), *deals(2), *deals(None), *deals(None)}) == 12


@pytest.mark.parametrize("duplicate", COPIES, ids=["deepcopy", "pickle"])
def test_a_copy_made_mid_hand_plays_on_alike(game, duplicate):
    env = sevens_env.env(game, hands=2)
    for _ in zip(range(9), moments(env, 2, NEVER_FOLDS), strict=False):
        pass
    twin = duplicate(env)
    assert play_on(twin, 3) == play_on(env, 3)

    env = sevens_env.parallel_env(game, hands=2)
    observations, _ = env.reset(seed=2)
    observations, *_ = env.step(
        {a: each["action_mask"].argmax() for a, each in observations.items()}
    )
    twin = duplicate(env)
    assert play_on_parallel(twin, observations, 3) == play_on_parallel(env, observations, 3)


def test_nothing_of_one_hand_shows_in_the_next(game):
    """A match's second hand looks like a new table with the same cards, dealer and stacks."""
    most = sevens_env.GAMES[game].max_players
    match, fresh = (sevens_env.env(game, hands=n, **seats_for(game, most)) for n in (2, 1))
    next(_ for _ in moments(match, 4, NEVER_FOLDS) if any(match.rewards.values()))
    view = match.view()
    assert view.hand_number == 1
    cards = [seat.cards for seat in view.seats]
    stacks = [seat.stack + seat.staked for seat in view.seats]
    fresh.reset(options={"cards": cards, "stacks": stacks, "dealer": view.dealer})
    assert frozen(match.state()) == frozen(fresh.state())
    for agent in match.agents:
        assert frozen(match.observe(agent)) == frozen(fresh.observe(agent))
        assert match.view(agent).seats == fresh.view(agent).seats


def test_a_reset_forgets_the_hand_in_progress(game):
    used, fresh = sevens_env.env(game), sevens_env.env(game)
    for _ in zip(range(9), moments(used, 5), strict=False):
        pass
    used.reset(seed=6)
    fresh.reset(seed=6)
    assert play_on(used, 6) == play_on(fresh, 6)


@pytest.mark.parametrize("scale", [1, 0.25])
def test_each_agent_is_handed_its_own_net_chips_over_a_match(game, scale):
    env = sevens_env.env(game, hands=3, reward_scale=scale)
    env.reset(seed=7)
    totals = dict.fromkeys(env.agents, 0)
    for agent, (_, reward, _, truncated, _) in play_on(env, 7):
        totals[agent] += reward
        assert not truncated
    nets = [(seat.stack - env.rules.stack) * scale for seat in env.view().seats]
    assert list(totals.values()) == nets
    assert any(nets)
    assert sum(nets) == 0


def test_a_match_ends_for_everyone_when_a_seat_has_no_chips(game):
    env = sevens_env.env(game, hands=1000, stack=12)
    for _ in moments(env, 8, NEVER_FOLDS):
        assert env.agents == env.possible_agents
        assert len(set(env.terminations.values())) == 1
    assert env.view().hand_number < 999
    assert min(seat.stack for seat in env.view().seats) == 0


@pytest.mark.parametrize("hands", [1, 2])
def test_parallel_and_aec_agree_for_one_deal_and_one_list_of_actions(game, hands):
    options = {"hands": hands, "reward_scale": 0.5}
    aec, parallel = sevens_env.env(game, **options), sevens_env.parallel_env(game, **options)
    rng, plans = np.random.default_rng(9), {agent: [] for agent in aec.possible_agents}
    observations, _ = parallel.reset(seed=9)
    paid = []
    while parallel.agents:
        actions = {a: choose(each["action_mask"], rng) for a, each in observations.items()}
        for agent, action in actions.items():
            if action != Action.WAIT:
                plans[agent].append((frozen(observations[agent]), action))
        observations, rewards, *_ = parallel.step(actions)
        paid += [rewards] if any(rewards.values()) else []

    aec.reset(seed=9)
    while not is_over(aec):
        observation, action = plans[aec.agent_selection].pop(0)
        assert frozen(aec.last()[0]) == observation
        aec.step(action)
        if any(aec.rewards.values()):
            assert aec.rewards == paid.pop(0)
    assert not paid
    assert frozen({agent: aec.observe(agent) for agent in aec.agents}) == frozen(observations)


def test_in_parallel_private_decisions_are_simultaneous_and_the_rest_take_turns(game):
    env, rng = sevens_env.parallel_env(game, on_illegal="raise"), np.random.default_rng(10)
    observations, _ = env.reset(seed=10)
    private_steps = 0
    while env.agents:
        view, masks = env.view(), {a: each["action_mask"] for a, each in observations.items()}
        owing = [agent for agent in env.agents if not masks[agent][Action.WAIT]]
        if env.rules.reveal_rounds and view.phase != "betting":
            assert owing == env.agents
            private_steps += 1
        else:
            assert owing == [f"player_{view.actor}"]
        observations, *_ = env.step({a: choose(masks[a], rng, NEVER_FOLDS) for a in owing})
    # Seven cards passed, six put in order, and one declaration.
    assert private_steps == {"passing": 7 + 6 + 1, "mini": 1 + 1 + 1}.get(game, 0)
