"""Which of a batch's decisions each gradient step learns from."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sevens_env.arrays import Ints


class Minibatch(NamedTuple):
    rows: Ints
    sizes: list[int]
    """The rows of each step through time, as `log_probabilities_of` takes them."""


def minibatches(
    num_rows: int, num_steps: int, size: int, rng: np.random.Generator
) -> Iterator[Minibatch]:
    """Shuffled rows. The last wrap round, since code is generated anew for each size."""
    for rows in np.resize(rng.permutation(num_rows), (num_steps, min(size, num_rows))):
        yield Minibatch(rows, [len(rows)])


def sequence_minibatches(
    sequences: Ints, num_steps: int, rng: np.random.Generator
) -> Iterator[Minibatch]:
    """Shuffled whole sequences, for backpropagation through time. `sequences` names each row's."""
    order = np.argsort(sequences, kind="stable")
    _, starts, lengths = np.unique(sequences[order], return_index=True, return_counts=True)
    shuffled = np.resize(rng.permutation(len(starts)), max(len(starts), num_steps))
    for chosen in np.array_split(shuffled, num_steps):
        longest_first = chosen[np.argsort(-lengths[chosen], kind="stable")]
        times = np.arange(lengths[longest_first[0]])[:, None]
        is_running = times < lengths[longest_first]
        rows = order[(starts[longest_first] + times)[is_running]]
        yield Minibatch(rows, is_running.sum(axis=1).tolist())
