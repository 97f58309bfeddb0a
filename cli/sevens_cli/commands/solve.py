"""`sevens solve`."""

import math
import os
from dataclasses import replace
from json import dumps
from pathlib import Path

from sevens_agents.exact import solve
from sevens_agents.registry import POLICY_FILE, single_hands
from sevens_cli import options
from sevens_cli.output import progress_bar
from sevens_env import SevensError
from sevens_env.errors import scale_factor
from sevens_training import metrics_log


def run(
    variant: options.Variant = options.NO_VARIANT,
    target: float = 0.01,
    iterations: int = 10_000,
    run_dir: options.UserPath = Path("runs/solved"),
    json: options.AsJson = False,
) -> None:
    """Solve a small game by CFR+, and save its strategy as a policy. By default the game is mini.

    Args:
        target: Stop when a best response wins less than this, in tokens a hand.
        iterations: Or else after so many.
        run_dir: A new or empty folder, for the policy and its curve.
    """
    if not (variant.game or variant.rules_file):
        variant = replace(variant, game="mini")
    rules, target = single_hands(variant.parsed()), scale_factor("target", target)
    _check_folder(run_dir)
    curve: list[dict[str, float]] = []
    with progress_bar("Solving", log=True) as report:

        def note(figures: dict[str, float]) -> None:
            curve.append(figures)
            first, now = (max(each["eval/exploitability"], target) for each in (curve[0], figures))
            share = math.log(first / now) / math.log(first / target) if now > target else 1
            report(max(share, 0), f"exploitability {now:.4f}")

        solution = solve(rules, target=target, iterations=iterations, on_progress=note)
    with metrics_log(run_dir) as log:
        solution.policy.save(run_dir / POLICY_FILE)
        for figures in curve:
            log(figures)
    if json:
        found = {"exploitability": solution.exploitability, "values": solution.values}
        found |= {"iterations": solution.iterations, "policy": str(run_dir / POLICY_FILE)}
        print(dumps({"game": rules.game, "rules": rules.options} | found))
        return
    verdict = "" if solution.exploitability < target else f", which misses the target of {target:g}"
    print(
        f"After {solution.iterations:,} iterations, a best response wins "
        f"{solution.exploitability:.5f} tokens a hand{verdict}.\n"
        f"From the opener round to the dealer, the seats win "
        f"{', '.join(f'{value:+z.3f}' for value in solution.values)}.\n"
        f"Policy: {run_dir / POLICY_FILE}"
    )


def _check_folder(run_dir: Path) -> None:
    """Nothing is written until the end, when a failure would lose the solution."""
    nearest = next(filter(os.path.lexists, (run_dir, *run_dir.absolute().parents)))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise SevensError(f"{nearest} is no folder that can be written: give another --run-dir")
    if run_dir.exists() and any(run_dir.iterdir()):
        raise SevensError(
            f"{run_dir} is not empty, and is never overwritten: give another --run-dir"
        )
