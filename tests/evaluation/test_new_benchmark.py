"""One file and one line in the catalogue put a benchmark in every command. test_ablate.py has `ablate`."""

from pathlib import Path

import pytest


def test_it_is_evaluated_compared_reported_and_published(cli, new_benchmark, run):
    found = cli("evaluate", run, "--data", "first-links", "--json").json["found"]
    assert 0 < found < 100
    assert "first-links" in cli("data", "list").stdout
    assert cli("compare", run, run, "--json").json["results"]["first-links-test"]["a"] == pytest.approx(found)
    assert cli("report", run).status == cli("push-to-hub", run, "--dry-run", "--out", "export").status == 0
    shown = [
        cli(*command).stdout for command in (("evaluate", run, "--data=first-links"), ("compare", run, run))
    ]
    written = [path.read_text("utf-8") for path in (run / "report.html", Path("export/README.md"))]
    for text in (*shown, *written):
        assert "Share found" in text and f"{found:.2f}" in text
