"""Our learner against SB3's MaskablePPO at its best: as the example has it, on our vector
environment. Each has one core, and neither is charged for the evaluations.
"""

import time

import torch

from benchmarks.measuring import SCORING_SEED, print_table, tokens
from examples import sb3_maskable_ppo as example
from sevens_training import evaluate_policy
from sevens_training.learning.config import TrainConfig
from sevens_training.learning.matchmaking import Matchmaker
from sevens_training.ppo.learner import PPOLearner
from sevens_training.workers import Workers

STEPS = 999_424
HANDS = 42_000
SEEDS = 1, 2, 3


def ours(seed: int, steps: int):
    config = TrainConfig(seed=seed, steps=steps)
    learner = PPOLearner(config, Matchmaker(config))
    while learner.progress < 1:
        learner.update(Workers())
    return learner.policy(), learner.steps


def stable_baselines(seed: int, steps: int):
    model = example.new_model(steps, seed).learn(steps)
    return example.Trained(model), model.num_timesteps


def row(name: str, learn, seed: int) -> tuple[object, ...]:
    started = time.perf_counter()
    policy, steps = learn(seed, STEPS)
    seconds = time.perf_counter() - started
    # SB3's network cannot be copied just after it has learned, as repeating a deal needs.
    result = evaluate_policy(policy, hands=HANDS, seed=SCORING_SEED, duplicate=learn is ours)
    return name, seed, f"{steps / seconds:,.0f}", f"{seconds:.0f} s", tokens(result)


def run(repeats: int) -> None:
    torch.set_num_threads(1)
    learners = {"Ours": ours, "MaskablePPO": stable_baselines}
    for learn in learners.values():
        learn(0, 1)  # So that nothing is compiled or loaded on the clock.
    print_table(
        ["Learner", "Seed", "Decisions/s", "Time", "Against the archetypes"],
        (row(name, learn, seed) for seed in SEEDS for name, learn in learners.items()),
    )
