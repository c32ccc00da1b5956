"""Tables and plots as they go into a paper."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from advcoref.core.tables import Cell, Table
from advcoref.reports.ablation import ablation_blocks
from advcoref.reports.charts import (
    Line,
    Range,
    colour,
    grouped_interval_chart,
    interval_chart,
    line_chart,
    write_plot,
)
from advcoref.reports.latex import to_latex
from advcoref.studies.analysis.summary import read_summary

NAME = "<b>[a|b]\n\n*c* \\input{d} 5% & $e_f$ #~^ Zoë ε≤1 中"
FIGURE = Cell("-1.50 ± 0.20", best=True, significant=True)
HARD_TABLES = [
    Table(NAME, [NAME, "F1"], [[NAME, FIGURE], ["[x]", None]]),
    Table("Wide", ["Arm", *(f"perturbation {n}" for n in range(30))], [["none", *[FIGURE] * 30]]),
    Table("Long", ["Arm", "F1"], [[f"arm {n} " + "x" * (n % 90), 1.0] for n in range(120)]),
    *[Table("Same title", ["Arm", "F1"], [["none", 1.0]])] * 60,
    Table("", ["McNemar", "p"], [["all", 0.5]]),
]
ARTICLE = r"""\documentclass[twocolumn,11pt]{article}
\usepackage[a4paper,margin=2.5cm]{geometry}\usepackage{booktabs,graphicx}
\begin{document}See Table~\ref{tab:hard-wide}.\input{study}\clearpage\input{hard}\end{document}"""
LEGEND = {"none": colour(0), "fgsm-span": colour(1), "a long name for a third system": colour(2)}
RANGES = [
    Range(f"perturbation:rate={n}", n, (n - 1, n + 1), shade, 1, "helps")
    for n in range(3)
    for shade in LEGEND.values()
]
PLOTS = [
    line_chart([Line([0, 1, 2], [3, 2, 1], shade) for shade in LEGEND.values()], "eps", "F1", LEGEND),
    interval_chart(RANGES * 5, "Difference"),
    grouped_interval_chart(RANGES, "Change", LEGEND),
]


def test_a_tex_file_holds_only_tables_each_with_a_caption_and_its_own_label():
    latex = to_latex(["A paragraph.", *HARD_TABLES], "hard")
    table = re.compile(r"\\begin\{(table\*?)\}.*?\\end\{table\*?\}", re.DOTALL)
    assert not re.sub(r"%.*|\\extrafloats\{\d+\}", "", table.sub("", latex)).strip()
    labels = re.findall(r"\\caption\{.+\}\n\\label\{(tab:[a-z0-9:-]+)\}", latex)
    assert len(set(labels)) == len(table.findall(latex)) > len(HARD_TABLES)
    assert all(latex.count(f"arm {n} ") + latex.count(f"arm {n}\\\\") == 1 for n in range(120))
    assert latex.count(r"\textbf{$-$1.50 $\pm$ 0.20}\rlap{$^{*}$}") == 31


@pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs LaTeX")
def test_tables_compile_in_two_columns_and_text_stays_text(tmp_path):
    study = read_summary(Path(__file__).parents[2] / "results" / "adversaries")
    (tmp_path / "study.tex").write_text(to_latex(ablation_blocks(study), "study"), "utf-8")
    (tmp_path / "hard.tex").write_text(to_latex(HARD_TABLES, "hard"), "utf-8")
    (tmp_path / "paper.tex").write_text(ARTICLE, "utf-8")
    for _ in range(2):  # the second time resolves the references
        command = ["pdflatex", "-interaction=nonstopmode", "paper.tex"]
        log = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace").stdout
    assert not re.findall(r"^!.*|Overfull.*|.*Warning: (?!Text page).*", log, re.MULTILINE)
    text = subprocess.check_output(["pdftotext", "paper.pdf", "-"], cwd=tmp_path).decode()
    assert all(part in text for part in ("<b>[a|b]", "\\input{d}", "5% & $e", "arm 119"))


@pytest.mark.parametrize("plot", PLOTS, ids=["lines", "intervals", "grouped"])
def test_every_plot_has_a_pdf_that_fits_a_column(plot, tmp_path):
    write_plot(plot, tmp_path / "plot.svg")
    pdf = (tmp_path / "plot.pdf").read_bytes()
    sizes = [map(float, size) for size in re.findall(rb"/MediaBox \[ 0 0 (\S+) (\S+) \]", pdf)]
    assert sizes and all(width / 72 <= 3.04 and height / 72 <= 9 for width, height in sizes)
    assert b"/Type3" not in pdf  # publishers refuse it
    write_plot(None, tmp_path / "plot.svg")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("plot", [PLOTS[0], PLOTS[2]], ids=["lines", "grouped"])
def test_systems_differ_by_shape_and_are_named_in_the_pdf(plot):
    from matplotlib.figure import Figure

    plot.in_print[0](figure := Figure(layout="constrained"))
    shapes = {
        line.get_color(): line.get_marker() for line in figure.axes[0].lines if line.get_marker() != "None"
    }
    assert len(set(shapes.values())) == len(LEGEND)
    assert [text.get_text() for text in figure.legends[0].texts] == list(LEGEND)
