"""Our PPO against SB3's MaskablePPO at its best: as the example has it, on our vector
environment. Each has one core, and neither is charged for the evaluations.
"""

import tempfile
import time

import torch

from benchmarks.measuring import SCORING_SEED, print_table, tokens
from examples import sb3_maskable_ppo as example
from sevens_agents import load_policy
from sevens_training import evaluate_policy
from sevens_training.training import TrainConfig, train

STEPS = 999_424
HANDS = 42_000
SEEDS = 1, 2, 3


def ours(seed: int, steps: int):
    with tempfile.TemporaryDirectory() as folder:
        run = train(TrainConfig(method="ppo", seed=seed, steps=steps), folder, device="cpu")
        return load_policy(run.policy_file), run.steps


def stable_baselines(seed: int, steps: int):
    model = example.new_model(steps, seed).learn(steps)
    with tempfile.TemporaryDirectory() as folder:
        model.save(path := f"{folder}/model.zip")
        return example.Trained(type(model).load(path, device="cpu")), model.num_timesteps


def row(name: str, learn, seed: int) -> tuple[object, ...]:
    started = time.perf_counter()
    policy, steps = learn(seed, STEPS)
    seconds = time.perf_counter() - started
    result = evaluate_policy(policy, hands=HANDS, seed=SCORING_SEED)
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
