"""What each part of the learner is worth in `passing`, at equal time. Each is one run."""

import tempfile
from pathlib import Path

import torch

from benchmarks.measuring import print_table, tokens
from sevens_training import evaluate_policy
from sevens_training.training import TrainConfig, train

MINUTES = 1
HANDS = 42_000
PLAIN = {"network": "plain", "hidden_critic": False}
LEARNERS = {
    "plain": PLAIN,
    "plain + card-wise network": PLAIN | {"network": "cardwise"},
    "plain + hidden critic": PLAIN | {"hidden_critic": True},
    "plain + past selves": PLAIN | {"past_share": 0.3},
    "plain + magnet": PLAIN | {"magnet": 0.2},
    "default (card-wise, hidden critic)": {},
    "default + past selves": {"past_share": 0.3},
    "default + magnet": {"magnet": 0.2},
}


def row(name: str, folder: str, yardstick: Path) -> tuple[str, ...]:
    trained = train(TrainConfig(minutes=MINUTES, **LEARNERS[name]), Path(folder, name))
    results = (
        evaluate_policy(trained.policy_file, field, hands=HANDS)
        for field in ("archetypes", yardstick)
    )
    return name, f"{trained.steps / 1e6:.1f}M", *map(tokens, results)


def run(repeats: int) -> None:
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as folder:
        train(TrainConfig(steps=1), Path(folder, "compiling"))
        # The yardstick has another seed, so that no learner meets its own twin.
        yardstick = train(TrainConfig(minutes=MINUTES, seed=1), Path(folder, "yardstick"))
        print_table(
            ["Learner", "Decisions", "Against the mixed field", "Against a default run"],
            (row(name, folder, yardstick.policy_file) for name in LEARNERS),
        )
