"""`sevens train` against SB3's MaskablePPO on the plain single-seat environment.

Both have two hidden layers of the same width, make one pass over each batch in minibatches of
the same size, and use the same threads. Neither is charged for the evaluations.
"""

import statistics
import time
from collections.abc import Callable

import gymnasium
import numpy as np
import torch
from sb3_contrib import MaskablePPO

from benchmarks.measuring import medians, print_table
from sevens_agents import Policy
from sevens_agents.neural.policy import TrainedPolicy
from sevens_training import evaluate_policy
from sevens_training.training.config import TrainConfig
from sevens_training.training.learner import Learner
from sevens_training.training.matchmaking import SevensArena
from sevens_training.workers import Workers

CONFIG = TrainConfig()
PATIENCE_SECONDS = 180
SECONDS_BETWEEN_EVALUATIONS = 5, 30


class Ours:
    def __init__(self) -> None:
        self.arena = SevensArena(CONFIG)
        self.learner, self.updates = Learner(CONFIG, self.arena), []

    def learn(self) -> int:
        before = self.learner.steps
        self.updates.append(self.learner.update(Workers()))
        return self.learner.steps - before

    def policy(self) -> Policy:
        return TrainedPolicy(self.learner.average, self.arena.rules)


class StableBaselines:
    def __init__(self) -> None:
        unit = SevensArena(CONFIG).reward_unit
        self.model = MaskablePPO(
            "MlpPolicy",
            gymnasium.make("sevens_agents:sevens/Passing-v0", reward_scale=1 / unit),
            n_steps=2 * CONFIG.minibatch,
            batch_size=CONFIG.minibatch,
            n_epochs=CONFIG.epochs,
            learning_rate=CONFIG.learning_rate,
            gamma=1.0,
            policy_kwargs={"net_arch": [CONFIG.width] * CONFIG.depth},
            seed=0,
            device="cpu",
        )

    def learn(self) -> int:
        self.model.learn(self.model.n_steps, reset_num_timesteps=False)
        return self.model.n_steps

    def policy(self) -> Policy:
        return self

    def act(self, observation, action_mask, rng) -> np.ndarray:
        return self.model.predict(observation, action_masks=action_mask)[0]


def train_for(learn: Callable[[], int], seconds: float) -> tuple[int, float]:
    decisions, started = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - started) < seconds:
        decisions += learn()
    return decisions, elapsed


def time_to_win(trainer: Ours | StableBaselines, interval: float) -> str:
    """Training time until the interval against the mixed field is above zero."""
    seconds = 0.0
    while seconds < PATIENCE_SECONDS:
        seconds += train_for(trainer.learn, interval)[1]
        result = evaluate_policy(trainer.policy(), hands=7000)
        if result.ci95[0] > 0:
            return f"{seconds:.0f} s"
    return f"not in {seconds:.0f} s ({result.tokens_per_hand:+.1f} tokens a hand by then)"


def run(repeats: int) -> None:
    torch.set_num_threads(min(torch.get_num_threads(), 4))
    ours = Ours()
    trainers = {"sevens train": ours, "MaskablePPO": StableBaselines()}
    for trainer in trainers.values():
        trainer.learn()
    rates = medians(
        {
            name: lambda trainer=trainer: np.divide(*train_for(trainer.learn, 3))
            for name, trainer in trainers.items()
        },
        repeats,
    )
    print_table(
        ["Learner", "Decisions/s", "Time to beat the mixed field"],
        [
            (name, f"{rates[name]:,.0f}", time_to_win(type(trainer)(), interval))
            for (name, trainer), interval in zip(
                trainers.items(), SECONDS_BETWEEN_EVALUATIONS, strict=True
            )
        ],
    )
    print(f"Ratio: {rates['sevens train'] / rates['MaskablePPO']:.0f}")
    rollout, learning, batch_bytes = (
        statistics.median(update[f"time/{name}"] for update in ours.updates)
        for name in ("rollout_seconds", "learning_seconds", "batch_bytes")
    )
    modules = ours.learner.network, ours.learner.critic
    weights = sum(each.nbytes for module in modules for each in module.parameters())
    print(
        f"An update of {ours.learner.steps / ours.learner.updates:,.0f} decisions: "
        f"rollout {rollout:.3f} s, learning {learning:.3f} s, "
        f"{batch_bytes / 1e6:.1f} MB of batch, {weights / 1e6:.2f} MB of weights"
    )
