"""Playing episodes with the current policy, and crediting each payoff to its seat."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from sevens_agents.game_loop import OPEN_SEAT
from sevens_agents.neural.networks import Inputs, PlainNetwork, sample
from sevens_env import Action
from sevens_env.runtime.illegal_actions import IllegalActionRule
from sevens_env.runtime.kernels import Floats, Ints
from sevens_training.seeds import Stream, generator
from sevens_training.training.critic import Critic
from sevens_training.training.matchmaking import Arena

NO_DECISION = -1


class Players(NamedTuple):
    """What all the shards of one update share."""

    arena: Arena
    network: PlainNetwork
    critic: Critic
    past: Sequence[PlainNetwork]
    seed: int
    gae_lambda: float
    dtype: torch.dtype
    """The number format in which the learner wants its inputs."""


class Shard(NamedTuple):
    turn: int
    """Counts the shards of the whole run."""
    num_tables: int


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

    @property
    def inputs(self) -> Inputs:
        return Inputs(self.context, self.cards, self.legal)

    @classmethod
    def join(cls, batches: Sequence["Batch"]) -> "Batch":
        return batches[0] if len(batches) == 1 else cls(*map(torch.cat, zip(*batches, strict=True)))


class Rollout(NamedTuple):
    batch: Batch
    payoffs: Floats
    """Of each episode of each learner's seat."""
    against_others: NDArray[np.bool_]
    """Which of those were not pure self-play."""


@torch.no_grad()
def collect(players: Players, shard: Shard) -> Rollout:
    """Play one episode at each table. Nothing but the arguments decides the result."""
    arena, network, critic = players.arena, players.network, players.critic
    rng = generator(players.seed, Stream.ROLLOUT, shard.turn)
    tables, step, lineup = arena.sit(shard.turn, shard.num_tables, players.past, rng)
    refuse = IllegalActionRule("raise")
    is_learner = lineup.seating == OPEN_SEAT
    ledger = Ledger(*is_learner.shape)
    decisions: list[tuple[Tensor, ...]] = []

    which = tables.everywhere
    while not step.done.all():
        actions, playing = lineup.act(which, step, rng), ~step.done
        rows = np.flatnonzero(is_learner[which, step.seat] & playing)
        if len(rows):
            own_tables, own_seats = which[rows], step.seat[rows]
            inputs, meanings = network.encode(
                step.observation.take(rows, 0), step.action_mask.take(rows, 0), tables.rules
            )
            log_probabilities, summary = network(inputs)
            hidden = critic.inputs(tables, own_tables, own_seats)
            choices, each = sample(log_probabilities, rng), np.arange(len(rows))
            actions[rows] = meanings[each, choices]
            taken = torch.from_numpy(log_probabilities.numpy()[each, choices])
            values = critic(summary, hidden)
            chosen = torch.from_numpy(choices), taken, values, torch.from_numpy(actions[rows])
            decisions.append((*inputs.to(players.dtype), hidden.to(players.dtype), *chosen))
            ledger.note_decisions(own_tables, own_seats)
        which = which[playing]
        step = tables.step(which, tables.checked(which, actions[playing], refuse, "an opponent")[0])
        ledger.note_rewards(which, step.rewards)
        lineup.seating[which[step.done]] = OPEN_SEAT
        lineup.end_episodes(which[step.done])

    if not decisions:  # The others all folded first, which only a tiny shard can see.
        return collect(players._replace(seed=players.seed + 1), shard)
    *stored, values, played = map(torch.cat, zip(*decisions, strict=True))
    advantages = torch.from_numpy(
        ledger.advantages(values.numpy(), arena.reward_unit, players.gae_lambda)
    )
    has_others = ~is_learner.all(axis=1, keepdims=True) & is_learner
    return Rollout(
        Batch._make([*stored, advantages, advantages + values, played]),
        ledger.payoffs[is_learner],
        has_others[is_learner],
    )


class Ledger:
    """Links each seat's decisions in order, and gives every reward to the seat's latest one.

    A payoff mostly arrives on another seat's step, perhaps long after this seat has folded.
    """

    def __init__(self, num_tables: int, num_seats: int) -> None:
        self.payoffs = np.zeros((num_tables, num_seats), np.float32)
        self._latest = np.full((num_tables, num_seats), NO_DECISION)
        self._bounds = [0]
        self._earlier: list[Ints] = []
        self._credits: list[tuple[Ints, Floats]] = []

    def note_decisions(self, tables: Ints, seats: Ints) -> None:
        self._earlier.append(self._latest[tables, seats])
        self._bounds.append(self._bounds[-1] + len(tables))
        self._latest[tables, seats] = np.arange(*self._bounds[-2:])

    def note_rewards(self, tables: Ints, rewards: Floats) -> None:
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
