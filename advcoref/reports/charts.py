"""The report's plots, as SVG to put inside a page. Each is small enough for a phone."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

# Grey for the baseline, then colours that the colour-blind can tell apart (after Okabe and Ito).
COLOURS = ("#5b6472", "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6f4e9c")
WIDTH = 4.2  # inches
LONGEST_LABEL = 34
STYLE = Path(__file__).with_suffix(".mplstyle")


class Line(NamedTuple):
    xs: Sequence[float]
    ys: Sequence[float]
    colour: str
    dashed: bool = False


class Range(NamedTuple):
    label: str
    value: float
    interval: Sequence[float]
    colour: str


def colour(place: int) -> str:
    return COLOURS[place and 1 + (place - 1) % (len(COLOURS) - 1)]


def line_chart(
    lines: Sequence[Line], x_label: str, y_label: str, *, from_zero_by_ratios: bool = False
) -> str:
    with _axes(2.9) as axes:
        for xs, ys, own, dashed in lines:
            marker = "o" if len(xs) <= 12 else ""
            axes.plot(xs, ys, color=own, ls="--" if dashed else "-", lw=1.5, marker=marker, ms=3, alpha=0.85)
        ticks = sorted({x for line in lines for x in line.xs})
        if from_zero_by_ratios and ticks[-1] > 0:
            axes.set_xscale("symlog", linthresh=ticks[1], linscale=0.5)
            ticks = ticks[:: 1 + len(ticks) // 9]
            axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
            axes.minorticks_off()
        else:
            axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        axes.set(xlabel=x_label, ylabel=y_label)
        axes.grid(axis="y")
        return _svg(axes)


def interval_chart(ranges: Sequence[Range], x_label: str) -> str:
    with _axes(0.75 + 0.5 * len(ranges)) as axes:
        axes.axvline(0, color="#8b93a1", lw=1)
        behind = {"facecolor": "white", "edgecolor": "none", "pad": 1}
        for row, (label, value, bounds, own) in enumerate(ranges):
            axes.plot(bounds, [row, row], color=own, lw=2.5, solid_capstyle="round")
            axes.plot(value, row, "o", color=own, ms=8, mec="white")
            short = label if len(label) <= LONGEST_LABEL else f"{label[: LONGEST_LABEL - 1]}…"
            axes.text(0, row - 0.25, short, transform=axes.get_yaxis_transform(), size=9, bbox=behind)
        reach = 1.1 * max(abs(bound) for own in ranges for bound in own.interval) or 1
        axes.set(xlim=(-reach, reach), ylim=(len(ranges) - 0.6, -0.7), yticks=[], xlabel=x_label)
        axes.spines["left"].set_visible(False)
        return _svg(axes)


@contextmanager
def _axes(height: float) -> Iterator[Axes]:
    # matplotlib warns of letters that its own font lacks, but the browser draws the text.
    with matplotlib.rc_context(fname=STYLE), warnings.catch_warnings(action="ignore", category=UserWarning):
        yield Figure(figsize=(WIDTH, height), layout="constrained").add_subplot()


def _svg(axes: Axes) -> str:
    stream, figure = io.StringIO(), axes.get_figure(root=True)
    assert figure
    figure.savefig(
        stream, format="svg", transparent=True, metadata=dict.fromkeys(("Creator", "Date", "Format", "Type"))
    )
    svg = stream.getvalue()
    # Groups' ids would repeat from plot to plot, and a page needs no namespaces.
    opening, _, body = svg[svg.index("<svg") :].partition(">")
    return re.sub(r' xmlns\S*="[^"]*"', "", opening) + ">" + re.sub(r'<g id="[^"]*"', "<g", body)
