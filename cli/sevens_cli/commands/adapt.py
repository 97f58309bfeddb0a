"""`sevens adapt`."""

from pathlib import Path

from sevens_cli import options
from sevens_cli.output import progress_bar


def run(run_dir: options.UserPath = Path("runs/adaptive"), effort: float = 1.0) -> None:
    """Make the adaptive player of passing again, or go on making it.

    Args:
        run_dir: The folder for its specialists' runs and its policy.
        effort: Multiplies all that it learns from. At 1 it takes half an hour on one core.
    """
    from sevens_training.adaptive import make_adaptive  # It loads PyTorch.

    with progress_bar("Training", log=True) as report:
        path = make_adaptive(
            run_dir, effort=effort, on_progress=lambda stage, share: report(share, stage)
        )
    print(f"Policy: {path}")
