"""PPO in one process against two, each with one thread, and where an update's time goes."""

import statistics

import torch

from benchmarks.measuring import medians, print_table
from benchmarks.workloads import training_rate, training_updates

STEPS_PER_PROCESS = 600_000


def speed(processes: int, logged: list[dict[str, float]]) -> float:
    """Decisions a second. Each update's figures are added to `logged`."""
    updates = training_updates(
        method="ppo", processes=processes, steps=processes * STEPS_PER_PROCESS
    )
    logged += [figures for _, figures in updates]
    return training_rate(updates)


def run(repeats: int) -> None:
    torch.set_num_threads(1)
    logged = {1: [], 2: []}
    rates = medians({n: lambda n=n: speed(n, logged[n]) for n in logged}, repeats)
    rows = []
    for processes, rate in rates.items():
        stages = (
            statistics.median(each[f"time/{stage}_seconds"] for each in logged[processes])
            for stage in ("rollout", "learning")
        )
        times = (f"{1000 * seconds:.0f} ms" for seconds in stages)
        rows.append((processes, f"{rate:,.0f}", f"{rate / rates[1]:.2f}", *times))
    print_table(["Processes", "Decisions/s", "Speed-up", "Rollout", "Learning and waiting"], rows)
