"""How often a policy takes each action at decisions that it did not play up to."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sevens_agents.policy import Policy, PolicyWithMemory, declared, has_memory
from sevens_env import NUM_ACTIONS, SevensError
from sevens_env.arrays import Floats, Ints, Masks


class Seen(NamedTuple):
    """A batch of decisions, and what was played at them if that is known."""

    observation: Floats
    action_mask: Masks
    taken: Ints | None = None


def ask(
    policy: Policy, past: Sequence[Seen], samples: int, rng: np.random.Generator
) -> NDArray[np.float64]:
    """The chance of each action at the last of these batches, which follow each other.

    A policy that may remember is first shown the others. One that declares no `probabilities` is
    asked `samples` times. It may remember its own choices, so only the samples that made those of
    `taken` count, and a row with none is all zeros.
    """
    exact, size = declared(policy, "probabilities"), len(past[-1].action_mask)
    samples = 1 if exact else samples
    rows, places = np.arange(size).repeat(samples), np.arange(size * samples)
    counts = np.ones((len(rows), 1), np.bool_)
    if isinstance(policy, PolicyWithMemory):
        policy.end_episodes(places.copy())
    for seen in past if has_memory(policy) else past[-1:]:
        observation, mask = seen.observation.take(rows, 0), seen.action_mask.take(rows, 0)
        if isinstance(policy, PolicyWithMemory):
            policy.locate(places.copy(), np.zeros_like(places))
        if exact:
            chances = checked_probabilities(policy, exact(observation, mask.copy()), mask)
            continue
        spread = (places % samples + rng.random(size)[rows]) / samples
        source = _Stratified(rng, spread) if seen is past[-1] else rng
        actions = checked_actions(policy, policy.act(observation, mask.copy(), source), mask)
        if seen.taken is not None:
            counts[:, 0] &= actions == seen.taken[rows]
    if exact:
        return chances
    totals = np.bincount(rows * NUM_ACTIONS + actions, counts[:, 0], size * NUM_ACTIONS)
    totals = totals.reshape(size, NUM_ACTIONS)
    return np.asarray(totals / totals.sum(axis=1, keepdims=True).clip(min=1))


class _Stratified(np.random.Generator):
    """Its first `random` numbers are given, so that a decision's samples cover 0 to 1 evenly."""

    def __init__(self, rng: np.random.Generator, first: NDArray[np.float64]) -> None:
        super().__init__(rng.bit_generator)
        self._first = [first]

    def random(self, size: Any = None, dtype: Any = np.float64, out: Any = None) -> Any:
        shape = () if size is None else tuple(np.atleast_1d(size))
        if (
            not self._first
            or out is not None
            or shape not in [(len(self._first[0]), *end) for end in ((), (1,))]
        ):
            return super().random(size, dtype, out)
        return self._first.pop().astype(dtype).clip(max=1 - np.finfo(dtype).epsneg).reshape(shape)


def checked_probabilities(policy: Policy, given: Any, mask: Masks) -> NDArray[np.float64]:
    chances = np.asarray(given, np.float64)
    is_legal = chances.shape == mask.shape and (chances >= 0).all() and not chances[mask == 0].any()
    if not is_legal or not np.allclose(chances.sum(axis=1), 1, atol=1e-3):
        name = type(policy).__name__
        raise SevensError(f"{name}.probabilities must sum to 1 over the legal actions for each row")
    return np.asarray(chances / chances.sum(axis=1, keepdims=True))


def checked_actions(policy: Policy, given: Any, mask: Masks) -> Ints:
    actions = np.asarray(given)
    fits = actions.shape == (len(mask),) and actions.dtype.kind in "iu"
    fits = fits and bool(actions.min() >= 0 and actions.max() < NUM_ACTIONS)
    if not fits or not mask[np.arange(len(mask)), actions].all():
        raise SevensError(f"{type(policy).__name__}.act must return a legal action for each row")
    return actions.astype(np.int64)
