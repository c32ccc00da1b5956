import csv
import io
import re

import pytest
from markdown_it import MarkdownIt
from summaries import summary_of

from advcoref.core.tables import Cell, Table
from advcoref.reports.markup import to_csv, to_markdown
from advcoref.reports.verdicts import shown_finding, verdicts
from advcoref.scoring.effects import Effect
from advcoref.studies.analysis.summary import Comparison
from advcoref.studies.analysis.verdicts import judge
from advcoref_cli.output import show

NAME = "<b>[bold]a|b[/bold]\n\n*c* \\input{d} 5% & $e_f$ #~^ ![g](h)"
TABLE = Table(NAME, [NAME, "F1"], [[Cell(NAME), Cell("-1.50 ± 0.20", best=True, significant=True)]])


def test_markdown_keeps_text_as_text():
    tokens = MarkdownIt("commonmark").enable("table").parse(to_markdown([TABLE, NAME]))
    inlines = [token.children for token in tokens if token.type == "inline"]
    assert {child.type for children in inlines for child in children} == {
        "text",
        "strong_open",
        "strong_close",
    }
    name = " ".join(NAME.split())
    texts = ["".join(child.content for child in children) for children in inlines]
    assert texts == [name, name, "F1", name, "-1.50 ± 0.20 *", name]


def test_csv_keeps_text_as_text_and_numbers_as_numbers():
    names = ["=1+1", "+x", "-x", "@x", 'a,"b"\nc']
    rows = list(csv.reader(io.StringIO(to_csv([{"arm": name, "low": -1.5, "p": None} for name in names]))))
    assert [row[0] for row in rows] == ["arm", "'=1+1", "'+x", "'-x", "'@x", 'a,"b"\nc']
    assert rows[1][1:] == ["-1.5", ""]


def test_the_terminal_keeps_text_as_text(cli, capsys):
    show([TABLE])
    assert capsys.readouterr().out.count("[bold]a|b[/bold]") == 3


def test_verdicts_follow_the_corrected_p_value_and_the_margin():
    def versus(difference, p_holm, seeds=3):
        return judge(Effect(difference, seeds, 30, 0.01, 0, 0), p_holm, 2, 1)

    # With two degrees of freedom the interval is ±0.43, so 0.56 lies just within the margin.
    tests = {"A": versus(2, 0.0004), "B": versus(-1, 0.02), "C": versus(0.58, 0.07), "D": versus(-0.56, 0.07)}
    summary = summary_of({"x": tests, "y": dict.fromkeys(tests, versus(0, 0.001, seeds=1))})
    of_x, of_y = verdicts(summary)
    # 0.62 is the difference that would show: t = 6.205 at 0.05 / 2, with two degrees of freedom.
    in_order = r"helps on A.*\+2.00.*hurts on B.*-1.00.*0.020.*equivalent.* D\b.*undecided on C.*\+0.58.*0.62"
    assert re.search(in_order, of_x) and "cannot tell" in of_y and "helps" not in of_y
    assert [comparison.verdict for comparison in tests.values()] == ["better", "worse", "noise", "noise"]


@pytest.mark.parametrize(
    ("verdict", "shown"),
    [("better", "helps"), ("worse", "hurts"), ("noise", "undecided"), ("undecided", "cannot tell")],
)
def test_a_verdict_of_format_version_1_is_shown_as_a_finding(verdict, shown):
    stored = {"difference": 1.0, "interval": [0.0, 2.0], "covers": ["seeds"], "verdict": verdict}
    stored |= {"p": 0.05, "p_holm": 0.05, "needed": 1.0}
    comparison = Comparison.from_json(stored)
    assert (shown_finding(comparison), comparison.to_json()) == (shown, stored)
    assert comparison.is_significant == (verdict in ("better", "worse"))


def test_a_wider_gap_is_never_said_to_help():
    assert judge(Effect(2, 3, 30, 0.01, 0, 0), 0.001, 1, 1, is_ranked=False).finding == "higher"
