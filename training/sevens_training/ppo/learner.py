"""The learner of masked PPO, and its update."""

import numpy as np
import torch
from torch import Tensor, nn

from sevens_agents.neural import SeatwiseNetwork
from sevens_env import Action
from sevens_training.learning.learner import Learner, frozen_copy, play_figures
from sevens_training.learning.matchmaking import opponent_figures
from sevens_training.learning.metrics import Figures
from sevens_training.ppo.critic import Critic
from sevens_training.ppo.minibatches import minibatches, sequence_minibatches
from sevens_training.ppo.rollout import Batch, Rollout, RolloutSetup, collect
from sevens_training.ranks.hardware import CPU, FUSED_ADAM, fastest_dtype
from sevens_training.workers import JobPool, RayPool

_VALUE_WEIGHT = 0.5
_MAX_GRADIENT_NORM = 1.0
_MOST_THREADS = 256
"""The most that `Tables` takes."""


class PPOLearner(Learner):
    critic: Critic

    @property
    def dtype(self) -> torch.dtype:
        return fastest_dtype(self.device) if self.network.takes_bfloat16 else torch.float32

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
            self.dtype,
            device,
        )
        shards = (shard._replace(threads=threads) for shard in self._shards())
        return list(workers.map(collect, setup, shards))

    def _learn(self, rollouts: list[Rollout], rng: np.random.Generator) -> tuple[int, Figures]:
        batch = Batch.join([rollout.batch for rollout in rollouts])
        payoffs = np.concatenate([rollout.payoffs for rollout in rollouts])
        against_others = np.concatenate([rollout.against_others for rollout in rollouts])
        counts = batch.actions.bincount(minlength=Action.WAIT)[Action.FOLD :].tolist()
        figures = play_figures([n / len(payoffs) for n in counts], payoffs[against_others])
        figures |= opponent_figures(self.matchmaker.opponent_names, (r.by_table for r in rollouts))
        figures |= _update(self, batch, rng)
        return len(batch.choices), figures | {"time/batch_bytes": sum(c.nbytes for c in batch)}


def _update(learner: PPOLearner, batch: Batch, rng: np.random.Generator) -> Figures:
    network, optimizer, group = learner.network, learner.optimizer, learner.group
    config, progress = learner.config, learner.progress
    (settings,) = optimizer.param_groups
    settings["lr"] = learner.learning_rate
    if isinstance(network, SeatwiseNetwork):  # Its logits are divided by a small temperature.
        settings["lr"] *= min(float(network.temperatures[-1]), 1.0)
    entropy_weight = config.entropy + (config.final_entropy - config.entropy) * progress
    device, dtype = learner.device, learner.dtype
    batch = Batch._make(column.to(device) for column in batch)
    size = len(batch.choices)
    advantages = batch.advantages
    explained_variance = 1 - advantages.var(correction=0) / (batch.returns.var(correction=0) + 1e-8)
    if config.balance_tables:  # Or a table of self-play counts for every seat, and drowns the rest.
        advantages = advantages * batch.table_shares
    spread = advantages.std(correction=0) + 1e-8
    batch = batch._replace(advantages=(advantages - advantages.mean()) / spread)
    entropies, log_ratios = torch.zeros(2, size, device=device)
    # Every process takes as many steps as the largest batch needs, or it would leave one waiting.
    num_steps = -(-group.largest(size) // config.minibatch_per_process)
    sequences = batch.sequences.cpu().numpy()

    for _ in range(config.epochs):
        for chosen, sizes in (
            sequence_minibatches(sequences, num_steps, rng)
            if network.state_size
            else minibatches(size, num_steps, config.minibatch_per_process, rng)
        ):
            rows = torch.from_numpy(chosen).to(device)
            part = Batch._make(column.index_select(0, rows) for column in batch)
            with torch.autocast(device.type, dtype, enabled=dtype != torch.float32):
                log_probabilities, summary, _ = network.log_probabilities_of(
                    part.inputs, None, sizes
                )
                values = learner.critic(summary, part.hidden)
                if config.magnet:
                    with torch.no_grad():
                        averaged = learner.average.log_probabilities_of(part.inputs, None, sizes)[0]

            taken = log_probabilities.gather(1, part.choices[:, None]).squeeze(1)
            log_ratio = taken - part.log_probabilities
            ratio = log_ratio.exp()
            clipped = ratio.clamp(1 - config.clip, 1 + config.clip)
            gain = torch.minimum(ratio * part.advantages, clipped * part.advantages)
            probabilities = log_probabilities.T.softmax(0).T  # `exp` is slow where it underflows.
            entropy = -(probabilities * log_probabilities).sum(1)
            value_error = (values - part.returns).square()
            loss = _VALUE_WEIGHT * value_error - gain - entropy_weight * entropy
            if config.magnet:
                loss += config.magnet * (probabilities * (log_probabilities - averaged)).sum(1)

            optimizer.zero_grad()
            loss.mean().backward()
            group.average_gradients(settings["params"])
            torch.nn.utils.clip_grad_norm_(settings["params"], _MAX_GRADIENT_NORM, foreach=True)
            optimizer.step()
            entropies[rows], log_ratios[rows] = entropy.detach(), log_ratio.detach()

    return {
        "ppo/kl": float((log_ratios.expm1() - log_ratios).mean()),
        "ppo/clip_fraction": float((log_ratios.expm1().abs() > config.clip).float().mean()),
        "ppo/explained_variance": float(explained_variance),
        **_entropy_by_phase(entropies, batch.actions),
    }


def _entropy_by_phase(entropies: Tensor, actions: Tensor) -> dict[str, float]:
    phases = {
        "picking": actions < Action.FOLD,
        "betting": (actions >= Action.FOLD) & (actions < Action.LOW),
        "declaring": actions >= Action.LOW,
    }
    return {
        f"entropy/{phase}": float(entropies[rows].mean())
        for phase, rows in phases.items()
        if rows.any()
    }
