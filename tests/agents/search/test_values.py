from types import SimpleNamespace

import numpy as np
import pytest

import sevens_env
from sevens_agents import Tables, load_policy
from sevens_agents.search import action_values
from sevens_env import Action, BatchEnv, SevensError, game_rules, sample_worlds
from tests.env.play import is_over


class Passive:
    """Checks or calls, declares high, and picks its lowest card."""

    def act(self, observation, action_mask, rng):
        return (action_mask * (1 + np.isin(np.arange(59), [Action.CALL, Action.HIGH]))).argmax(1)


@pytest.mark.parametrize("game", sevens_env.GAMES)
def test_a_value_is_what_the_choice_wins_when_it_is_played_by_hand(game):
    env, policy = sevens_env.env(game), Passive()
    env.reset(seed=1)
    for turn in range(200):
        if is_over(env):
            break
        if turn % 23 == 0 or env.view().phase == "declaring":
            worlds = sample_worlds(env, env.agent_selection, 2, seed=turn)
            saved, seat = worlds.save(), env.view().actor
            values = action_values(worlds, policy, policy)
            assert worlds.save() == saved
            legal = np.flatnonzero(env.last()[0]["action_mask"])
            assert {action for choice in values.choices for action in choice} == set(legal)

            copies = worlds.branch(np.arange(2).repeat(len(values.choices)))
            step, won = copies.observe(), np.full(copies.num_tables, np.nan)
            forced = list(np.array(values.choices * 2).T)
            while np.isnan(won).any():
                actions = forced.pop(0) if forced else policy.act(None, step.action_mask, None)
                step = copies.step(actions)
                won = np.where(step.done & np.isnan(won), step.rewards[:, seat], won)
            assert values.tokens.ravel().tolist() == won.tolist()
        env.step(policy.act(None, env.last()[0]["action_mask"][None], None)[0])


def test_a_pass_is_valued_as_whole_sets_and_four_wilds_are_kept():
    env = sevens_env.env("passing")
    env.reset(seed=1, options={"cards": ["7c 8d 9h 9s Kc Qd Jh"], "dealer": 3})
    values = action_values(sample_worlds(env, 0, 64, seed=1), "reader", seed=1)
    assert values.tokens.shape == (64, 35)
    best = values.choices[values.mean.argmax()]
    assert sorted(map(sevens_env.card_name, best)) == ["Jh", "Kc", "Qd"]


@pytest.mark.parametrize("compiled", [True, False])
def test_copies_with_one_stream_get_the_same_random_numbers_and_keep_their_odds(compiled):
    rules, n = game_rules("passing"), 600
    streams = np.arange(2 * n, dtype=np.uint64) % np.uint64(n)
    policy = load_policy("random")
    tables = Tables(rules, [policy if compiled else SimpleNamespace(act=policy.act)], 0)
    tables.deal(np.zeros((2 * n, 7), int), seeds=np.ones(2 * n, np.uint64), streams=streams)
    records = tables.states.records
    sent, log = records["seats"]["sent"], records["log"]
    assert (log[:n] == log[n:]).all()
    assert len(np.unique(log, axis=0)) > 0.9 * n
    assert len(np.unique(sent[:, 0, :3], axis=0)) == 35  # No pick is tied to the one before.


def test_tables_at_different_decisions_are_refused():
    batch = BatchEnv("stud", 4, seed=1)
    batch.reset()
    with pytest.raises(SevensError, match="same decision"):
        action_values(batch, "caller")
    with pytest.raises(SevensError, match="must be a BatchEnv"):
        action_values(sevens_env.env(), "caller")
