"""A response that would get a wrong score gets the right one, or a message that names the cause."""

import json
import re
from pathlib import Path

import pytest

from advcoref.data.corpus import open_corpus
from advcoref.data.formats import read_documents
from advcoref.data.formats.gap import COLUMNS, write_gap

GOLD, HALF = [[[0, 1], [3, 3]], [[5, 6], [8, 8]]], [[[0, 1], [3, 3]]]
KEY = [{"doc_key": name, "sentences": [list("abcdefghijk")], "clusters": GOLD} for name in "xy"]
CONLL = "#begin document (d); part 0\nd 0 0 Ann (1){0}\nd 0 1 saw -{0}\nd 0 2 her (1){0}\n#end document\n"


@pytest.fixture
def score(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def call(records, *options):
        for name, rows in (("key.jsonl", KEY), ("response.jsonl", records)):
            Path(name).write_text("\n".join(map(json.dumps, rows)), "utf-8")
        return cli("score", "key.jsonl", "response.jsonl", "--json", *options)

    return call


@pytest.mark.parametrize("second", [{"predicted_clusters": None}, {}])
def test_gold_never_stands_in_for_a_missing_prediction(score, second):
    outcome = score([KEY[0] | {"predicted_clusters": HALF}, KEY[1] | second])
    assert outcome.status == 2 and re.search("response.jsonl:2: .*predicted_clusters", outcome.stderr)
    assert score([record | {"predicted_clusters": None} for record in KEY]).status == 2


@pytest.mark.parametrize("field", ["pred_clusters", "predictions", "predicted", "output"])
def test_another_field_is_named_and_can_be_chosen(cli, score, field):
    records = [KEY[0] | {field: []}, KEY[1] | {field: HALF}]
    assert f"--response-field {field} or --response-field clusters" in score(records).stderr
    assert score(records, "--response-field", field).json["muc"]["recall"] == 25
    assert score(records, "--response-field", "clusters").json["conll_f1"] == 100
    assert "no record has 'typo'" in score(records, "--response-field", "typo").stderr
    fields = (f"--response-field={field}", "--response-field=clusters")
    compared = cli("compare", "key.jsonl", "response.jsonl", "key.jsonl", *fields, "--json").json
    assert compared["a"] < compared["b"] == 100


@pytest.mark.parametrize("field", ["system_clusters", "sys_chains", "output", "Response", "clusters_2"])
@pytest.mark.parametrize("nothing", [[], [[]]])
def test_gold_never_stands_in_for_a_system_that_found_nothing(score, field, nothing):
    records = [record | {field: nothing} for record in KEY]
    outcome = score(records)
    assert outcome.status == 2 and f"--response-field {field}" in outcome.stderr
    assert score(records, "--response-field", field).json["conll_f1"] == 0


@pytest.mark.parametrize("value", [None, "[[[0, 1]]]", [[], *HALF], [[{"start": 0, "end": 1}]]])
def test_gold_never_stands_in_for_chains_of_another_shape(score, value):
    assert score([record | {"system_clusters": value} for record in KEY]).status == 2


@pytest.mark.parametrize(("name", "field"), [("doc_key", "clusters"), ("doc_id", "predicted_clusters")])
def test_a_response_with_no_words_scores_as_one_with_the_key_s(cli, score, name, field):
    expected = score([KEY[0] | {"clusters": HALF}, KEY[1]]).json
    assert expected["muc"]["recall"] == 75
    assert score([{name: "y", field: GOLD}, {name: "x_0", field: HALF}]).json == expected
    assert cli("report", "key.jsonl", "response.jsonl").status == 0
    problems = score([{name: "y", field: GOLD}, {name: "z", field: HALF}]).json["problems"]
    assert problems == {"missing_documents": 1, "extra_documents": 1}


@pytest.mark.parametrize(
    ("records", "message"),
    [
        (
            [{"doc_key": "x", "clusters": [[[0, 11]]]}],
            "response.jsonl:1: document 'x' has the mention [0, 11]",
        ),
        ([{"doc_key": "x", "clusters": [[0, 1]]}], "response.jsonl:1: `clusters` has 0"),
        ([{"doc_key": "x", "clusters": HALF}] * 2, "repeats x"),
        ([{"doc_key": "z", "clusters": HALF}], "No document of the response"),
        ([{"clusters": HALF}] * 2, "no `doc_key`"),
    ],
)
def test_faults_of_a_response_with_no_words(score, records, message):
    outcome = score(records)
    assert outcome.status == 2 and message in outcome.stderr


def test_a_name_is_found_however_its_accents_are_encoded(cli, tmp_path):
    for file, name in (("key.jsonl", "caf\u00e9"), ("response.jsonl", "cafe\u0301")):
        (tmp_path / file).write_text(
            f"{json.dumps(KEY[0] | {'doc_key': name})}\n{json.dumps(KEY[1])}", "utf-8"
        )
    assert cli("score", tmp_path / "key.jsonl", tmp_path / "response.jsonl", "--json").json["conll_f1"] == 100


def test_against_raw_text_a_response_with_no_words_may_count_characters(cli, tmp_path):
    def score(text, clusters):
        key = {"doc_key": "x", "text": text, "clusters": [[[0, 3], [8, 11]]]}
        for name, record in (("key", key), ("response", {"doc_key": "x", "clusters": clusters})):
            (tmp_path / f"{name}.jsonl").write_text(json.dumps(record), "utf-8")
        return cli("score", tmp_path / "key.jsonl", tmp_path / "response.jsonl", "--json")

    for clusters in ([[[0, 3], [8, 11]]], [[[0, 0], [2, 2]]]):
        assert score("Ann ate her lunch.", clusters).json["conll_f1"] == 100
    assert "words or characters" in score("Ann ate her lunch. " * 3, [[[0, 3], [8, 11]]]).stderr


def test_fields_that_hold_no_prediction_are_no_obstacle(score):
    extra = {"gold_clusters": GOLD, "top_spans": [[0, 1]], "predicates": [], "clusters_strings": [["a", "b"]]}
    assert score([record | extra | {"clusters": HALF} for record in KEY]).json["muc"]["recall"] == 50


def test_a_response_with_no_mentions_says_so(score):
    outcome = score([{name: record[name] for name in ("doc_key", "sentences")} for record in KEY])
    assert outcome.json["problems"] == {"documents_of_an_empty_response": 2}
    assert "has no `clusters`" in outcome.stderr and "has no mentions" in outcome.stderr


@pytest.mark.parametrize(
    ("shift", "cause"),
    [
        ((0, 1), "ends seem to be exclusive"),
        ((1, 1), "count words from 1,"),
        ((1, 2), "from 1 with exclusive ends"),
    ],
)
def test_shifted_spans_are_diagnosed(score, shift, cause):
    moved = [[[start + shift[0], end + shift[1]] for start, end in chain] for chain in GOLD]
    outcome = score([record | {"clusters": moved} for record in KEY])
    assert outcome.json["problems"] == {"shifted_mentions": 8} and cause in outcome.stderr


def test_a_merely_bad_response_gets_no_diagnosis(score):
    outcome = score([record | {"clusters": [[[0, 7], [2, 10]]]} for record in KEY])
    assert (outcome.json["problems"], outcome.stderr) == ({}, "")


def test_a_column_after_the_coreference_is_named(cli, tmp_path):
    for name, extra in (("key.conll", ""), ("response.conll", " -")):
        (tmp_path / name).write_text(CONLL.format(extra), "utf-8")
    outcome = cli("score", tmp_path / "key.conll", tmp_path / "response.conll")
    assert "column 5 looks like coreference" in outcome.stderr and "has no mentions" in outcome.stderr


def test_a_stray_line_between_documents_is_skipped(tmp_path, caplog):
    text = CONLL.format("")
    (tmp_path / "a.conll").write_text(f"A title\n{text}stray\n{text.replace('(d)', '(e)')}", "utf-8")
    assert [len(document.mentions) for document in read_documents(tmp_path / "a.conll")] == [2, 2]
    assert re.search(r"a.conll:1: .*'A title' \(2 ", caplog.text)


@pytest.mark.parametrize("header", ["(d); part 0", "(d); part 000", "d part 12", "(d);", "d"])
@pytest.mark.parametrize("through", ["b.conll", "b.jsonl", "b.conllu"])
def test_converting_keeps_the_header_that_the_reference_scorer_pairs_by(cli, tmp_path, header, through):
    (tmp_path / "a.conll").write_text(CONLL.format("").replace("(d); part 0", header), "utf-8")
    for source, target in (("a.conll", through), (through, "c.conll")):
        assert cli("data", "convert", tmp_path / source, tmp_path / target).status == 0
    assert (tmp_path / "c.conll").read_text("utf-8").startswith(f"#begin document {header}\n")


def test_gap_s_gold_columns_never_stand_in_for_the_predicted_ones(cli, tmp_path):
    write_gap(open_corpus("starter-gap").gap_examples("test"), path := tmp_path / "both.tsv")
    rows = [f"{row}\tTRUE\tTRUE" for row in path.read_text("utf-8").splitlines()[1:]]
    path.write_text("\n".join(["\t".join([*COLUMNS, "A_pred", "B_pred"]), *rows]), "utf-8")
    assert "may hold the answers" in cli("score", "starter-gap", path).stderr
    scores = cli("score", "starter-gap", path, "--response-field=A_pred,B_pred", "--json").json
    assert scores["overall"]["f1"] == scores["always_true"]["overall"]["f1"] < 100
