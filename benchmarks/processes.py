"""Training in one process against two, and what an exchange of gradients costs.

Every process has one thread. Speed is by the caller's clock, from the end of the second update to
the end of the last, so it counts logging and waiting, and not start-up.
"""

import statistics
import tempfile
import threading
import time

import torch

from benchmarks.measuring import medians, print_table
from sevens_training.learning.matchmaking import Matchmaker
from sevens_training.ppo.learner import PPOLearner
from sevens_training.ranks.launcher import launch
from sevens_training.ranks.process_group import DistributedGroup
from sevens_training.training import TrainConfig, train

STEPS_PER_PROCESS = 600_000
EXCHANGES = 300


def speed(processes: int, updates: list[dict[str, float]]) -> float:
    """Decisions a second. Each update's figures are added to `updates`."""
    marks = []

    def mark(_: float, figures: dict[str, float]) -> None:
        marks.append((figures["steps"], time.perf_counter()))
        updates.append(figures)

    with tempfile.TemporaryDirectory() as folder:
        config = TrainConfig(processes=processes, steps=processes * STEPS_PER_PROCESS)
        train(config, folder, device="cpu", on_update=mark)
    return (marks[-1][0] - marks[1][0]) / (marks[-1][1] - marks[1][1])


def exchange_costs(*_) -> list[tuple[int, float]]:
    """Bytes and median seconds, for the default network's gradients and for a single number.

    This is over Gloo, as between machines.
    """
    group = DistributedGroup()
    config = TrainConfig()
    (settings,) = PPOLearner(config, Matchmaker(config)).optimizer.param_groups
    costs = []
    for parameters in (settings["params"], [torch.zeros(1)]):
        seconds = []
        for _ in range(EXCHANGES):
            started = time.perf_counter()
            group.average_gradients(parameters)
            seconds.append(time.perf_counter() - started)
        costs.append((sum(each.nbytes for each in parameters), statistics.median(seconds)))
    return costs


def run(repeats: int) -> None:
    torch.set_num_threads(1)
    updates = {1: [], 2: []}
    rates = medians({n: lambda n=n: speed(n, updates[n]) for n in updates}, repeats)
    rows = []
    for processes, rate in rates.items():
        stages = (
            statistics.median(each[f"time/{stage}_seconds"] for each in updates[processes])
            for stage in ("rollout", "learning")
        )
        times = (f"{1000 * seconds:.0f} ms" for seconds in stages)
        rows.append((processes, f"{rate:,.0f}", f"{rate / rates[1]:.2f}", *times))
    print_table(["Processes", "Decisions/s", "Speed-up", "Rollout", "Learning and waiting"], rows)
    for size, seconds in launch(exchange_costs, 2, "cpu", 1, threading.Event(), print):
        print(f"Averaging {size:,} bytes of gradients over two processes: {1000 * seconds:.2f} ms")
