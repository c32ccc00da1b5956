"""`advcoref score` and `advcoref compare`, as a user meets them."""

import json
import subprocess
import sys
from dataclasses import replace

import pytest
from pytest import approx
from scoring_cases import document

from advcoref.core.runs import Record, Run
from advcoref.data.corpus import open_corpus
from advcoref.data.formats import write_documents
from advcoref.data.formats.gap import write_gap, write_gap_answers
from advcoref.evaluation import evaluate_documents

KEY = [document("abc de f", f"doc{n}", "[bold]news" if n % 2 else "fiction") for n in range(12)]
WORSE = [replace(gold, clusters=gold.clusters[:1]) for gold in KEY]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, documents in {"key.jsonl": KEY, "worse.jsonl": WORSE, "empty.jsonl": [document("")]}.items():
        write_documents(documents, name)


def stored_run(path, **results):
    run = Run(path)
    run.write_record(Record({}, {}, {}, {}, "now"))
    for name, (key, response) in results.items():
        result = evaluate_documents(lambda _, found=response: [text.clusters for text in found], key)
        run.write_result(name, result.to_json())
    return run


@pytest.mark.parametrize("name", ["response.jsonl", "response.conll", "response.conllu"])
def test_score_reads_every_format(cli, name):
    write_documents(WORSE, name)
    scores = cli("score", "key.jsonl", name, "--json").json
    assert scores["muc"] == approx({"precision": 100, "recall": 200 / 3, "f1": 80})
    assert scores["mentions"]["recall"] == 50
    assert cli("score", "key.jsonl", name, "--no-singletons", "--json").json["mentions"]["recall"] == 60


def test_score_prints_metrics_genres_and_notices(cli):
    write_documents(WORSE[:-1], "short.jsonl")
    outcome = cli("score", "key.jsonl", "short.jsonl")
    assert all(text in outcome.stdout for text in ("CEAF-e", "BLANC", "LEA", "CoNLL", "[bold]news"))
    assert "1 (doc11)" in outcome.stderr


def test_score_prefers_predicted_clusters_to_the_gold_ones_beside_them(cli, tmp_path):
    row = {
        "doc_key": "d",
        "sentences": [list("abc")],
        "clusters": [[[0, 0], [1, 1]]],
        "predicted_clusters": [],
    }
    (tmp_path / "both.jsonl").write_text(json.dumps(row), "utf-8")
    assert cli("score", "both.jsonl", "both.jsonl", "--json").json["conll_f1"] == 0


def test_a_corpus_can_be_the_key(cli):
    write_documents(open_corpus("starter").documents("dev"), "dev.jsonl")
    assert cli("score", "starter", "dev.jsonl", "--split", "dev", "--json").json["conll_f1"] == 100
    assert "same split" in cli("score", "starter", "dev.jsonl").stderr


def test_score_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "advcoref_cli", "score", "key.jsonl", "worse.jsonl"]
    imports = subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stderr
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert loaded & {"numpy", "torch", "spacy", "datasets", "evaluate", "transformers"} == {"numpy"}


def test_gap_files_are_scored_and_compared(cli):
    rows = open_corpus("starter-gap").gap_examples("test")
    write_gap(rows, "gold.tsv")
    write_gap_answers({row.id: (True, True) for row in rows}, "true.tsv")
    scores = cli("score", "gold.tsv", "true.tsv", "--json").json
    assert scores["overall"]["f1"] == scores["always_true"]["overall"]["f1"] < 100
    assert "always TRUE" in cli("score", "starter-gap", "true.tsv").stdout
    comparison = cli("compare", "gold.tsv", "true.tsv", "gold.tsv", "--json").json
    assert comparison["difference"] == approx(100 - scores["overall"]["f1"])
    for group, test in comparison["mcnemar"].items():
        assert (test["only_a_correct"], test["only_b_correct"]) == (0, scores[group]["false_positives"])
    assert "McNemar" in cli("compare", "gold.tsv", "true.tsv", "gold.tsv").stdout


def test_compare_files(cli):
    comparison = cli("compare", "key.jsonl", "worse.jsonl", "key.jsonl", "--json").json
    worse = cli("score", "key.jsonl", "worse.jsonl", "--json").json["conll_f1"]
    assert (comparison["a"], comparison["b"], comparison["difference"]) == approx((worse, 100, 100 - worse))
    assert comparison["p_one_sided"] <= comparison["p_two_sided"] < 0.002


def test_compare_runs_on_what_they_share_and_say_what_they_do_not(cli, tmp_path):
    stored_run(tmp_path / "a", shared=(KEY, WORSE), changed=(KEY, KEY), alone=(KEY, KEY))
    stored_run(tmp_path / "b", shared=(KEY, KEY), changed=(WORSE, KEY)).write_result("attack", {"rows": []})
    outcome = cli("compare", "a", "b", "--json")
    from_files = cli("compare", "key.jsonl", "worse.jsonl", "key.jsonl", "--json").json
    assert list(outcome.json["results"]) == ["shared"]
    assert outcome.json["results"]["shared"]["figures"] == from_files["figures"]
    assert "only a has them: alone" in outcome.stderr
    assert "changed was measured on different data" in outcome.stderr
    assert "shared: 12 documents" in cli("compare", "a", "b").stdout


def test_runs_that_cannot_be_compared(cli, tmp_path):
    run = stored_run(tmp_path / "a", test=(KEY, KEY))
    stored_run(tmp_path / "b")
    assert "share no result" in cli("compare", "a", "b").stderr
    run.write_result("test", run.read_results()["test"] | {"counts": [{}]})
    assert "damaged" in cli("compare", "a", "a").stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("score nowhere.jsonl key.jsonl", "nowhere.jsonl"),
        ("score key.jsonl nowhere.jsonl", "nowhere.jsonl"),
        ("score empty.jsonl key.jsonl", "has no clusters"),
        ("score starter-gap key.jsonl", "key.jsonl"),
        ("score starter-gap key.jsonl --no-singletons", "does not apply"),
        ("compare key.jsonl worse.jsonl", "a key and two responses"),
        ("compare . .", "not a run folder"),
        ("compare . . --no-singletons", "as they were scored"),
    ],
)
def test_mistakes(cli, arguments, message):
    outcome = cli(*arguments.split())
    assert (outcome.status, outcome.stdout) == (2, "")
    assert message in outcome.stderr
