"""One file and one line in the catalogue put a benchmark in every command."""

import json
import runpy
from pathlib import Path

import pytest
import tiny

from advcoref.evaluation.catalogue import TASKS


@pytest.fixture
def listed():
    TASKS.append(runpy.run_path(Path(__file__).with_name("new_benchmark.py"))["FirstLinks"]())
    yield
    TASKS.pop()


def test_it_is_evaluated_compared_reported_and_published(cli, listed, run):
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


def test_it_joins_an_ablation(cli, listed, tiny_encoder, tmp_path):
    options = ("--max-steps=30", "--seeds=1", "--renamings=1", "--jobs=1", "--out", tmp_path)
    outcome = cli("ablate", *tiny.flags(tiny_encoder), *options)
    assert outcome.status == 0, outcome.stderr
    arm = json.loads((tmp_path / "ablation.json").read_bytes())["arms"][1]
    measured = cli("evaluate", tmp_path / arm["runs"][0], "--data=first-links", "--json").json["found"]
    assert arm["figures"]["first-links"]["found"]["mean"] == pytest.approx(measured)
    assert cli("report", tmp_path).status == 0
    for text in (
        outcome.stdout,
        *((tmp_path / name).read_text("utf-8") for name in ("tables.md", "report.html")),
    ):
        assert "First links (10 documents)" in text and f"{measured:.2f}" in text
