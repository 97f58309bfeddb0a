"""A bar chart with intervals."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from sevens_training.evaluation.intervals import Estimate
from sevens_training.evaluation.pictures import png_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def new_chart() -> tuple["Figure", "Axes"]:
    from matplotlib.figure import Figure  # It takes a while to import, and few runs need it.

    axes = (figure := Figure(figsize=(6.4, 2.8))).subplots()
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_axisbelow(True)
    axes.grid(axis="y", color="0.9")
    return figure, axes


def bar_chart(bars: Mapping[str, Estimate | None], across: str, up: str, scale: int = 1) -> bytes:
    figure, axes = new_chart()
    axes.bar(list(bars), [scale * e.value if e else 0 for e in bars.values()], color="#0072B2")
    for place, each in enumerate(bars.values()):
        if each:
            axes.plot([place] * 2, [scale * each.low, scale * each.high], "k", linewidth=1)
        else:  # A missing bar would read as zero.
            axes.text(place, 0, " too few", rotation=90, ha="center", va="bottom", fontsize=7)
    axes.axhline(0, color="black", linewidth=0.6)
    axes.set(xlabel=across, ylabel=up)
    return png_of(figure)
