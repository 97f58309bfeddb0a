"""The state of a training run, and the step from one update to the next, for either method."""

import abc
import contextlib
import copy
import functools
import statistics
import time
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar, cast

import numpy as np
import torch
from numba.core.event import install_timer
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel

from sevens_agents.neural import Network, TrainedPolicy
from sevens_agents.neural.tensor_file import MAX_BYTES
from sevens_env import SevensError
from sevens_env.arrays import Floats
from sevens_env.runtime.memory import require_memory
from sevens_training.learning.config import TrainConfig
from sevens_training.learning.matchmaking import Matchmaker, Shard
from sevens_training.learning.metrics import Figures
from sevens_training.ranks.hardware import CPU
from sevens_training.ranks.process_group import ALONE, ProcessGroup
from sevens_training.seeds import Stream, generator
from sevens_training.workers import JobPool, RayPool

Module = TypeVar("Module", bound=nn.Module)

PAST_NETWORKS = 16
"""How many earlier networks are kept as opponents, at even steps through the run."""
_BYTES_PER_DECISION = 4000
_BYTES_PER_ACTIVATION = 8


def update_bytes(config: TrainConfig, decisions_per_episode: int) -> int:
    """About the memory that an update takes in each process."""
    decisions = config.tables_of(rank=0) * decisions_per_episode
    activations = min(config.minibatch_per_process, decisions) * config.width * config.depth
    return decisions * _BYTES_PER_DECISION + activations * _BYTES_PER_ACTIVATION


class Learner(abc.ABC):
    """Its networks, optimiser and three counters are all that a run needs in order to go on.

    Each process of a group has a learner, and all of them hold the same state.
    """

    def __init__(
        self,
        config: TrainConfig,
        matchmaker: Matchmaker,
        device: torch.device = CPU,
        group: ProcessGroup = ALONE,
    ) -> None:
        self.config, self.matchmaker, self.device, self.group = config, matchmaker, device, group
        require_memory(
            update_bytes(config, matchmaker.decisions_per_episode),
            f"an update of tables={config.tables:,} and minibatch={config.minibatch:,}",
        )
        with torch.random.fork_rng(devices=[]):
            # Not `torch.manual_seed`, which would also reseed the caller's GPU generators.
            seed = int(generator(config.seed, Stream.WEIGHTS).integers(2**63))
            torch.default_generator.manual_seed(seed)
            self.network = matchmaker.new_network().to(device)
            self.critic = self._new_critic().to(device)
        self._require_saveable()
        step = functools.partial(_running_mean, config.average_span)
        self._averaging = AveragedModel(self.network, avg_fn=step)
        self.average = cast(Network, self._averaging.module)
        self.past: list[Network] = []
        self.updates = self.steps = 0
        self.seconds = 0.0
        self._has_played = False

    @functools.cached_property
    def optimizer(self) -> torch.optim.Optimizer:
        """Made on first use, since the first optimiser makes PyTorch import for seconds."""
        everything = (*self.network.parameters(), *self.critic.parameters())
        return self._new_optimizer([weights for weights in everything if weights.requires_grad])

    def _new_critic(self) -> nn.Module:
        """What the method trains beside the network."""
        return nn.Module()

    @abc.abstractmethod
    def _new_optimizer(self, parameters: list[nn.Parameter]) -> torch.optim.Optimizer: ...

    @abc.abstractmethod
    def _play(self, workers: JobPool) -> list[Any]:
        """A rollout of each of `_shards`."""

    @abc.abstractmethod
    def _learn(self, rollouts: list[Any], rng: np.random.Generator) -> tuple[int, Figures]:
        """Returns how many decisions it learned from, and figures to log."""

    def _require_saveable(self) -> None:
        network, critic = (
            sum(weights.nbytes for weights in module.state_dict().values())
            for module in (self.network, self.critic)
        )
        # Adam keeps two moments of each weight.
        size = 3 * (network + critic) + network * (1 + PAST_NETWORKS * bool(self.config.past_share))
        if size > MAX_BYTES:
            raise SevensError(
                f"width {self.config.width} and depth {self.config.depth} need a checkpoint of "
                f"{size:,} bytes, and the limit is {MAX_BYTES:,}"
            )

    def start_from(self, network: Network) -> None:
        for own in (self.network, self.average):
            own.load_state_dict(network.state_dict())

    @property
    def progress(self) -> float:
        """From 0 to 1."""
        return self.progress_under(self.config)

    @property
    def learning_rate(self) -> float:
        fall = 1 - self.config.final_learning_rate / self.config.learning_rate
        return self.config.grown_learning_rate * (1 - fall * self.progress)

    def progress_under(self, config: TrainConfig) -> float:
        minutes = config.minutes
        return min(self.seconds / (60 * minutes) if minutes else self.steps / config.steps, 1)

    def update(self, workers: JobPool) -> Figures:
        """Play a batch of episodes and learn from it. Returns figures to log."""
        config, slot = self.config, int(self.progress * PAST_NETWORKS)
        trained = self.optimizer.param_groups[0]["params"]
        if config.past_share and len(self.past) <= slot:
            self.past.append(frozen_copy(self.average))
        if config.minutes and isinstance(workers, RayPool) and not self._has_played:
            self._play(workers)  # Workers compile out of our sight, so this is off the clock.
        self._has_played = True

        times: Figures = {}
        compiling: list[float] = []
        with _timed(times, "time/rollout_seconds", compiling):
            rollouts = self._play(workers)
        with _timed(times, "time/learning_seconds", compiling):
            rng = generator(config.seed, Stream.MINIBATCHES, self.updates, rank=self.group.rank)
            decisions, figures = self._learn(rollouts, rng)
            self.group.copy_from_leader(trained)  # Unlike processors round each step differently.
            if not all(weights.isfinite().all() for weights in trained):
                raise SevensError(
                    f"training diverged: update {self.updates + 1:,} put a NaN or an infinity in "
                    f"the weights of the network {config.network}, and was not saved. Try a "
                    "smaller learning_rate" + ", entropy or magnet" * (config.method == "ppo")
                )
            self._update_average()

        own = decisions, sum(times.values()), figures | times
        steps, seconds, everyones = zip(*self.group.gather(own), strict=True)
        self.updates += 1
        self.steps += sum(steps)
        # All agree on a timed run's progress. The least has no wait for another's compiling in it.
        self.seconds += min(seconds)
        if slot < int(self.progress * PAST_NETWORKS) < len(self.past):  # The run was made longer.
            self.past = [*self.past, frozen_copy(self.average)][-PAST_NETWORKS:]
        counters = {"update": self.updates, "steps": self.steps, "time/seconds": self.seconds}
        return counters | _means(everyones)

    def _shards(self) -> list[Shard]:
        config, rank = self.config, self.group.rank
        bounds = np.linspace(0, config.tables_of(rank), config.shards + 1, dtype=int)
        sizes = enumerate(np.diff(bounds).tolist(), start=self.updates * config.shards)
        return [Shard(number, size, rank) for number, size in sizes]

    def policy(self) -> TrainedPolicy:
        """A copy of the averaged network, on the CPU: the policy that a run saves."""
        return TrainedPolicy(self._saved_network(), self.config.table_rules()[-1])

    def _saved_network(self) -> Network:
        return frozen_copy(self.average)

    def follow_leader(self) -> None:
        """Give every process the leader's state."""
        tensors = {name: tensor.cpu() for name, tensor in self.tensors().items()}
        own = tensors, self.updates, self.steps, self.seconds
        tensors, self.updates, self.steps, self.seconds = self.group.broadcast(own)
        if self.group.rank:
            self.load_tensors(tensors)

    def _update_average(self) -> None:
        self._averaging.n_averaged.fill_(self.updates)  # A checkpoint has only this counter.
        self._averaging.update_parameters(self.network)

    def tensors(self) -> dict[str, Tensor]:
        """Every tensor of the state, by name."""
        optimizer_state = self.optimizer.state_dict()["state"]
        return self._modules().state_dict() | {
            f"optimizer.{index}.{name}": tensor
            for index, moments in optimizer_state.items()
            for name, tensor in moments.items()
        }

    def load_tensors(self, tensors: dict[str, Tensor]) -> None:
        weights, optimizer_state = {}, self.optimizer.state_dict()
        for name, tensor in tensors.items():
            match name.split("."):
                case ["optimizer", index, moment]:
                    optimizer_state["state"].setdefault(int(index), {})[moment] = tensor
                case _:
                    weights[name] = tensor
        num_past = len({name.split(".")[1] for name in weights if name.startswith("past.")})
        self.past = [frozen_copy(self.network) for _ in range(num_past)]
        self._modules().load_state_dict(weights)
        self.optimizer.load_state_dict(optimizer_state)

    def _modules(self) -> nn.ModuleDict:
        networks = {"network": self.network, "critic": self.critic, "average": self.average}
        return nn.ModuleDict(networks | {"past": nn.ModuleList(self.past)})


def _running_mean(span: float, mean: Tensor, now: Tensor, updates: Tensor | int) -> Tensor:
    """An average that looks back over about `span` of the run so far."""
    return mean.lerp(now, 1 / (1 + span * int(updates)))


@contextlib.contextmanager
def _timed(figures: Figures, name: str, compiling: list[float]) -> Iterator[None]:
    """Notes the block's seconds in `figures`, less those of compiling, which go in `compiling`."""
    started = time.perf_counter() - sum(compiling)
    with install_timer("numba:compiler_lock", compiling.append):
        yield
    figures[name] = time.perf_counter() - sum(compiling) - started


def play_figures(per_episode: Sequence[float], against_others: Floats) -> Figures:
    """How the learner played, from its mean count of each `Action` from `FOLD` on."""
    fold, call, raise_, low, high, both, *_ = per_episode
    counts = {"folds": fold, "calls": call, "raises": raise_, "piggies": both}
    counts["declarations"] = low + high + both
    figures = {f"play/{name}_per_episode": count for name, count in counts.items()}
    if len(against_others):
        figures["play/tokens_against_others"] = float(against_others.mean())
    return figures


def _means(everyones: Sequence[Figures]) -> Figures:
    """Each figure's mean over the processes that have it."""
    names = dict.fromkeys(name for figures in everyones for name in figures)
    return {
        name: statistics.fmean(figures[name] for figures in everyones if name in figures)
        for name in names
    }


def frozen_copy(module: Module, device: torch.device = CPU) -> Module:
    """A copy that takes no gradients.

    It stays in float32: a rollout's batches are of every size, and in bfloat16 PyTorch generates
    code anew for each.
    """
    module.zero_grad()
    return copy.deepcopy(module).requires_grad_(False).to(device)
