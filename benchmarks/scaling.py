"""Time and memory at ten times the tables, hands and training steps. Each is one run."""

import tempfile
import time

from benchmarks.measuring import in_new_process, print_table
from sevens_training import evaluate_policy


def stepping(tables: int) -> float:
    from benchmarks.simulation import RandomPlay

    play = RandomPlay("passing", tables=tables, steps=50)
    return play.decisions / play.rate()


def evaluating(hands: int) -> float:
    evaluate_policy("reader", hands=1)
    started = time.perf_counter()
    evaluate_policy("reader", hands=hands)
    return time.perf_counter() - started


def training(steps: int) -> float:
    from sevens_training.training import TrainConfig, train

    with tempfile.TemporaryDirectory() as folder:
        run = train(TrainConfig(steps=steps), folder)
    return run.seconds * steps / run.steps


def run(repeats: int) -> None:
    rows = []
    for name, work, size in (
        ("tables", stepping, 10_000),
        ("evaluated hands", evaluating, 20_000),
        ("training steps", training, 50_000),
    ):
        small_time, small_memory = in_new_process(work, size)
        large_time, large_memory = in_new_process(work, 10 * size)
        memory = f"{small_memory:,.0f} to {large_memory:,.0f} MB"
        rows.append((f"{size:,} to {10 * size:,} {name}", f"{large_time / small_time:.1f}", memory))
    print_table(["Work", "Time grows by", "Peak memory"], rows)
