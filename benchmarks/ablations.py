"""What each part of PPO is worth in `passing`, at equal decisions, over three seeds."""

import statistics
import tempfile

import torch

from benchmarks.measuring import SCORING_SEED, print_table
from sevens_training import evaluate_policy
from sevens_training.training import TrainConfig, train

STEPS = 2_000_000
HANDS = {"archetypes": 42_000, "champion-v1": 14_000}
CHANGES = [
    {},
    {"network": "plain"},
    {"hidden_critic": False},
    {"balance_tables": False},
    {"opponent_share": 0},
    {"past_share": 0.3},
    {"magnet": 0.2},
]


def scores(config: TrainConfig) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        policy = train(config, folder, device="cpu").policy_file
        return [
            evaluate_policy(policy, field, hands=hands, seed=SCORING_SEED).tokens_per_hand
            for field, hands in HANDS.items()
        ]


def row(change: dict[str, object]) -> list[str]:
    runs = [
        scores(TrainConfig(method="ppo", steps=STEPS, seed=seed, **change)) for seed in (1, 2, 3)
    ]
    name = "".join(f"`{key}={value}`" for key, value in change.items()) or "None"
    return [
        name,
        *(
            f"{statistics.mean(each):+.1f} ({min(each):+.1f} to {max(each):+.1f})"
            for each in zip(*runs, strict=True)
        ),
    ]


def run(repeats: int) -> None:
    torch.set_num_threads(1)
    print_table(["Change", *(f"Against `{field}`" for field in HANDS)], map(row, CHANGES))
