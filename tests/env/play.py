"""Playing the environments as a user's script would."""

import numpy as np

from sevens_env import NUM_ACTIONS, Action


def weights(fold=0.15, raise_=0.3):
    """How much each action is liked. Few folds let hands reach their later phases."""
    liking = np.ones(NUM_ACTIONS)
    liking[[Action.FOLD, Action.RAISE]] = fold, raise_
    return liking


STEADY = weights()
NEVER_FOLDS = weights(fold=1e-9)
OFTEN_FOLDS = weights(fold=3, raise_=3)


def choose(mask, rng, liking=STEADY):
    """A random legal action for a mask, or for each row of masks."""
    totals = (mask * liking).cumsum(axis=-1)
    return (totals > rng.random((*mask.shape[:-1], 1)) * totals[..., -1:]).argmax(axis=-1)


def seats_for(game, num_players):
    """The options for a table of this size. The deck of `mini` serves only two."""
    return {"num_players": num_players} | (
        {"deck": "full"} if game == "mini" and num_players > 2 else {}
    )


def is_over(env):
    return env.terminations[env.agent_selection]


def next_action(env, rng, liking=STEADY):
    return int(choose(env.last()[0]["action_mask"], rng, liking))


def moments(env, seed, liking=STEADY, options=None):
    """Play an AEC episode, pausing before each decision and at the end."""
    rng = np.random.default_rng(seed)
    env.reset(seed=seed, options=options)
    while not is_over(env):
        yield
        env.step(next_action(env, rng, liking))
    yield


def frozen(value):
    """A copy that `==` compares exactly, arrays included."""
    if isinstance(value, np.ndarray) and value.dtype.names:  # The padding is arbitrary.
        return [frozen(value[name]) for name in value.dtype.names]
    if isinstance(value, np.ndarray):
        return value.dtype.str, value.shape, value.tobytes()
    if isinstance(value, dict):
        return {key: frozen(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [frozen(each) for each in value]
    return value


def play_on(env, seed):
    """All that `last` returns while an AEC episode is played out."""
    rng, seen = np.random.default_rng(seed), []
    for agent in env.agent_iter():
        seen.append((agent, frozen(env.last())))
        env.step(None if is_over(env) else next_action(env, rng))
    return seen


def play_on_parallel(env, observations, seed):
    rng, seen = np.random.default_rng(seed), []
    while env.agents:
        step = env.step({a: choose(observations[a]["action_mask"], rng) for a in env.agents})
        observations = step[0]
        seen.append(frozen(step))
    return seen


def play_on_batch(batch, step, seed, num_steps=200):
    rng, seen = np.random.default_rng(seed), []
    for _ in range(num_steps):
        step = batch.step(choose(step.action_mask, rng))
        seen.append(frozen(step))
    return seen
