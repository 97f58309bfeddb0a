"""Whatever it is given, a policy of ours raises `SevensError` or plays a legal action."""

import contextlib
from types import SimpleNamespace

import numpy as np
import pytest

from sevens_agents import load_policy
from sevens_agents.neural import TrainedPolicy, make_network
from sevens_agents.registry import BUILT_IN
from sevens_env import GAMES, BatchEnv, SevensError


@pytest.fixture(params=[*BUILT_IN, "plain network"])
def policy(request):
    if request.param == "adaptive":
        player = load_policy("adaptive")

        def act(observation, action_mask, rng):
            player.locate(np.arange(len(observation)), 0)
            return player.act(observation, action_mask, rng)

        return SimpleNamespace(act=act)
    if request.param in BUILT_IN:
        return load_policy(request.param)
    return TrainedPolicy(make_network("plain", GAMES["passing"], 8, 1), GAMES["passing"])


@pytest.fixture(scope="module")
def hand():
    """The observations and masks of one whole hand."""
    batch, rng, rows = BatchEnv("passing", 1, seed=1), np.random.default_rng(1), []
    policy, step = load_policy("caller"), batch.reset()
    while not step.done.any():
        rows.append((step.observation.copy(), step.action_mask.copy()))
        step = batch.step(policy.act(*step[:2], rng))
    return [np.concatenate(part) for part in zip(*rows, strict=True)]


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf, 1e300])
@pytest.mark.slow
def test_a_value_that_is_not_finite_is_refused(policy, hand, value):
    for place in (0, 200, -1):
        observation = hand[0].astype(float)
        observation[3, place] = value
        with pytest.raises(SevensError, match="row 3 of observation holds a NaN or an infinity"):
            policy.act(observation, hand[1], np.random.default_rng(0))


def test_an_empty_mask_is_refused(policy, hand):
    with pytest.raises(SevensError, match=r"row 0 of action_mask allows only \[\]"):
        policy.act(hand[0], 0 * hand[1], np.random.default_rng(0))
    if isinstance(policy, TrainedPolicy):
        with pytest.raises(SevensError, match="no legal action"):
            policy.probabilities(hand[0], 0 * hand[1])


def test_no_mask_or_observation_gets_a_masked_action(policy, hand):
    rng, played = np.random.default_rng(0), 0
    for row in rng.integers(len(hand[0]), size=200):
        observation, mask = hand[0][[row]], hand[1][[row]]
        observation[0, rng.integers(52, 397, size=3)] = rng.choice([3e38, -3e38, 1e12, 0.5], 3)
        mask[0, rng.integers(52, 59, size=2)] ^= 1
        with contextlib.suppress(SevensError):
            [action] = policy.act(observation, mask, rng)
            assert action in mask[0].nonzero()[0]
            played += 1
    assert played > 20
