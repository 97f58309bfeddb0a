"""Learning curves: winnings against decisions and against time, with a band over seeds."""

import os
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from sevens_agents import MIXED_FIELD
from sevens_env import SevensError
from sevens_training.learning.config import TrainConfig
from sevens_training.run_folder import RunFolder

EXACT = "eval/exploitability"
EVALUATION, TRAINING = "eval/tokens_per_hand", "play/tokens_against_others"
MAX_POINTS = 60
_NOT_LEARNED_FROM = {"seed", "keep_every", "eval_every", "curve_hands", "exact"}
_MAX_LABEL = 90
_TITLES = {
    EXACT: "Exact exploitability: what a best response wins",
    EVALUATION: "The saved policy, alone among the archetypes",
    TRAINING: "In training, at tables with other policies (exploration included)",
}

Values = NDArray[np.float64]


class Curve(NamedTuple):
    """One run's winnings."""

    name: str
    decisions: Values
    seconds: Values
    tokens: Values


def read_curves(runs: Sequence[str | os.PathLike[str]]) -> tuple[str, list[list[Curve]]]:
    """Which figure is drawn, and the runs' curves, in groups that differ only by seed.

    It is the first that every run has: exact exploitability, the score of `eval_every`, or the
    winnings in training.
    """
    folders = list({RunFolder(run).path.resolve(): RunFolder(run) for run in runs}.values())
    if not folders:
        raise SevensError("name at least one run folder")
    configs = list(map(_config, folders))
    logs = [each.metrics() for each in folders]
    in_all = [f for f in (EXACT, EVALUATION) if all(any(f in line for line in log) for log in logs)]
    figure, is_scored = [*in_all, TRAINING][0], bool(in_all)
    groups: dict[str, list[Curve]] = {}
    for folder, config, log in zip(folders, configs, logs, strict=True):
        rows = [
            [each["steps"], each["time/seconds"], each[figure]] for each in log if figure in each
        ]
        if not rows:
            why = f"it has no {TRAINING}, and not every run has {EVALUATION} (--eval-every)"
            raise SevensError(
                f"{folder.path} has no winnings to draw: {why if log else 'no updates'}"
            )
        # One update's winnings are mostly noise, so neighbours are averaged.
        spans = np.array_split(np.array(rows, float), min(len(rows), MAX_POINTS))
        decisions, seconds, tokens = np.array([span.mean(axis=0) for span in spans]).T
        hands = config.table_rules()[-1].hands if config and not is_scored else 1  # An episode's.
        key = config.model_dump_json(exclude=_NOT_LEARNED_FROM) if config else str(folder.path)
        groups.setdefault(key, []).append(
            Curve(str(folder.path), decisions, seconds, tokens / hands)
        )
    return figure, list(groups.values())


def _config(folder: RunFolder) -> TrainConfig | None:
    """None for another learner's folder, whose `config.toml`, if any, is its own."""
    try:
        return folder.config()
    except SevensError:
        if folder.fingerprints_file.exists() or not folder.metrics_file.exists():
            raise
        return None


def draw_curves(runs: Sequence[str | os.PathLike[str]]) -> Figure:
    """Two panels, with a line for the mean of each group of seeds and a band for their range."""
    name, groups = read_curves(runs)
    figure = Figure(figsize=(10, 3.8 + 0.22 * len(groups)), layout="constrained")
    panels = figure.subplot_mosaic("DT;LL", height_ratios=[3.3, 0.25 * len(groups)])
    by_decisions, by_time, below = (panels[key] for key in "DTL")
    by_time.sharey(by_decisions)
    below.set_axis_off()
    for group in groups:
        tokens = [curve.tokens for curve in group]
        _draw_band(by_decisions, [curve.decisions / 1e6 for curve in group], tokens)
        _draw_band(by_time, [curve.seconds for curve in group], tokens)
    # The labels are set afterwards: Matplotlib hides one that starts with "_", and parses "$".
    legend = below.legend(
        by_time.get_lines(), ["run"] * len(groups), loc="center left", frameon=False
    )
    for text, group in zip(legend.get_texts(), groups, strict=True):
        text.set(text=_label(group), parse_math=False, usetex=False)
    by_decisions.set(xlabel="millions of decisions", ylabel="tokens a hand")
    by_time.set(xlabel="seconds of training")
    for axes in (by_decisions, by_time):
        if name == EXACT:
            axes.set_yscale("log")
        else:
            axes.axhline(0, color="black", linewidth=0.6)
        axes.set_xlim(left=0)
        axes.locator_params(axis="x", nbins=6)
        axes.grid(axis="y", color="0.9")
        axes.spines[["top", "right"]].set_visible(False)
    title, configs = _TITLES[name], (_config(RunFolder(run)) for run in runs)
    if name == EVALUATION and any(c and c.eval_against != (MIXED_FIELD,) for c in configs):
        title = "The saved policy, alone in each run's field (eval_against)"
    figure.suptitle(title, fontsize=11)
    return figure


def _draw_band(axes: Axes, points: Sequence[Values], tokens: Sequence[Values]) -> None:
    """Over the span that all the runs cover, so that a mean is always of all of them."""
    # Runs of one point each may share no span. They are then level across the gap.
    start, end = sorted([max(each[0] for each in points), min(each[-1] for each in points)])
    common = np.unique(np.concatenate(points).clip(start, end))
    runs = np.array([np.interp(common, *run) for run in zip(points, tokens, strict=True)])
    (line,) = axes.plot(common, runs.mean(axis=0), marker="o" if len(common) < 3 else None)
    axes.fill_between(common, runs.min(0), runs.max(0), color=line.get_color(), alpha=0.2, lw=0)


def _label(group: Sequence[Curve]) -> str:
    names = ", ".join(curve.name for curve in group)
    # A file name may hold bytes that are no text, which no font can draw.
    names = names.encode(errors="replace").decode()
    names = names if len(names) <= _MAX_LABEL else f"...{names[-_MAX_LABEL:]}"
    return f"{names} (mean and range of {len(group)})" if len(group) > 1 else names
