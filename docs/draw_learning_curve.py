"""Draws the README's learning curve: python docs/draw_learning_curve.py RUN_FOLDER..."""

import sys
from pathlib import Path

from matplotlib.figure import Figure

from sevens_training.training.run_folder import RunFolder

IMAGE = Path(__file__).parent / "images/learning.png"


def draw(folders: list[str]) -> None:
    figure = Figure(figsize=(6.8, 4), layout="constrained")
    axes = figure.subplots()
    for folder in folders:
        run = RunFolder(Path(folder))
        updates = run.metrics()
        axes.plot(
            [update["steps"] / 1e6 for update in updates],
            [update["play/tokens_against_others"] for update in updates],
            label=f"seed {run.config().seed}",
            linewidth=1,
        )
    axes.axhline(0, color="black", linewidth=0.6)
    axes.set(xlabel="millions of decisions", ylabel="tokens a hand")
    axes.set_title("make train: the learner at tables with archetypes", fontsize=10)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(IMAGE, dpi=110)


if __name__ == "__main__":
    draw(sys.argv[1:])
