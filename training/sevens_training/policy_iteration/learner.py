"""The learner of policy iteration."""

import functools
from typing import NamedTuple, cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel

from sevens_agents.neural import SeatwiseNetwork
from sevens_env import Phase
from sevens_training.learning.learner import Learner, frozen_copy, play_figures
from sevens_training.learning.matchmaking import opponent_figures
from sevens_training.learning.metrics import Figures
from sevens_training.policy_iteration.rollout import Rollout, Setup, collect
from sevens_training.policy_iteration.soap import Soap
from sevens_training.ranks.hardware import fastest_dtype
from sevens_training.workers import JobPool

_WEIGHT_DECAY = 0.1
_COMPARISON_WEIGHT = 0.1
_DIFFERENCE_WEIGHTS = {Phase.PASSING: 30.0, Phase.ORDERING: 30.0, Phase.BETTING: 8.0}
"""Differences between choices decide the policy, and are less noisy than a decision's mean."""
_TEMPERATURE_SHARES = {Phase.PASSING: 0.2, Phase.ORDERING: 0.5, Phase.BETTING: 1.0}
"""Temperature multipliers. A hand has many picks, and they gain little from being random."""
_MEAN_TEMPERATURE = 1.7
"""Temperature multiplier for the averaged network, so that it plays like a mixture of its parts."""


class Examples(NamedTuple):
    """One stage's decisions."""

    context: Tensor
    rows: Tensor
    targets: Tensor
    comparisons: Tensor


class ValueLearner(Learner):
    """The averaged network plays the learner's seats. As a magnet, it only pulls on the labels."""

    network: SeatwiseNetwork
    average: SeatwiseNetwork

    def _new_optimizer(self, parameters: list[nn.Parameter]) -> torch.optim.Optimizer:
        return Soap(parameters, _WEIGHT_DECAY)

    @functools.cached_property
    def _final_mean(self) -> AveragedModel:
        return AveragedModel(self.average, use_buffers=True)

    def _update_average(self) -> None:
        super()._update_average()
        if self.progress > 1 - self.config.final_average:
            self._final_mean.update_parameters(self.average)
        else:  # The run may have been made longer.
            self._final_mean.n_averaged.zero_()

    def _saved_network(self) -> SeatwiseNetwork:
        if not self._final_mean.n_averaged:
            return frozen_copy(self.average)
        network = frozen_copy(cast(SeatwiseNetwork, self._final_mean.module))
        if not self.config.magnet_share:  # A magnet keeps the parts close together.
            network.sharpen(1 / _MEAN_TEMPERATURE)
        return network

    def _modules(self) -> nn.ModuleDict:
        modules = super()._modules()
        modules["final_mean"] = self._final_mean
        return modules

    def _play(self, workers: JobPool) -> list[Rollout]:
        config = self.config
        cooling = (config.final_temperature / config.temperature) ** self.progress
        for place, stage in enumerate(self.average.stages):
            self.network.temperatures[place] = config.temperature * cooling * self._warmth(stage)
        self.average.temperatures.copy_(self.network.temperatures)
        acting = frozen_copy(self.network if config.magnet_share else self.average)
        may_fold = self.steps >= config.no_fold_steps
        setup = Setup(self.matchmaker, acting, self.past, config.seed, config.gae_lambda, may_fold)
        return list(workers.map(collect, setup, self._shards()))

    def _warmth(self, stage: Phase) -> float:
        """The stage's temperature multiplier. A magnet can mix picks too, if a hand has few."""
        rules, share = self.matchmaker.rules, _TEMPERATURE_SHARES[stage]
        picks = sum(n for n, _ in rules.passes) if stage == Phase.PASSING else rules.reveal_rounds
        return max(share, 1 / max(picks, 1)) if self.config.magnet_share else share

    def _learn(self, rollouts: list[Rollout], rng: np.random.Generator) -> tuple[int, Figures]:
        config, network = self.config, self.network
        examples = [self._examples(rollouts, stage) for stage in network.stages]
        if config.magnet_share:
            examples = list(map(self._pulled, examples, self.average.towers))
        (settings,) = self.optimizer.param_groups
        settings["lr"] = self.learning_rate
        size = sum(len(each.context) for each in examples)
        # A tiny update has no decisions if the others all fold first.
        num_steps = max(-(-self.group.largest(size) // config.minibatch_per_process), 1)
        errors = torch.zeros(config.epochs, len(examples), 3)
        for epoch in range(config.epochs):
            parts = (np.array_split(rng.permutation(len(e.context)), num_steps) for e in examples)
            for minibatch in zip(*parts, strict=True):
                self.optimizer.zero_grad()
                for place, stage in enumerate(network.stages):
                    rows = torch.from_numpy(minibatch[place]).to(self.device)
                    part = Examples._make(each.index_select(0, rows) for each in examples[place])
                    losses = stage_losses(network.towers[place], part, stage == Phase.BETTING)
                    weights = losses.new_tensor([1, _DIFFERENCE_WEIGHTS[stage], _COMPARISON_WEIGHT])
                    torch.autograd.backward(losses @ weights)
                    errors[epoch, place] += losses.detach().cpu() / num_steps
                self.group.average_gradients(settings["params"])
                self.optimizer.step()
        figures = {
            f"error/{stage.name.lower()}_{name}": error
            for stage, of_stage in zip(network.stages, errors[0].tolist(), strict=True)
            for name, error in zip(("mean", "differences", "rivals"), of_stage, strict=True)
            if error
        }
        figures |= opponent_figures(
            self.matchmaker.opponent_names, ((r.seating, r.winnings) for r in rollouts)
        )
        return size, figures | _play_statistics(rollouts)

    @torch.no_grad()
    def _pulled(self, examples: Examples, magnet: nn.Module) -> Examples:
        """The policy is a softmax of the values, so to mix them is a step of mirror descent."""
        size, share = self.config.minibatch_per_process, self.config.magnet_share
        parts = zip(*(torch.split(each, size) for each in examples[:2]), strict=True)
        attraction = torch.cat([magnet(*part).values for part in parts])
        return examples._replace(targets=examples.targets.lerp(attraction, share))

    def _examples(self, rollouts: list[Rollout], stage: Phase) -> Examples:
        parts, dtype = [], fastest_dtype(self.device)
        for rules, labelled, *_ in rollouts:
            which = np.minimum(labelled.phase, Phase.BETTING) == stage
            observation, mask, *labels = (column[which] for column in labelled[:4])
            (context, rows, _), _ = self.network.inputs_of(observation, mask, rules)
            parts.append((context.to(dtype), rows.to(dtype), *map(torch.from_numpy, labels)))
        columns = parts[0] if len(parts) == 1 else map(torch.cat, zip(*parts, strict=True))
        return Examples._make(column.to(self.device) for column in columns)


def stage_losses(tower: nn.Module, examples: Examples, has_rivals: bool) -> Tensor:
    """The squared errors in each decision's mean value and in the differences from that mean.

    Third comes a side target that has far less noise: how each rival's hidden hand compares.
    """
    outputs, size = tower(examples.context, examples.rows), max(len(examples.context), 1)
    is_labelled = ~examples.targets.isnan()
    errors = (outputs.values - examples.targets.nan_to_num()) * is_labelled
    counts = is_labelled.sum(1, keepdim=True).clamp(min=1)
    means = errors.sum(1, keepdim=True) / counts
    differences = ((errors - means) * is_labelled).square() / counts
    rivals = means.new_zeros(())
    if has_rivals:
        surprise = nn.functional.binary_cross_entropy_with_logits(
            outputs.rows, examples.comparisons.float(), reduction="none"
        )
        rivals = (surprise.mean(2) * outputs.present).sum()
    return torch.stack([means.square().sum(), differences.sum(), rivals]) / size


def _play_statistics(rollouts: list[Rollout]) -> Figures:
    sizes = [len(rollout.winnings) for rollout in rollouts]
    counts = np.average([rollout.action_chances for rollout in rollouts], axis=0, weights=sizes)
    winnings = np.concatenate([each.winnings[each.against_others] for each in rollouts])
    return play_figures(counts.tolist(), winnings)
