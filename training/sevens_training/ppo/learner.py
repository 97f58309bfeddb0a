"""The learner of masked PPO."""

import numpy as np
import torch
from torch import nn

from sevens_training.learning.learner import Learner, frozen_copy
from sevens_training.learning.metrics import Figures
from sevens_training.ppo.critic import Critic
from sevens_training.ppo.rollout import Batch, Rollout, RolloutSetup, collect, play_statistics
from sevens_training.ppo.update import number_format, ppo_update
from sevens_training.ranks.hardware import CPU, FUSED_ADAM
from sevens_training.workers import JobPool, RayPool

_MOST_THREADS = 256
"""The most that `Tables` takes."""


class PPOLearner(Learner):
    critic: Critic

    def _new_critic(self) -> Critic:
        hidden_size = self.matchmaker.hidden_size if self.config.hidden_critic else 0
        return Critic(self.network.summary_size, hidden_size)

    def _new_optimizer(self, parameters: list[nn.Parameter]) -> torch.optim.Optimizer:
        return torch.optim.Adam(parameters, betas=(0.9, 0.99), fused=FUSED_ADAM)

    def _play(self, workers: JobPool) -> list[Rollout]:
        """On a GPU the network plays there, and threads step the tables."""
        device = CPU if isinstance(workers, RayPool) else self.device
        threads = 1 if device == CPU else min(torch.get_num_threads(), _MOST_THREADS)
        setup = RolloutSetup(
            self.matchmaker,
            frozen_copy(self.network, device),
            frozen_copy(self.critic, device),
            self.past,
            self.config.seed,
            self.config.gae_lambda,
            number_format(self.network, self.device),
            device,
        )
        shards = (shard._replace(threads=threads) for shard in self._shards())
        return list(workers.map(collect, setup, shards))

    def _learn(self, rollouts: list[Rollout], rng: np.random.Generator) -> tuple[int, Figures]:
        batch = Batch.join([rollout.batch for rollout in rollouts])
        figures = play_statistics(rollouts, batch) | ppo_update(
            self.network,
            self.critic,
            self.average,
            self.optimizer,
            batch,
            self.config,
            self.progress,
            rng,
            self.group,
        )
        return len(batch.choices), figures | {"time/batch_bytes": sum(c.nbytes for c in batch)}
