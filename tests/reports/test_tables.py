import csv
import io

from markdown_it import MarkdownIt

from advcoref.experiments.summary import _comparison
from advcoref.reports.markup import to_csv, to_latex, to_markdown
from advcoref.reports.verdicts import verdicts
from advcoref.scoring.effects import Effect
from advcoref.tables import Cell, Table
from advcoref_cli.output import show

NAME = "<b>[bold]a|b[/bold]\n\n*c* \\input{d} 5% & $e_f$ #~^ ![g](h)"
TABLE = Table(NAME, [NAME, "F1"], [[Cell(NAME), Cell("-1.50 ± 0.20", best=True, significant=True)]])


def test_markdown_keeps_text_as_text():
    tokens = MarkdownIt("commonmark").enable("table").parse(to_markdown([TABLE, NAME]))
    inlines = [token.children for token in tokens if token.type == "inline"]
    assert {child.type for own in inlines for child in own} == {"text", "strong_open", "strong_close"}
    name = " ".join(NAME.split())
    texts = ["".join(child.content for child in own) for own in inlines]
    assert texts == [name, name, "F1", name, "-1.50 ± 0.20 *", name]


def test_latex_keeps_text_as_text():
    escaped = (
        r"\textless{}b\textgreater{}{[}bold{]}a\textbar{}b{[}/bold{]} {*}c{*} \textbackslash{}input\{d\} "
        r"5\% \& \$e\_f\$ \#\textasciitilde{}\textasciicircum{} !{[}g{]}(h)"
    )
    latex = to_latex([TABLE, NAME])
    assert latex.count(escaped) == 4
    assert rf"{escaped} & \textbf{{$-$1.50 $\pm$ 0.20}}$^{{*}}$ \\" in latex


def test_csv_keeps_text_as_text_and_numbers_as_numbers():
    names = ["=1+1", "+x", "-x", "@x", 'a,"b"\nc']
    rows = list(csv.reader(io.StringIO(to_csv([{"arm": name, "low": -1.5, "p": None} for name in names]))))
    assert [row[0] for row in rows] == ["arm", "'=1+1", "'+x", "'-x", "'@x", 'a,"b"\nc']
    assert rows[1][1:] == ["-1.5", ""]


def test_the_terminal_keeps_text_as_text(cli, capsys):
    show([TABLE])
    assert capsys.readouterr().out.count("[bold]a|b[/bold]") == 3


def test_verdicts_follow_the_corrected_p_value():
    def figures(difference, p_holm, seeds=3):
        return {
            "conll_f1": {"versus_baseline": _comparison(Effect(difference, seeds, 30, 0.01, 0, 0), p_holm, 2)}
        }

    summary = {
        "test_sets": {key: {"title": key, "kind": "clusters"} for key in "ABC"},
        "arms": [
            {
                "name": "x",
                "figures": {"A": figures(2, 0.0004), "B": figures(-1, 0.02), "C": figures(0.5, 0.07)},
            },
            {"name": "y", "figures": dict.fromkeys("ABC", figures(9, 0.001, seeds=1))},
        ],
    }
    assert verdicts(summary) == [
        "x is better than the baseline on A (+2.00, p < 0.001). x is worse than the baseline on B (-1.00, "
        "p = 0.020). It is within noise of the baseline on C. On C the difference is +0.50, and it would "
        "have to reach ±0.62 to show.",  # t = 6.205 at 0.05 / 2, with two degrees of freedom
        "y is undecided on every test set: a verdict takes at least two paired seeds and two documents.",
    ]
