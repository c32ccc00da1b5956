"""The report's plots, as SVG to put inside a page. Each is small enough for a phone."""

import io
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from ..core.errors import printable

# Grey for the baseline, then colours that the colour-blind can tell apart (after Okabe and Ito).
COLOURS = ("#5b6472", "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6f4e9c")
WIDTH = 4.2  # inches
LONGEST_LABEL = 34
STYLE = Path(__file__).with_suffix(".mplstyle")


class Chart(NamedTuple):
    caption: str
    svg: str


class Plot(NamedTuple):
    svg: str
    pdf: bytes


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
    margin: float = 0.0  # shaded, to each side of zero
    remark: str = ""


def colour(place: int) -> str:
    return COLOURS[place and 1 + (place - 1) % (len(COLOURS) - 1)]


def line_chart(
    lines: Sequence[Line], x_label: str, y_label: str, *, from_zero_by_ratios: bool = False
) -> str:
    with _axes(2.9) as axes:
        for xs, ys, shade, dashed in lines:
            marker = "o" if len(xs) <= 12 else ""
            axes.plot(
                xs, ys, color=shade, ls="--" if dashed else "-", lw=1.5, marker=marker, ms=3, alpha=0.85
            )
        ticks = sorted({x for line in lines for x in line.xs})
        if from_zero_by_ratios and ticks[-1] > 0:
            axes.set_xscale("symlog", linthresh=ticks[1], linscale=0.5)
            ticks = ticks[:: 1 + len(ticks) // 9]
            axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
            axes.minorticks_off()
        else:
            axes.xaxis.set_major_locator(MaxNLocator(5, integer=ticks[-1] > 1))
        axes.set(xlabel=x_label, ylabel=y_label)
        axes.grid(axis="y")
        return _svg(axes)


def interval_chart(ranges: Sequence[Range], x_label: str, *, wide: bool = False) -> str:
    scale = 1.6 if wide else 1
    with _axes(0.75 + 0.5 * len(ranges), scale * WIDTH) as axes:
        axes.axvline(0, color="#8b93a1", lw=1)
        behind = {"facecolor": "white", "edgecolor": "none", "pad": 1}
        text: dict[str, Any] = {"transform": axes.get_yaxis_transform(), "size": 9, "bbox": behind}
        for row, bar in enumerate(ranges):
            if bar.margin:
                axes.fill_betweenx([row - 0.16, row + 0.16], -bar.margin, bar.margin, color="#e9ebef", lw=0)
            axes.plot(bar.interval, [row, row], color=bar.colour, lw=2.5, solid_capstyle="round")
            axes.plot(bar.value, row, "o", color=bar.colour, ms=8, mec="white")
            axes.text(0, row - 0.25, _shortened(bar.label, round(scale**1.5 * LONGEST_LABEL)), **text)
            if bar.remark:
                axes.text(1, row - 0.25, bar.remark, ha="right", color=bar.colour, **text)
        reach = 1.1 * max(abs(bound) for bar in ranges for bound in (*bar.interval, bar.margin)) or 1
        axes.set(xlim=(-reach, reach), ylim=(len(ranges) - 0.6, -0.7), yticks=[], xlabel=x_label)
        axes.spines["left"].set_visible(False)
        return _svg(axes)


def grouped_interval_chart(
    ranges: Sequence[Range], x_label: str, legend: Mapping[str, str] | None = None
) -> Plot:
    """A row for each label, with a bar for each colour. `legend` gives the colours by name."""
    labels, colours = (
        list(dict.fromkeys(getattr(bar, name) for bar in ranges)) for name in ("label", "colour")
    )
    with _axes(0.7 + len(labels) * (0.14 + 0.09 * len(colours)), 1.5 * WIDTH) as axes:
        for row in range(0, len(labels), 2):
            axes.axhspan(row - 0.5, row + 0.5, color="#f2f4f7", lw=0)
        axes.axvline(0, color="#8b93a1", lw=1)
        for label, value, bounds, shade, *_ in ranges:
            height = labels.index(label) + 0.8 * ((colours.index(shade) + 0.5) / len(colours) - 0.5)
            axes.plot(bounds, [height, height], color=shade, lw=2, solid_capstyle="round")
            axes.plot(value, height, "o", color=shade, ms=5.5, mec="white", mew=0.7)
        axes.set_yticks(range(len(labels)), list(map(_shortened, labels)))
        axes.tick_params(axis="y", length=0)
        if legend:
            marks = [Line2D([], [], color=shade, marker="o", lw=2) for shade in legend.values()]
            place: dict[str, Any] = {"loc": "lower center", "bbox_to_anchor": (0.5, 1), "ncols": 4}
            axes.legend(marks, list(map(_shortened, legend)), frameon=False, **place)
        axes.set(ylim=(len(labels) - 0.5, -0.5), xlabel=x_label)
        axes.spines["left"].set_visible(False)
        return Plot(_svg(axes), _pdf(axes))


def standalone(svg: str) -> str:
    """A chart as a file of its own, which can be read on a dark page too."""
    spaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    opening, _, body = svg.removeprefix("<svg").partition(">")
    return f'<svg {spaces}{opening}>\n <rect width="100%" height="100%" fill="white"/>{body}'


def _shortened(label: str, longest: int = LONGEST_LABEL) -> str:
    return printable(label if len(label) <= longest else f"{label[: longest - 1]}…")


@contextmanager
def _axes(height: float, width: float = WIDTH) -> Iterator[Axes]:
    # matplotlib warns of letters that its own font lacks, but the browser draws the text.
    with matplotlib.rc_context(fname=STYLE), warnings.catch_warnings(action="ignore", category=UserWarning):
        yield Figure(figsize=(width, height), layout="constrained").add_subplot()


def _pdf(axes: Axes) -> bytes:
    stream, figure = io.BytesIO(), axes.get_figure(root=True)
    assert figure
    figure.savefig(stream, format="pdf", metadata={"CreationDate": None})  # so that it repeats
    return stream.getvalue()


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
