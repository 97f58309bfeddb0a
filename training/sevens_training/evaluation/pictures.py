"""Pictures of tournaments, home games and findings. Users' names are drawn as they were typed."""

import io
import textwrap
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from sevens_training.evaluation.home_game import HomeGame
from sevens_training.evaluation.intervals import Estimate
from sevens_training.evaluation.tournament import Tournament

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_CELL_INCHES, _MOST_INCHES = 0.95, 19.0
_LABEL_WIDTH = 28
_AS_TYPED = {"parse_math": False, "usetex": False}
_BLUE = "#0072B2"


def heat_map_png(tournament: Tournament) -> bytes:
    """The matrix as a picture: blue where the lone seat wins, and red where it loses."""
    names = tournament.policies
    means, texts = np.full((len(names), len(names)), np.nan), {}
    for (lone, field), result in tournament.results.items():
        cell, (low, high) = (names.index(lone), names.index(field)), result.ci95
        means[cell] = result.tokens_per_hand
        texts[cell] = f"{result.tokens_per_hand:+.2f}\n({low:+.2f} to\n{high:+.2f})"
    side = max(_CELL_INCHES * len(names), 3.0)
    figure = _figure(1.6 * min(side, _MOST_INCHES), 1.3 * min(side, _MOST_INCHES))
    axes = figure.subplots()
    _draw_matrix(axes, names, means, texts if side <= _MOST_INCHES else {})
    figure.colorbar(axes.images[0], ax=axes, label="tokens a hand for the lone seat")
    axes.set(xlabel="field", ylabel="lone seat")
    axes.set_title(f"{tournament.title}\nmeans and 95% intervals")
    return _png_of(figure)


def home_game_png(result: HomeGame, names: Sequence[str]) -> bytes:
    """Each seat's winnings, who pays whom, and how far stacks drift in an evening."""
    figure = _figure(11, 8.5, layout="constrained")
    panels = figure.subplot_mosaic("WP;DP", width_ratios=[2, 3])
    names = [f"{seat}: {name}" for seat, name in enumerate(names)]
    means = np.array([seat.tokens_per_hand for seat in result.seats])
    margins = np.abs(np.array([seat.ci95 for seat in result.seats]).T - means)
    panels["W"].barh(range(len(names)), means, xerr=margins, color=_BLUE)
    panels["W"].set_yticks(range(len(names)), _labels(names), **_AS_TYPED)
    panels["W"].invert_yaxis()
    panels["W"].axvline(0, color="black", linewidth=0.6)
    panels["W"].set(title="Winnings, with 95% intervals", xlabel="tokens a hand")

    paid = np.array([seat.wins_from for seat in result.seats])
    np.fill_diagonal(paid, np.nan)
    texts = {
        (row, column): f"{paid[row, column]:+.2f}\n±{(high - low) / 2:.2f}"
        for row, seat in enumerate(result.seats)
        for column, (low, high) in enumerate(seat.wins_from_ci95)
        if row != column
    }
    _draw_matrix(panels["P"], names, paid, texts)
    panels["P"].set(title="Tokens a hand that each row wins from each column", aspect="equal")
    _draw_drift(panels["D"], result)
    return _png_of(figure)


def drift_chart(result: HomeGame) -> bytes:
    figure, axes = _new_chart()
    _draw_drift(axes, result)
    return _png_of(figure)


def bar_chart(bars: Mapping[str, Estimate | None], across: str, up: str, scale: int = 1) -> bytes:
    figure, axes = _new_chart()
    axes.bar(list(bars), [scale * e.value if e else 0 for e in bars.values()], color=_BLUE)
    for place, each in enumerate(bars.values()):
        if each:
            axes.plot([place] * 2, [scale * each.low, scale * each.high], "k", linewidth=1)
        else:  # A missing bar would read as zero.
            axes.text(place, 0, " too few", rotation=90, ha="center", va="bottom", fontsize=7)
    axes.axhline(0, color="black", linewidth=0.6)
    axes.set(xlabel=across, ylabel=up)
    return _png_of(figure)


def _figure(width: float, height: float, **options: Any) -> "Figure":
    from matplotlib.figure import Figure  # It takes a while to import, and few runs need it.

    return Figure(figsize=(width, height), **options)


def _new_chart() -> tuple["Figure", "Axes"]:
    figure = _figure(6.4, 2.8)
    axes = figure.subplots()
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_axisbelow(True)
    axes.grid(axis="y", color="0.9")
    return figure, axes


def _draw_drift(axes: "Axes", result: HomeGame) -> None:
    """Where a player's winnings lie as an evening goes on, over all seats and evenings."""
    lowest, low, median, high, highest = np.percentile(result.winnings, [5, 25, 50, 75, 95], (0, 2))
    hands = result.checkpoints
    axes.fill_between(hands, lowest, highest, color=_BLUE, alpha=0.15, lw=0, label="9 in 10")
    axes.fill_between(hands, low, high, color=_BLUE, alpha=0.35, lw=0, label="half of players")
    axes.plot(hands, median, color=_BLUE, label="median")
    axes.axhline(0, color="black", linewidth=0.6)
    axes.set(title="How stacks drift", xlabel="hands played", ylabel="tokens up or down")
    axes.margins(x=0)
    axes.legend(loc="upper left", frameon=False)


def _png_of(figure: "Figure") -> bytes:
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=120, bbox_inches="tight")
    return png.getvalue()


def _draw_matrix(
    axes: "Axes",
    names: Sequence[str],
    values: np.typing.NDArray[np.float64],
    texts: dict[tuple[int, int], str],
) -> None:
    limit = float(np.nanmax(np.abs(values))) or 1.0
    axes.imshow(values, cmap="RdBu", vmin=-limit, vmax=limit, aspect="auto")
    for (row, column), text in texts.items():
        colour = "white" if abs(values[row, column]) > 0.6 * limit else "black"
        axes.text(column, row, text, ha="center", va="center", fontsize=8, color=colour)
    places, labels = range(len(names)), _labels(names)
    axes.set_xticks(places, labels, rotation=30, ha="right", rotation_mode="anchor", **_AS_TYPED)
    axes.set_yticks(places, labels, **_AS_TYPED)
    axes.set_facecolor("0.8")


def _labels(names: Sequence[str]) -> list[str]:
    """A file name may hold bytes that are no text, which no font can draw."""
    return [textwrap.fill(name.encode(errors="replace").decode(), _LABEL_WIDTH) for name in names]
