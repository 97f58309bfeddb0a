"""The AgileRL example. `make agilerl` runs this in a virtual environment that has the library."""

import gymnasium
import numpy as np
import pytest
import torch

from tests.integration import test_examples

pytest.importorskip("agilerl", reason="`make agilerl` runs these tests")

from agilerl.algorithms import PPO
from agilerl.rollouts import collect_rollouts

from examples.agilerl_ppo import rollouts


def test_the_example_trains_on_true_payoffs_and_is_scored_by_the_command(tmp_path):
    test_examples.test_an_example_trains_on_true_payoffs_and_is_scored_by_the_command(
        "agilerl_ppo", tmp_path
    )


@pytest.fixture
def envs():
    options = {"observation": "features", "autoreset_mode": "SameStep", "on_illegal": "raise"}
    envs = gymnasium.make_vec("sevens_agents:sevens/Passing-v0", 1, **options)
    envs.reset(seed=0)
    return envs


@pytest.fixture
def agent(envs):
    """With no discount and λ = 1, every step's return should be its hand's payoff."""
    torch.manual_seed(0)
    spaces = envs.single_observation_space, envs.single_action_space
    return PPO(*spaces, learn_step=200, gamma=1.0, gae_lambda=1.0)


def returns_and_payoffs(agent, is_last):
    """For each step of the hands that ended."""
    buffer, ends = agent.rollout_buffer.buffer[:, 0], np.flatnonzero(is_last)
    assert len(ends) > 3
    payoffs = np.repeat(buffer["rewards"].numpy()[ends], np.diff(ends, prepend=-1))
    return buffer["returns"].numpy()[: len(payoffs)], payoffs


def test_every_step_of_a_hand_is_credited_with_its_payoff(agent, envs):
    infos = next(rollouts(agent, envs, seed=0))
    returns, payoffs = returns_and_payoffs(agent, ["final_obs" in info for info in infos])
    assert returns == pytest.approx(payoffs, abs=1e-3)


def test_the_stock_collector_still_loses_payoffs(agent, envs):
    """When this fails, the example can use `collect_rollouts` in place of its own loop."""
    collect_rollouts(agent, envs)
    returns, payoffs = returns_and_payoffs(agent, agent.rollout_buffer.buffer["dones"])
    assert returns != pytest.approx(payoffs, abs=1e-3)


def test_the_update_sees_the_masks_that_sampling_saw(agent, envs, monkeypatch):
    next(rollouts(agent, envs, seed=0))
    evaluate, log_probs = agent.evaluate_actions, []

    def spy(**batch):
        log_probs.append((result := evaluate(**batch))[0].detach().numpy())
        return result

    monkeypatch.setattr(agent, "evaluate_actions", spy)
    agent.batch_size, agent.update_epochs = agent.learn_step, 1
    sampled = agent.rollout_buffer.buffer["log_probs"][:, 0].numpy()
    agent.learn()
    assert np.sort(*log_probs) == pytest.approx(np.sort(sampled), abs=1e-4)
