import json
import shutil
from base64 import b64decode
from dataclasses import replace
from pathlib import Path

from pages import Page

from advcoref import Document, Span
from advcoref.core.runs import Run
from advcoref.data.corpus import open_corpus
from advcoref.data.formats import write_documents
from advcoref.leakage import Renamed
from advcoref.reports import page as report
from advcoref.reports.links import Outcomes, count_outcomes, find_breakage

MARKUP = '<script>"&$x^$</script>'
WORDS = ("Ada", "met", "Eve", "and", "she", "thanked", "the", "guest", ".", "Ada", "left", "it")
ADA, EVE, SHE, GUEST, ADA_AGAIN, IT = Span(0, 0), Span(2, 2), Span(4, 4), Span(6, 7), Span(9, 9), Span(11, 11)
STORY = Document("story", (WORDS,), ((ADA, SHE, ADA_AGAIN), (EVE, GUEST)))


def test_outcomes_by_kind():
    assert count_outcomes([STORY], [{SHE: EVE, ADA_AGAIN: ADA, IT: GUEST}], "en") == {
        "pronoun": Outcomes(right=0, wrong=1, missed=0, spurious=1),
        "name": Outcomes(right=1, wrong=0, missed=0, spurious=0),
        "noun": Outcomes(right=0, wrong=0, missed=1, spurious=0),
    }


def test_a_broken_link_is_shown_before_and_after():
    renamed = replace(STORY, sentences=(tuple(word.replace("Ada", "Zia") for word in WORDS),))
    before, after = {SHE: ADA, GUEST: EVE}, {SHE: EVE, ADA_AGAIN: ADA}
    found = find_breakage([STORY], Renamed([renamed], [], [(0,)], {}), [before], [after], most=5)
    assert (found.anaphors, found.broken, found.mended) == (2, 1, 1)  # Eve's chain was not renamed
    (passage,) = found.passages
    assert [phrase for phrase in passage.before if phrase[0]] == [
        ("right", [("Ada", True)]),
        ("anaphor", [("she", False)]),
    ]
    assert [phrase for phrase in passage.after if phrase[0]] == [
        ("wrong", [("Eve", False)]),
        ("anaphor", [("she", False)]),
    ]


def test_a_run_s_page_is_self_contained_and_escapes_the_corpus(cli, trained_run, tmp_path, monkeypatch):
    run = Run(shutil.copytree(trained_run, tmp_path / "run"))
    assert cli("attack", run.path, "--eps=1").status == 0
    assert cli("evaluate", run.path, "--no-leakage", "--seeds=1").status == 0

    def marked(documents):
        return [
            replace(
                document,
                doc_key=MARKUP + document.doc_key,
                sentences=tuple((*s[:-1], MARKUP) for s in document.sentences),
            )
            for document in documents
        ]

    for split in ("train", "test"):
        write_documents(marked(open_corpus("starter").documents(split)), tmp_path / "data" / f"{split}.jsonl")
    record = run.read_record()
    record.data["source"] = str(tmp_path / "data")
    run.write_record(record)
    assert cli("report", run.path).status == 0 and MARKUP not in Page(run.path / "report.html").text
    monkeypatch.setattr(report, "training_corpus", lambda *_, **__: open_corpus(tmp_path / "data"))
    monkeypatch.setattr(report, "fingerprint", lambda _: record.data["splits"]["test"]["hash"])

    def with_links_lost(documents, renamed, before, after, most):  # a tiny model may ignore names
        return find_breakage(documents, renamed, before, [{}] * len(after), most)

    monkeypatch.setattr(report, "find_breakage", with_links_lost)
    assert cli("report", run.path, "--passages=9").status == 0
    page = Page(run.path / "report.html")
    pdfs = [
        b64decode(address.partition(",")[2]) for address in page.addresses if "application/pdf" in address
    ]
    assert page.tags.count("svg") == sum(pdf.startswith(b"%PDF") for pdf in pdfs) == 4
    assert page.tags.count("article") > 0
    assert page.text.count(MARKUP) > page.tags.count("article")
    assert "script" not in page.tags
    assert all(address.startswith(("#", "data:")) for address in page.addresses)
    assert "://" not in (run.path / "report.html").read_text("utf-8")
    for expected in (f"{record.summary['test_f1']:.2f}", "pronoun", "biography", "What new names cost"):
        assert expected in page.text

    assert cli("report", run.path, "--passages=0").status == 0
    assert MARKUP not in Page(run.path / "report.html").text


def test_the_figures_alone_make_a_page_and_names_stay_text(cli, tmp_path):
    summary = json.loads(
        (Path(__file__).parents[1] / "fixtures" / "ablation-2" / "ablation.json").read_bytes()
    )
    summary["corpus"] = summary["arms"][1]["name"] = MARKUP
    (tmp_path / "ablation.json").write_text(json.dumps(summary), "utf-8")
    outcome = cli("report", tmp_path)
    assert outcome.status == 0
    assert "left out" in outcome.stderr
    page = Page(tmp_path / "report.html")
    assert "script" not in page.tags
    assert page.text.count(MARKUP) > 10


def test_mistakes(cli, trained_run, tmp_path):
    assert "neither a run nor" in cli("report", tmp_path).stderr
    assert "ends in .html" in cli("report", trained_run, "--out", trained_run / "run.json").stderr
    for version, message in ((1, "damaged"), (2, "damaged"), (99, "Upgrade advcoref")):
        (tmp_path / "ablation.json").write_text(json.dumps({"format_version": version}), "utf-8")
        outcome = cli("report", tmp_path)
        assert (outcome.status, message in outcome.stderr) == (2, True)
