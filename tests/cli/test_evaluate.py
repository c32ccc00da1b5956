"""`advcoref evaluate`, on a small trained model."""

from dataclasses import replace
from pathlib import Path

import pytest
from pytest import approx

from advcoref.data.corpus import open_corpus
from advcoref.data.formats import read_documents, write_documents

STARTER = open_corpus("starter")


@pytest.fixture(autouse=True)
def run(copied_run):
    write_documents(STARTER.documents("test"), "own.jsonl")
    return copied_run


def trained_on(run, source, split_seed=None):
    record = run.read_record()
    run.write_record(replace(record, data=record.data | {"source": source, "split_seed": split_seed}))


def test_the_printed_stored_and_rescored_figures_agree(cli, run):
    scores = cli("evaluate", "run", "--data", "starter", "--out", "found.conll", "--json").json
    stored = run.read_results()["starter-test"]
    assert 0 < scores["conll_f1"] < 100
    assert stored["scores"] == cli("score", "starter", "found.conll", "--json").json
    assert stored["scores"].items() <= scores.items()
    assert f"{scores['conll_f1']:.2f}" in cli("evaluate", "run").stdout


def test_other_settings_never_replace_the_standard_result(cli, run):
    standard = cli("evaluate", "run", "--json").json
    assert cli("evaluate", "run", "--threshold", "1000", "--json").json["conll_f1"] == 0
    assert cli("evaluate", "run", "--int8", "--no-singletons").status == 0
    results = run.read_results()
    assert results.pop("starter-test")["scores"]["conll_f1"] == standard["conll_f1"]
    assert list(results) == ["starter-test-int8-true-singletons-false", "starter-test-threshold-1000.0"]


def test_other_data_of_the_same_name_is_stored_apart(cli, run):
    write_documents(STARTER.documents("test")[:2], "elsewhere/own.jsonl")
    for data in ("own.jsonl", "elsewhere/own.jsonl", "elsewhere/own.jsonl"):
        assert cli("evaluate", "run", "--data", data).status == 0
    assert sorted(result["scores"]["documents"] for result in run.read_results().values()) == [2, 10]


def test_gap(cli, run):
    scores = cli("evaluate", "run", "--data", "starter-gap", "--out", "answers.tsv", "--json").json
    assert cli("score", "starter-gap", "answers.tsv", "--json").json.items() <= scores.items()
    outcome = cli("evaluate", "run", "--data", "starter-gap", "--gap-rule", "containment")
    assert "always TRUE" in outcome.stdout and "containment rule" in outcome.stdout
    assert list(run.read_results()) == ["starter-gap-test-rule-containment", "starter-gap-test"]


def test_no_leakage_scores_the_set_that_the_no_leakage_command_writes(cli, run):
    options = ("--seed", "7", "--scope", "all", "--pool", "seen")
    report = cli("no-leakage", "--data", "starter", "--out", "renamed.jsonl", *options, "--json").json
    arguments = ("--no-leakage", "--seeds", "1", "--out", "found.jsonl", *options, "--json")
    result = cli("evaluate", "run", *arguments).json
    assert result["renaming"].items() <= report.items()
    assert result["conll_f1"] == cli("score", "renamed.jsonl", "found.jsonl", "--json").json["conll_f1"]
    assert read_documents("found.jsonl")[0].words == read_documents("renamed.jsonl")[0].words
    assert list(run.read_results()) == ["starter-test-no-leakage-pool-seen-scope-all-seeds-7"]


@pytest.mark.parametrize(("data", "figure"), [("starter", "renamed_chains"), ("starter-gap", "feminine")])
def test_no_leakage_is_printed_stored_and_compared(cli, run, data, figure):
    printed = cli("evaluate", "run", "--data", data, "--no-leakage").stdout
    assert all(text in printed for text in ("seeds 0, 1, 2", "SD over seeds", "Leakage"))
    stored = run.read_results()[f"{data}-test-no-leakage"]
    compared = cli("compare", "run", "run", "--json").json["results"][f"{data}-test-no-leakage"]["figures"]
    assert compared[figure]["a"] == approx((stored | stored["figures"])[figure]["mean"])


def test_training_data_that_has_gone_can_be_named(cli, run):
    trained_on(run, "gone/train.jsonl")
    arguments = ("evaluate", "run", "--data", "starter", "--no-leakage", "--seeds", "1")
    assert "give --train-data" in cli(*arguments).stderr
    assert cli(*arguments, "--train-data", "own.jsonl", "--json").json["renaming"]["training_documents"] == 10


def test_a_model_without_a_run_uses_the_corpus_it_records_and_stores_nothing(cli):
    Path("run/run.json").unlink()
    assert cli("evaluate", "run", "--json").json["corpus"] == "starter"
    assert not Path("run/results").exists()


def test_a_folder_that_cannot_be_written_is_still_scored(cli):
    Path("run/results").touch()
    outcome = cli("evaluate", "run", "--json")
    assert outcome.json["conll_f1"] > 0 and "not stored" in outcome.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--data startr", "'starter'"),
        ("--split tset", "'test'"),
        ("--pool seen", "--no-leakage"),
        ("--geonames dump.txt", "--geonames"),
        ("--no-leakage --pool sen", "'seen'"),
        ("--gap-rule containment", "--gap-rule"),
        ("--data starter-gap --no-singletons", "--no-singletons"),
        ("--threshold nan", "finite"),
        ("--out found.txt", "names no format"),
        ("--data starter-gap --out answers.jsonl", "names no format"),
        ("--data own.jsonl --out own.jsonl", "never overwritten"),
        ("--out own.jsonl/found.jsonl", "not a writable folder"),
        ("--out run/config.json", "never overwritten"),
    ],
)
def test_mistakes_are_refused_before_any_work(cli, run, arguments, message):
    outcome = cli("evaluate", "run", *arguments.split())
    assert (outcome.status, outcome.stdout, run.read_results()) == (2, "", {})
    assert message in outcome.stderr
