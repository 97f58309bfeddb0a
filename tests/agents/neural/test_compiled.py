"""The compiled network against PyTorch."""

import numpy as np
import pytest
import torch

from sevens_agents import load_policy
from sevens_agents.neural import make_network
from sevens_agents.neural.networks import MAX_COMPILED_WIDTH
from sevens_env import BatchEnv, SevensError


def network_and_inputs(game, width, depth):
    batch, rng = BatchEnv(game, 40, seed=0), np.random.default_rng(0)
    player, step, seen = load_policy("caller", game), batch.reset(), []
    for _ in range(20):
        for _ in range(9):
            step = batch.step(player.act(step.observation, step.action_mask, rng))
        seen.append((step.observation.copy(), step.action_mask.copy()))
    torch.manual_seed(0)
    network = make_network("cardwise", batch.rules, width, depth).requires_grad_(False)
    for weights in network.parameters():
        weights += 0.1 * torch.randn_like(weights)
    return network, *network.inputs_of(*map(np.concatenate, zip(*seen, strict=True)), batch.rules)


def sampled(network, inputs):
    return network.compiled_copy().sample(inputs, np.random.default_rng(0))


@pytest.mark.parametrize("game", ["passing", "stud8"])
@pytest.mark.parametrize(("width", "depth"), [(1, 1), (64, 3), (65, 2), (MAX_COMPILED_WIDTH, 2)])
def test_it_computes_what_pytorch_does(game, width, depth):
    network, inputs, _ = network_and_inputs(game, width, depth)
    choices, taken, summaries = sampled(network, inputs)
    log_probabilities, hidden = (each.numpy() for each in network.log_probabilities_of(inputs)[:2])
    rows = np.arange(len(choices))
    assert inputs.legal.numpy()[rows, choices].all()
    np.testing.assert_allclose(taken, log_probabilities[rows, choices], atol=1e-3)
    np.testing.assert_allclose(summaries, hidden, atol=1e-4)


def test_it_draws_each_choice_as_often_as_its_probability():
    network, inputs, _ = network_and_inputs("passing", 16, 1)
    same = np.zeros(40_000, int)
    choices, *_ = sampled(network, inputs._make(each[same] for each in inputs))
    expected = network.log_probabilities_of(inputs)[0][0].exp().numpy()
    assert (expected > 0.02).sum() > 2
    shares = np.bincount(choices, minlength=len(expected)) / len(same)
    np.testing.assert_allclose(shares, expected, atol=0.01)


def test_an_overflow_is_an_error():
    network, inputs, _ = network_and_inputs("stud8", 16, 2)
    for weights in network.parameters():
        weights *= 1e20
    with pytest.raises(SevensError, match="overflows"):
        sampled(network, inputs)


def test_weights_are_packed_again_only_once_they_have_changed():
    network = make_network("seatwise", "spit", 4, 1)
    first = network.compiled_copy()
    assert network.compiled_copy() is first
    network.towers[0].head.bias.data[1] += 1
    second = network.compiled_copy()
    network.sharpen(2)
    assert first is not second is not network.compiled_copy()


def test_another_networks_inputs_are_refused():
    _, inputs, _ = network_and_inputs("stud8", 1, 1)
    with pytest.raises(SevensError, match="not from this network"):
        sampled(make_network("cardwise", "passing", 1, 1), inputs)
