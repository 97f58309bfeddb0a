"""Runs a training with a progress bar, and prints its results."""

from functools import partial
from pathlib import Path

from sevens_agents import ARCHETYPES, MIXED_FIELD, load_policy
from sevens_cli.output import console, progress_bar, results_table, status
from sevens_cli.terminal.flags import RayFlags
from sevens_training import evaluate_policy, start_workers
from sevens_training.ranks.hardware import Device, choose_device, use_threads
from sevens_training.ranks.process_group import is_follower
from sevens_training.training import Run, TrainConfig, resume, train
from sevens_training.workers import JobPool


def train_and_report(
    run: tuple[TrainConfig, Path | None] | Path,
    ray: RayFlags,
    *,
    eval_hands: int,
    device: Device,
    threads: int | None,
) -> None:
    """`run` is a new run's config and folder, or the folder of a run to resume."""
    has_ray = ray.workers or ray.ray_address
    if threads is None and not has_ray and choose_device(device).type == "cpu":
        threads = 1  # So that it learns the same on any number of cores.
    use_threads(threads)
    start = partial(resume, run) if isinstance(run, Path) else partial(train, *run)
    if is_follower():  # The leader alone reports.
        start(device=device)
        return
    with start_workers(ray.workers, ray.ray_address) as pool:
        with progress_bar("Training", log=True) as report:
            done = start(
                device=device,
                workers=pool,
                threads=threads,
                on_update=lambda share, figures: report(share, status(figures)),
            )
        done.require_finished()
        print(f"Learned from {done.steps:,} decisions in {done.seconds:.0f} s: {done.policy_file}")
        if eval_hands:
            _print_results(done, eval_hands, pool)


def _print_results(run: Run, hands: int, workers: JobPool) -> None:
    rules = run.config.table_rules()[-1]
    policy, fields, results = load_policy(run.policy_file, rules), (*ARCHETYPES, MIXED_FIELD), {}
    matches = run.config.scored_match_hands
    with progress_bar("Evaluating") as report:
        for field in fields:
            results[field] = evaluate_policy(
                policy, field, game=rules, hands=hands, match_hands=matches, workers=workers
            )
            report(len(results) / len(fields))
    played = results[MIXED_FIELD].hands
    title = f"{rules.game}, {rules.num_players} seats, {played:,} fresh hands each"
    title += f", in matches of {matches:,}" if matches else ""
    console().print(results_table(title, results))
