"""Playing episodes with the current policy, and crediting each payoff to its seat."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from sevens_agents.neural.memory import SeatStates
from sevens_agents.neural.networks import Inputs, PolicyNetwork, sample
from sevens_agents.neural.sparse_network import SparseNetwork
from sevens_agents.play.loop import OPEN_SEAT, GameLoop
from sevens_env import Action
from sevens_env.arrays import Floats, Ints, Masks
from sevens_env.runtime.table_batch import TableBatch
from sevens_training.learning.matchmaking import Arena, Shard
from sevens_training.ppo.critic import Critic
from sevens_training.ranks.hardware import CPU
from sevens_training.seeds import Stream, generator

NO_DECISION = -1


class RolloutSetup(NamedTuple):
    """What all the shards of one update share."""

    arena: Arena
    network: PolicyNetwork
    critic: Critic
    past: Sequence[PolicyNetwork]
    seed: int
    gae_lambda: float
    dtype: torch.dtype
    """The number format in which the learner wants its inputs."""
    device: torch.device = CPU
    """Where the network and the critic are, and where the batch's inputs stay."""


class Batch(NamedTuple):
    """A row for each of the learner's decisions."""

    context: Tensor
    cards: Tensor
    legal: Tensor
    hidden: Tensor
    choices: Tensor
    log_probabilities: Tensor
    advantages: Tensor
    returns: Tensor
    actions: Tensor
    sequences: Tensor
    """The same number for all of one seat's decisions in an episode, which are in order."""
    table_shares: Tensor
    """1 over the number of seats that the learner has at the decision's table."""

    @property
    def inputs(self) -> Inputs:
        return Inputs(self.context, self.cards, self.legal)

    @classmethod
    def join(cls, batches: Sequence["Batch"]) -> "Batch":
        if len(batches) == 1:
            return batches[0]
        apart = (
            batch._replace(sequences=batch.sequences * len(batches) + place)
            for place, batch in enumerate(batches)
        )
        return cls(*map(torch.cat, zip(*apart, strict=True)))


class Rollout(NamedTuple):
    batch: Batch
    payoffs: Floats
    """The return of each seat that the learner played, in each episode."""
    against_others: NDArray[np.bool_]
    """Which of those were not pure self-play."""


@torch.no_grad()
def collect(setup: RolloutSetup, shard: Shard) -> Rollout:
    """Play one episode at each table. Nothing but the arguments decides the result."""
    rng = generator(setup.seed, Stream.ROLLOUT, shard.number, rank=shard.rank)
    tables, opponents, seating = setup.arena.seat_tables(shard, setup.past, rng)
    is_learner = seating == OPEN_SEAT
    trajectories = Trajectories(*seating.shape)
    learner = _RecordingPolicy(setup, tables, trajectories)
    seating = np.where(is_learner, len(opponents), seating)
    for turn in GameLoop(tables, [*opponents, learner], seating, every_turn=False).turns(rng):
        trajectories.add_rewards(turn.tables, turn.step.rewards)

    if not learner.decisions:  # The others all folded first, which only a tiny shard can see.
        return collect(setup._replace(seed=setup.seed + 1), shard)
    *stored, values, played, sequences = map(torch.cat, zip(*learner.decisions, strict=True))
    values = values.cpu()
    advantages = torch.from_numpy(
        trajectories.advantages(values.numpy(), setup.arena.reward_unit, setup.gae_lambda)
    )
    shares = 1 / torch.from_numpy(is_learner).sum(1)[sequences // is_learner.shape[1]]
    has_others = ~is_learner.all(axis=1, keepdims=True) & is_learner
    return Rollout(
        Batch._make([*stored, advantages, advantages + values, played, sequences, shares]),
        trajectories.payoffs[is_learner],
        has_others[is_learner],
    )


class _RecordingPolicy:
    """The learner's seats. It keeps each decision, with the critic's value of it."""

    def __init__(
        self, setup: RolloutSetup, tables: TableBatch, trajectories: "Trajectories"
    ) -> None:
        self._setup, self._tables, self._trajectories = setup, tables, trajectories
        self.decisions: list[tuple[Tensor, ...]] = []
        size = setup.network.state_size
        self._states = SeatStates(size, setup.device) if size else None
        parameters = setup.network.sparse_parameters()
        is_cardwise = setup.network.architecture == "cardwise"
        self._sparse = SparseNetwork(parameters) if parameters and is_cardwise else None

    def locate(self, tables: Ints, seats: Ints) -> None:
        self._hidden = self._setup.critic.inputs(self._tables, tables, seats).to(self._setup.device)
        self._trajectories.add_decisions(tables, seats)
        self._sequences = torch.from_numpy(tables * self._trajectories.payoffs.shape[1] + seats)
        if self._states:
            self._states.locate(tables, seats)

    def act(self, observation: Floats, action_mask: Masks, rng: np.random.Generator) -> Ints:
        network, dtype = self._setup.network, self._setup.dtype
        inputs, meanings = network.encode(observation, action_mask, self._tables.rules)
        inputs = Inputs._make(each.to(self._setup.device) for each in inputs)
        choices, taken, summary = self._sample(inputs, meanings, rng)
        actions = meanings[np.arange(len(choices)), choices]
        values = self._setup.critic(summary, self._hidden)
        chosen = *map(torch.from_numpy, (choices, taken)), values, torch.from_numpy(actions)
        self.decisions.append((*inputs.to(dtype), self._hidden.to(dtype), *chosen, self._sequences))
        return actions

    def _sample(
        self, inputs: Inputs, meanings: Ints, rng: np.random.Generator
    ) -> tuple[Ints, Floats, Tensor]:
        """For each row: a choice, its log-probability, and the summary for the critic."""
        if self._sparse:
            context, cards = inputs.context.numpy(), inputs.cards.numpy()
            choices, taken, summaries = self._sparse.sample(context, cards, meanings, rng)
            return choices, taken, torch.from_numpy(summaries)
        network = self._setup.network
        log_probabilities, summary = (
            self._states.step(network, inputs) if self._states else network(inputs)
        )
        log_probabilities = log_probabilities.cpu()
        choices = sample(log_probabilities, rng)
        return choices, log_probabilities.numpy()[np.arange(len(choices)), choices], summary

    def end_episodes(self, tables: Ints) -> None:
        """Each table plays one episode, so there is nothing to forget."""


class Trajectories:
    """Links each seat's decisions in order, and gives every reward to the seat's latest one.

    A payoff mostly arrives on another seat's step, perhaps long after this seat has folded.
    """

    def __init__(self, num_tables: int, num_seats: int) -> None:
        self.payoffs = np.zeros((num_tables, num_seats), np.float32)
        self._latest = np.full((num_tables, num_seats), NO_DECISION)
        self._bounds = [0]
        self._earlier: list[Ints] = []
        self._credits: list[tuple[Ints, Floats]] = []

    def add_decisions(self, tables: Ints, seats: Ints) -> None:
        self._earlier.append(self._latest[tables, seats])
        self._bounds.append(self._bounds[-1] + len(tables))
        self._latest[tables, seats] = np.arange(*self._bounds[-2:])

    def add_rewards(self, tables: Ints, rewards: Floats) -> None:
        paid = np.flatnonzero(rewards.any(axis=1))
        self.payoffs[tables[paid]] += rewards[paid]
        self._credits.append((self._latest[tables[paid]], rewards[paid]))

    def advantages(self, values: Floats, reward_unit: float, gae_lambda: float) -> Floats:
        """Generalised advantage estimates, undiscounted, in the order of the decisions."""
        # The extra place at the end, NO_DECISION, takes what belongs to no decision.
        advantages = np.append(-values, np.float32(0))
        for decisions, rewards in self._credits:
            advantages[decisions] += rewards / reward_unit
        steps = zip(itertools.pairwise(self._bounds), self._earlier, strict=True)
        for (start, stop), earlier in reversed(list(steps)):
            advantages[earlier] += values[start:stop] + gae_lambda * advantages[start:stop]
        return advantages[:-1]


def play_statistics(rollouts: Sequence[Rollout], batch: Batch) -> dict[str, float]:
    """How the learner played: a collapse to folding shows here first."""
    payoffs = np.concatenate([rollout.payoffs for rollout in rollouts])
    against_others = np.concatenate([rollout.against_others for rollout in rollouts])
    counts = batch.actions.bincount(minlength=Action.WAIT).tolist()
    statistics = {
        f"play/{name}_per_episode": sum(counts[first : last + 1]) / len(payoffs)
        for name, first, last in (
            ("folds", Action.FOLD, Action.FOLD),
            ("calls", Action.CALL, Action.CALL),
            ("raises", Action.RAISE, Action.RAISE),
            ("declarations", Action.LOW, Action.BOTH),
            ("piggies", Action.BOTH, Action.BOTH),
        )
    }
    if against_others.any():
        statistics["play/tokens_against_others"] = float(payoffs[against_others].mean())
    return statistics
