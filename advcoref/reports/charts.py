"""Plots. Each is drawn as SVG for a page, and again as PDF for one column of a paper, in colour or grey."""

import io
import re
import textwrap
import warnings
from base64 import b64encode
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from math import ceil
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from ..core.errors import printable
from ..core.files import write_bytes, write_text

# Grey for the baseline, then colours that the colour-blind can tell apart (after Okabe and Ito).
COLOURS = ("#5b6472", "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6f4e9c")
MARKERS = dict(zip(COLOURS, "Xos^Dv<P", strict=True))  # which tell them apart in greyscale
PAGE_WIDTH, COLUMN_WIDTH = 4.2, 3.03  # inches. The second is a column of ACL's template
COLUMN_HEIGHT = 7.5  # inches of rows on one page of a PDF
LONGEST_LABEL = 34
STYLE = Path(__file__).with_suffix(".mplstyle")
PRINT_STYLE: dict[Any, Any] = {
    "font.size": 7.5,
    **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"), "black"),
    **dict.fromkeys(("axes.edgecolor", "xtick.color", "ytick.color"), "#555555"),
}


@dataclass(frozen=True)
class Plot:
    """Each of its functions sizes and fills a figure."""

    on_screen: Callable[[Figure], None]
    in_print: Sequence[Callable[[Figure], None]]  # several, if it is taller than a page

    @cached_property
    def svg(self) -> str:
        """For the inside of a page."""
        metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        with _figure() as figure:
            self.on_screen(figure)
            figure.savefig(stream := io.StringIO(), format="svg", transparent=True, metadata=metadata)
        svg = stream.getvalue()
        # Groups' ids would repeat from plot to plot, and a page needs no namespaces.
        opening, _, body = svg[svg.index("<svg") :].partition(">")
        return re.sub(r' xmlns\S*="[^"]*"', "", opening) + ">" + re.sub(r'<g id="[^"]*"', "<g", body)

    @cached_property
    def pdf(self) -> bytes:
        stream = io.BytesIO()
        # With no date it repeats. The fonts are embedded on closing, which must be within the style too.
        with _figure(PRINT_STYLE) as figure, PdfPages(stream, metadata={"CreationDate": None}) as pages:
            for draw in self.in_print:
                figure.clear()
                draw(figure)
                pages.savefig(figure)
        return stream.getvalue()


class Chart(NamedTuple):
    """A plot on a page, which holds its PDF behind a link."""

    caption: str
    plot: Plot

    @property
    def file_name(self) -> str:
        return f"{'-'.join(re.findall('[a-z0-9]+', self.caption.lower()))[:60] or 'plot'}.pdf"

    @property
    def pdf_address(self) -> str:
        return f"data:application/pdf;base64,{b64encode(self.plot.pdf).decode()}"


class Line(NamedTuple):
    xs: Sequence[float]
    ys: Sequence[float]
    colour: str
    is_noise: bool = False


class Range(NamedTuple):
    label: str
    value: float
    interval: Sequence[float]
    colour: str
    margin: float = 0.0  # shaded, to each side of zero
    remark: str = ""


def colour(number: int) -> str:
    """Grey for 0, and then the colours in turn."""
    return COLOURS[number and 1 + (number - 1) % (len(COLOURS) - 1)]


def write_plot(plot: Plot | None, svg: Path) -> None:
    """Write `svg`, and the PDF beside it. With no plot, an earlier one's files are removed."""
    if plot:
        write_text(svg, standalone(plot.svg))
        write_bytes(svg.with_suffix(".pdf"), plot.pdf)
    else:
        svg.unlink(missing_ok=True)
        svg.with_suffix(".pdf").unlink(missing_ok=True)


def line_chart(
    lines: Sequence[Line],
    x_label: str,
    y_label: str,
    legend: Mapping[str, str] | None = None,
    *,
    from_zero_by_ratios: bool = False,
) -> Plot:
    """`legend` gives the colours by name. Only the PDF shows it, since a page has one for all its plots."""

    def draw(figure: Figure, for_print: bool = False) -> None:
        drawn = {
            name: shade for name, shade in (legend or {}).items() if shade in {line.colour for line in lines}
        }
        marks = _legend_marks(drawn) if len(drawn) > 1 else {}
        if any(line.is_noise for line in lines):
            marks = marks or {"attack": Line2D([], [], color="black", lw=1)}
            marks["noise"] = Line2D([], [], color="black", lw=1, ls="--")
        axes = _axes(
            figure, (COLUMN_WIDTH, 2.0) if for_print else (PAGE_WIDTH, 2.9), marks if for_print else {}
        )
        for xs, ys, shade, is_noise in lines:
            markers = {"marker": MARKERS[shade], "markevery": 1 + len(xs) // 13, "ms": 4, "mew": 0}
            style: dict[str, Any] = markers | {"ls": "--" if is_noise else "-", "lw": 1 if for_print else 1.5}
            axes.plot(xs, ys, color=shade, alpha=0.85, **style)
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

    return Plot(draw, [partial(draw, for_print=True)])


def interval_chart(ranges: Sequence[Range], x_label: str, *, wide: bool = False) -> Plot:
    """A row for each range, under its label and its remark."""
    reach = 1.1 * max(abs(bound) for bar in ranges for bound in (*bar.interval, bar.margin)) or 1
    wrapped = {bar.label: _wrapped(bar.label, 46 - max(len(bar.remark) for bar in ranges)) for bar in ranges}
    row_height = 0.44 if "\n" in "".join(wrapped.values()) else 0.3

    def draw(figure: Figure, ranges: Sequence[Range] = ranges, for_print: bool = False) -> None:
        if for_print:
            labels = [wrapped[bar.label] for bar in ranges]
            size = COLUMN_WIDTH, 0.5 + len(ranges) * row_height
        else:
            labels = [_shortened(bar.label, (1 + wide) * LONGEST_LABEL) for bar in ranges]
            size = (1.6 if wide else 1) * PAGE_WIDTH, 0.75 + 0.5 * len(ranges)
        axes = _axes(figure, size)
        axes.axvline(0, color="#8b93a1", lw=1)
        behind = {"facecolor": "white", "edgecolor": "none", "pad": 1}
        text: dict[str, Any] = {"transform": axes.get_yaxis_transform(), "bbox": behind, "va": "bottom"}
        text["size"] = 7.5 if for_print else 9
        for row, (label, bar) in enumerate(zip(labels, ranges, strict=True)):
            if bar.margin:
                axes.fill_betweenx([row - 0.14, row + 0.14], -bar.margin, bar.margin, color="#dfe2e8", lw=0)
            axes.plot(bar.interval, [row, row], color=bar.colour, lw=1.5 if for_print else 2.5)
            axes.plot(bar.value, row, "o", color=bar.colour, ms=6 if for_print else 8, mec="white")
            axes.text(0.01, row - 0.2, label, **text)
            if bar.remark:
                axes.text(1, row - 0.2, bar.remark, ha="right", color=bar.colour, style="italic", **text)
        axes.set(xlim=(-reach, reach), ylim=(len(ranges) - 0.6, -0.8), yticks=[], xlabel=x_label)
        axes.spines["left"].set_visible(False)

    return Plot(draw, [partial(draw, ranges=page, for_print=True) for page in _pages(ranges, row_height)])


def grouped_interval_chart(
    ranges: Sequence[Range], x_label: str, legend: Mapping[str, str] | None = None
) -> Plot:
    """A row for each label, with a bar for each colour. `legend` gives the colours by name."""
    labels, colours = (
        list(dict.fromkeys(getattr(bar, name) for bar in ranges)) for name in ("label", "colour")
    )

    has_two_lines = any("\n" in _wrapped(label, 22) for label in labels)
    row_height = max(0.08 + 0.065 * len(colours), 0.24 * has_two_lines)

    def draw(figure: Figure, labels: Sequence[str] = labels, for_print: bool = False) -> None:
        if for_print:
            names = [_wrapped(label, 22) for label in labels]
            size = COLUMN_WIDTH, 0.45 + len(labels) * row_height
        else:
            names = list(map(_shortened, labels))
            size = 1.5 * PAGE_WIDTH, 0.7 + len(labels) * (0.14 + 0.09 * len(colours))
        axes = _axes(figure, size, _legend_marks(legend or {}))
        for row in range(0, len(labels), 2):
            axes.axhspan(row - 0.5, row + 0.5, color="#f2f4f7", lw=0)
        axes.axvline(0, color="#8b93a1", lw=1)
        for label, value, bounds, shade, *_ in (bar for bar in ranges if bar.label in labels):
            height = labels.index(label) + 0.8 * ((colours.index(shade) + 0.5) / len(colours) - 0.5)
            axes.plot(bounds, [height, height], color=shade, lw=1 if for_print else 2, solid_capstyle="round")
            axes.plot(value, height, MARKERS[shade], color=shade, ms=4 if for_print else 5.5, mew=0)
        axes.set_yticks(range(len(labels)), names)
        axes.tick_params(axis="y", length=0)
        axes.set(ylim=(len(labels) - 0.5, -0.5), xlabel=x_label)
        axes.spines["left"].set_visible(False)

    return Plot(draw, [partial(draw, labels=page, for_print=True) for page in _pages(labels, row_height)])


def standalone(svg: str) -> str:
    """A plot's SVG as a file of its own, which can be read on a dark page too."""
    spaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    opening, _, body = svg.removeprefix("<svg").partition(">")
    return f'<svg {spaces}{opening}>\n <rect width="100%" height="100%" fill="white"/>{body}'


@contextmanager
def _figure(style: dict[Any, Any] | None = None) -> Iterator[Figure]:
    # matplotlib warns of letters that its own font lacks, though a browser draws them.
    with matplotlib.rc_context(style, STYLE), warnings.catch_warnings(action="ignore", category=UserWarning):
        yield Figure(layout="constrained")


def _pages(rows: Sequence[Any], row_height: float) -> list[Sequence[Any]]:
    size = ceil(len(rows) / ceil(len(rows) * row_height / COLUMN_HEIGHT))
    return [rows[start : start + size] for start in range(0, len(rows), size)]


def _axes(figure: Figure, size: tuple[float, float], legend: Mapping[str, Line2D] | None = None) -> Axes:
    """The figure's axes, of that width and height in inches, with room added above them for the legend."""
    (width, height), names = size, list(map(_shortened, legend or ()))
    if legend:
        letter = matplotlib.rcParams["font.size"] / 120  # its mean width, in inches
        columns = max(1, int(width / (letter * (max(map(len, names)) + 5))))
        height += 2.6 * letter * ceil(len(names) / columns)
        spacing: dict[str, Any] = {"columnspacing": 1, "handletextpad": 0.4, "borderpad": 0, "frameon": False}
        figure.legend(legend.values(), names, loc="outside upper center", ncols=columns, **spacing)
    figure.set_size_inches(width, height)
    return figure.add_subplot()


def _legend_marks(colours: Mapping[str, str]) -> dict[str, Line2D]:
    return {
        name: Line2D([], [], color=shade, marker=MARKERS[shade], ms=5, mew=0)
        for name, shade in colours.items()
    }


def _shortened(label: str, longest: int = LONGEST_LABEL) -> str:
    return printable(label if len(label) <= longest else f"{label[: longest - 1]}…")


def _wrapped(label: str, width: int) -> str:
    return textwrap.fill(_shortened(label, 2 * width), width, max_lines=2, placeholder="…")
