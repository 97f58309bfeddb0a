"""Playing episodes with the current policy, and crediting each payoff to its seat."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np
import torch
from torch import Tensor

from sevens_agents import OPEN_SEAT, Decisions, Tables
from sevens_agents.neural import Inputs, Network
from sevens_env import SevensError
from sevens_env.arrays import Flags, Floats, Ints
from sevens_training.learning.matchmaking import Matchmaker, Shard
from sevens_training.ppo.critic import Critic
from sevens_training.ranks.hardware import CPU
from sevens_training.seeds import Stream, generator

NO_DECISION = -1


class RolloutSetup(NamedTuple):
    """What all the shards of one update share."""

    matchmaker: Matchmaker
    network: Network
    critic: Critic
    past: Sequence[Network]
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
    against_others: Flags
    """Which of those were not pure self-play."""
    by_table: tuple[Ints, Floats]
    """The seating, and the mean return of the learner's seats."""


@torch.no_grad()
def collect(setup: RolloutSetup, shard: Shard) -> Rollout:
    """Play one episode at each table. Nothing but the arguments decides the result."""
    rng = generator(setup.seed, Stream.ROLLOUT, shard.number, rank=shard.rank)
    tables, seating = setup.matchmaker.seat_tables(shard, setup.past, rng)
    is_learner, trajectories = seating == OPEN_SEAT, Trajectories(*seating.shape)
    actor, decisions = _Actor(setup, tables, seating.size), tables.deal(seating)
    if not len(decisions):  # The others all folded first, which only a tiny shard can see.
        return collect(setup._replace(seed=setup.seed + 1), shard)
    while len(decisions):
        trajectories.add(decisions.table, decisions.seat, tables.payoffs)
        decisions = tables.step(decisions, actor.act(decisions))
    *stored, values, played, sequences = map(torch.cat, zip(*actor.steps, strict=True))
    values = values.cpu()
    advantages = torch.from_numpy(
        trajectories.advantages(
            values.numpy(), tables.payoffs, setup.matchmaker.reward_unit, setup.gae_lambda
        )
    )
    shares = 1 / torch.from_numpy(is_learner).sum(1)[sequences // is_learner.shape[1]]
    has_others = ~is_learner.all(axis=1, keepdims=True) & is_learner
    return Rollout(
        Batch._make([*stored, advantages, advantages + values, played, sequences, shares]),
        tables.payoffs[is_learner],
        has_others[is_learner],
        (seating, tables.payoffs.mean(axis=1, where=is_learner)),
    )


class _Actor:
    """Plays the learner's seats, and keeps each decision with the critic's value of it."""

    def __init__(self, setup: RolloutSetup, tables: Tables, num_seats: int) -> None:
        self._setup, self._tables, self._compiled = setup, tables, setup.network.compiled_copy()
        self._states = torch.zeros(num_seats, setup.network.state_size, device=setup.device)
        self.steps: list[tuple[Tensor, ...]] = []

    def act(self, decisions: Decisions) -> Ints:
        setup, tables, rows = self._setup, self._tables, np.arange(len(decisions))
        hidden = setup.critic.inputs(decisions).to(setup.device)
        sequences = torch.from_numpy(decisions.table * decisions.seating.shape[1] + decisions.seat)
        seen = decisions.observation, decisions.action_mask
        inputs, meanings = setup.network.inputs_of(*seen, tables.rules)
        inputs = Inputs._make(each.to(setup.device) for each in inputs)
        if self._compiled:
            choices, taken, summaries = self._compiled.sample(inputs, tables.rng)
            summary = torch.from_numpy(summaries)
        else:
            outputs = setup.network.log_probabilities_of(inputs, self._states[sequences])
            log_probabilities, summary = outputs[0].cpu(), outputs[1]
            self._states[sequences] = cast(Tensor, outputs[2])
            if log_probabilities.isnan().any():
                raise SevensError("the network's weights are so large that it overflows")
            choices = tables.sample(decisions, log_probabilities.exp().numpy())
            taken = log_probabilities.numpy()[rows, choices]
        actions, values = meanings[rows, choices], setup.critic(summary, hidden)
        context, cards, hidden = (each.to(setup.dtype) for each in (*inputs[:2], hidden))
        chosen = *map(torch.from_numpy, (choices, taken)), values, torch.from_numpy(actions)
        self.steps.append((context, cards, inputs.legal, hidden, *chosen, sequences))
        return actions


class Trajectories:
    """Links each seat's decisions in order. One's reward is what the seat wins before the next.

    A payoff mostly arrives on another seat's step, perhaps long after this seat has folded.
    """

    def __init__(self, num_tables: int, num_seats: int) -> None:
        self._latest = np.full((num_tables, num_seats), NO_DECISION)
        self._bounds = [0]
        self._earlier: list[Ints] = []
        self._won: list[Floats] = []

    def add(self, tables: Ints, seats: Ints, payoffs: Floats) -> None:
        """Note a decision at each of these tables. `payoffs` is all that has been won so far."""
        self._earlier.append(self._latest[tables, seats])
        self._won.append(payoffs[tables, seats])
        self._bounds.append(self._bounds[-1] + len(tables))
        self._latest[tables, seats] = np.arange(*self._bounds[-2:])

    def advantages(
        self, values: Floats, payoffs: Floats, reward_unit: float, gae_lambda: float
    ) -> Floats:
        """Generalised advantage estimates, undiscounted, in the order of the decisions."""
        # The extra place at the end, NO_DECISION, takes what belongs to no decision.
        won, won_next = np.concatenate(self._won), np.empty(len(values) + 1, np.float32)
        won_next[np.concatenate(self._earlier)], won_next[self._latest] = won, payoffs
        advantages = np.append((won_next[:-1] - won) / reward_unit - values, np.float32(0))
        steps = zip(itertools.pairwise(self._bounds), self._earlier, strict=True)
        for (start, stop), earlier in reversed(list(steps)):
            advantages[earlier] += values[start:stop] + gae_lambda * advantages[start:stop]
        return advantages[:-1]
