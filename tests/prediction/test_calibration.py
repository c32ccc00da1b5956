import json
import random
import runpy
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from marked import link, predict, read_marks

from advcoref import AdvcorefError, CorefModel
from advcoref.core.document import Span, sort_clusters
from advcoref.data.corpus import open_corpus
from advcoref.data.formats import write_documents
from advcoref.prediction.calibration import LinkedDocument, fit_calibration
from advcoref.prediction.confidence import RAW, read_calibration
from advcoref.prediction.inputs import locate
from advcoref.prediction.links import chain_links
from advcoref.prediction.prediction import Decoding, make_prediction
from advcoref.prediction.reliability import measure_reliability

ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "tests" / "fixtures"


def linked(marked, gold, singletons=False):
    text, mentions = read_marks(marked)
    located = locate(text, "en")
    links = link(located, mentions)
    document = replace(located.document, clusters=sort_clusters(gold))
    return LinkedDocument(document, links, chain_links(links, 0, singletons=False), "en", singletons)


def test_the_raw_probability_is_that_of_the_links_to_the_name():
    (cluster,) = predict("[He]1 sat. We met [Tom]1:50. [He]1:80 ate. [He]1:50 left.").clusters
    assert [mention.entity_probability for mention in cluster] == pytest.approx([0.5, 0.8, 0.8, 0.4])


def test_fitting_corrects_an_overconfident_model():
    right, wrong = (linked("[Al]1 met Bo. [He]1:99 sat.", [[(name, name), (4, 4)]]) for name in (0, 2))
    dev, test = (random.Random(seed).choices([right, wrong], [7, 3], k=400) for seed in (0, 1))
    dev = [document._replace(language="xx") for document in dev]
    calibration = read_calibration(json.loads(json.dumps(fit_calibration(dev))))
    measured = measure_reliability([document._replace(language="xx") for document in test], calibration)
    assert measured.calibration_error < 0.06 and measured.raw_calibration_error > 0.25
    assert fit_calibration(dev[:5]) is None


@pytest.mark.parametrize(("singletons", "unjudged", "precision"), [(False, 0, 1 / 3), (True, 1, 1 / 2)])
def test_precision_and_coverage_are_counted_by_the_gold_chains(singletons, unjudged, precision, monkeypatch):
    monkeypatch.setattr("advcoref.text.tags.load_pipeline", lambda language: None)
    marked = "Old [Al]1 met [Eve]2 and Jo. [He]1 sat. [She]2 ate. [He]1:60 won. [The cup]3 fell. [It]3 broke."
    gold = [[(0, 1), (7, 7), (13, 13)], [(5, 5), (10, 10)]]  # "Al" has the head of "Old Al", and "She" is Jo
    measured = measure_reliability([linked(marked, gold, singletons)], RAW)
    rows = {row.min_probability: row[1:] for row in measured.trade_offs}
    assert measured.resolvable_pronouns == 3
    assert rows[0.95] == pytest.approx((3, unjudged, precision, 2 / 3))
    assert (rows[0.5][0], rows[0.5][-1]) == (4, 1)


def test_a_stored_calibration_gives_the_probabilities_that_it_gave():
    stored = json.loads((FIXTURES / "calibration-1" / "calibration.json").read_bytes())
    text, mentions = read_marks(stored["marked"])
    located, decoding = locate(text, "en"), Decoding(0.0, calibration=read_calibration(stored["calibration"]))
    measured = make_prediction(located, link(located, mentions), decoding).reading.confidences
    assert len(measured) == len(stored["confidences"])
    for start, end, *probabilities in stored["confidences"]:
        assert list(measured[Span(start, end)]) == pytest.approx(probabilities, abs=1e-4)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 2}, "Upgrade"),
        ({"entity": []}, "damaged"),
        ({"phrase": {"path": "nan"}}, "damaged"),
    ],
)
def test_a_newer_or_damaged_calibration_is_refused(change, message):
    with pytest.raises(AdvcorefError, match=message):
        read_calibration(RAW.to_json() | change)


def test_training_stores_a_calibration_that_saving_and_publishing_keep(cli, model, run, tmp_path):
    from advcoref import CorefModel

    text = "The old man said that he was late, and that he knew."
    expected = model.predict(text)
    assert expected.calibrated and expected.clusters
    model.save_pretrained(tmp_path / "saved")
    assert cli("push-to-hub", run, "--dry-run", "--out", tmp_path / "published").status == 0
    for name in ("saved", "published"):
        assert CorefModel.from_pretrained(tmp_path / name).predict(text) == expected


def test_an_older_model_says_that_it_is_raw_until_the_script_calibrates_it(cli, tmp_path, monkeypatch):
    old = shutil.copytree(FIXTURES / "version-1" / "finished", tmp_path / "old")
    (path := tmp_path / "a.txt").write_text("He said that he left.", "utf-8")
    outcome = cli("predict", old, path, "--resolved", "--json")
    assert outcome.json["calibrated"] is False and "raw" in outcome.stderr
    monkeypatch.setattr("advcoref.text.tags.load_pipeline", lambda language: None)
    assert "raw" in cli("evaluate", old, "--calibration").stdout

    monkeypatch.setattr("sys.argv", ["calibrate.py", str(old)])
    runpy.run_path(str(ROOT / "scripts" / "calibrate.py"), run_name="__main__")
    measured = cli("evaluate", old, "--calibration", "--split=dev", "--json").json
    assert measured["calibrated"] and measured["calibration_error"] < measured["raw_calibration_error"]
    assert sum(row["mentions"] for row in measured["bins"]) == measured["mentions"]
    assert cli("evaluate", old, "--calibration", "--data=starter-gap").status == 2


def test_text_that_a_calibration_was_fitted_on_gives_no_test_score(cli, run, monkeypatch):
    Path("mine").mkdir()
    documents, before = open_corpus("starter").documents("test"), CorefModel.read_config(str(run)).calibration
    write_documents(documents[:5], "mine/dev.jsonl")
    write_documents(documents[5:], "mine/test.jsonl")
    assert cli("evaluate", run, "--data=mine/dev.jsonl").status == 0

    monkeypatch.setattr("sys.argv", ["calibrate.py", str(run), "--data", "starter", "mine"])
    runpy.run_path(str(ROOT / "scripts" / "calibrate.py"), run_name="__main__")
    assert CorefModel.read_config(str(run)).calibration != before
    assert [cli("evaluate", run, f"--data=mine/{split}.jsonl").status for split in ("dev", "test")] == [2, 0]
