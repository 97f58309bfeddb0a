"""Bar charts with intervals."""

import io
import textwrap
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from sevens_training.findings.ratios import Estimate

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
_COLOURS = ("#999999", "#E69F00", "#0072B2", "#009E73")
_COLUMNS = 2
_LABEL_WIDTH = 12
_PANEL_INCHES = (5.2, 2.4)
_LEGEND_INCHES = 0.4


class Panel(NamedTuple):
    title: str
    labels: Sequence[str]
    series: Mapping[str, Sequence[Estimate | None]]
    """An estimate for each label. Every panel of a chart has the same series."""
    in_tokens: bool = False
    """Whether the estimates are in tokens. Otherwise they are shares."""


class Chart(NamedTuple):
    name: str
    description: str
    panels: Sequence[Panel]
    """Two to a row."""
    same_scale: bool = True
    """Across each row."""


def chart_png(chart: Chart) -> bytes:
    from matplotlib.figure import Figure  # It takes a while to import, and few runs need it.

    rows, (width, height) = len(chart.panels) // _COLUMNS, _PANEL_INCHES
    figure = Figure(figsize=(_COLUMNS * width, rows * height + _LEGEND_INCHES))
    inch = 1 / figure.get_figheight()
    figure.subplots_adjust(0.06, 0.5 * inch, 0.99, 1 - 0.65 * inch, wspace=0.14, hspace=0.45)
    grid = figure.subplots(rows, _COLUMNS, sharey="row" if chart.same_scale else False)
    for axes, panel in zip(grid.flat, chart.panels, strict=True):
        _draw(axes, panel)
    bars, names = grid.flat[0].get_legend_handles_labels()
    if len(names) > 1:
        figure.legend(bars, names, loc="upper center", ncols=len(names), frameon=False)
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=100)
    return png.getvalue()


def _draw(axes: "Axes", panel: Panel) -> None:
    width, scale = 0.8 / len(panel.series), 1 if panel.in_tokens else 100
    for index, (name, estimates) in enumerate(panel.series.items()):
        shift = (index - (len(panel.series) - 1) / 2) * width
        places = [place + shift for place in range(len(panel.labels))]
        heights = [scale * each.value if each else 0 for each in estimates]
        axes.bar(places, heights, width, label=name, color=_COLOURS[index])
        for place, each in zip(places, estimates, strict=True):
            if each:
                axes.plot([place] * 2, [scale * each.low, scale * each.high], "k", linewidth=1)
            else:  # A missing bar would read as zero.
                axes.text(place, 0, " too few", rotation=90, ha="center", va="bottom", fontsize=7)
    axes.axhline(0, color="black", linewidth=0.6)
    labels = [textwrap.fill(label, _LABEL_WIDTH) for label in panel.labels]
    axes.set_xticks(range(len(labels)), labels)
    axes.set_ylabel("tokens" if panel.in_tokens else "%")
    axes.set_title(panel.title, fontsize=10)
    axes.tick_params(labelsize=8.5)
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_axisbelow(True)
    axes.grid(axis="y", color="0.9")
