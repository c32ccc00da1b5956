import csv
import json
from dataclasses import replace
from pathlib import Path

import pytest

from advcoref import AdvcorefError, Document
from advcoref.api.errors import errors
from advcoref.core.document import sort_clusters
from advcoref.data.corpus import open_corpus
from advcoref.data.formats import write_documents
from advcoref.resolvers import open_resolver

WORDS = ("=Ann", "met", "Bob", ".", "She", "thanked", "him", ".")
GOLD = sort_clusters([[(0, 0), (4, 4)], [(2, 2), (6, 6)]])
STORIES = [Document(key, ((*WORDS, key),), GOLD, "tale") for key in ("right", "merged", "empty")]
ANSWERS = {"right": GOLD, "merged": [[(0, 0), (2, 2), (4, 4), (6, 6)]], "empty": []}


def flawed(documents):
    return [ANSWERS[document.words[-1].lower()] for document in documents]


def perfect(documents):
    return [GOLD] * len(documents)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_documents(STORIES, "key.jsonl")
    write_documents([replace(story, clusters=ANSWERS[story.doc_key]) for story in STORIES], "answers.jsonl")


def sheet(folder):
    with Path(folder, "errors.csv").open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


def test_each_error_has_a_row_and_the_costliest_document_comes_first():
    analysis = errors(flawed, data=STORIES, out="out")
    rows = sheet("out")
    assert [(row["doc_key"], row["cause"]) for row in rows] == [("empty", "missed")] * 4 + [
        ("merged", "merged")
    ]
    merged = {
        name: rows[-1][name] for name in ("before", "mention", "kind", "answered_antecedent", "distance")
    }
    assert list(merged.values()) == ["'=Ann met", "Bob", "name", "'=Ann", "2"]  # no formula for a spreadsheet
    frame, (score,) = analysis.to_pandas(), analysis.scores.values()
    assert list(frame.columns) == list(rows[0]) and frame["mention"][0] == "=Ann"
    mended = errors(lambda texts: [GOLD, ANSWERS["merged"], GOLD], data=STORIES).scores
    gain = next(iter(mended.values()))["conll_f1"] - score["conll_f1"]
    assert frame["document_cost"][0] == pytest.approx(gain) == analysis.gains["flawed"]["missed"]
    assert "<table" in analysis._repr_html_()


def test_a_perfect_answer_gives_a_page_and_a_header():
    errors(perfect, data=STORIES, out="out")
    assert not sheet("out") and "cause" in Path("out/errors.csv").read_text()


def test_the_scores_are_those_of_evaluate(cli):
    analysed = cli("errors", "rules", "--data", "starter", "--json").json["scores"]["rules"]
    assert analysed["conll_f1"] == cli("evaluate", "rules", "--data", "starter", "--json").json["conll_f1"]


def test_a_file_of_answers_stands_beside_a_resolver(cli):
    frame = errors("answers.jsonl", flawed, data="key.jsonl").to_pandas()
    assert (
        frame["system"].value_counts().to_dict() == {"answers.jsonl": 5, "flawed": 5}
        and frame["in_both"].all()
    )
    assert cli("errors", "answers.jsonl", "answers.jsonl", "--data", "key.jsonl", "--out", "out").status == 0
    assert len({row["system"] for row in sheet("out")}) == 2


def test_answers_that_cut_the_text_differently_are_compared_by_character():
    text, clusters = "Ann's co-worker left. She ran.", [[[0, 15], [22, 25]]]
    Path("key.jsonl").write_text(json.dumps({"id": "a", "text": text, "clusters": clusters}))
    words = [["A", "nn's", "co-worker", "left", "."], ["She", "ran", "."]]
    Path("a.jsonl").write_text(json.dumps({"doc_key": "a", "sentences": words, "clusters": []}))
    Path("b.jsonl").write_text(json.dumps({"id": "a", "text": text, "clusters": []}))
    for pair in (("a.jsonl", "b.jsonl"), ("b.jsonl", "a.jsonl")):
        assert errors(*pair, data="key.jsonl", out="out").to_pandas()["in_both"].tolist() == [True] * 4


@pytest.mark.parametrize("perturbation", ["transcript+disfluencies", "concatenate", "distractor"])
def test_clean_stands_beside_changed_text(perturbation):
    def nothing(documents):
        return [[]] * len(documents)

    analysis = errors(nothing, data="starter", perturbation=perturbation, out="out")
    frame, mentions = (
        analysis.to_pandas(),
        sum(len(d.mentions) for d in open_corpus("starter").documents("test")),
    )
    assert frame[frame["in_both"]]["system"].value_counts().to_dict() == {
        "clean": mentions,
        "changed": mentions,
    }


def test_two_resolvers_share_the_changed_text():
    frame = errors(perfect, flawed, data=STORIES, perturbation="upper-case").to_pandas()
    assert set(frame["system"]) == {"flawed"} and frame["mention"].str.isupper().all()


def test_a_failed_document_is_left_out_of_both_sides(cli):
    Path("mine.py").write_text(
        "def resolve(documents):\n"
        "    assert all(document.words[-1] != 'empty' for document in documents)\n"
        "    return [[] for _ in documents]\n"
    )
    outcome = cli("errors", "mine.py:resolve", "--data=key.jsonl", "--perturbation=upper-case", "--out=out")
    assert outcome.status == 2 and "'empty'" in outcome.stderr
    assert {row["doc_key"] for row in sheet("out")} == {"right", "merged"}
    assert "left out" in Path("out/errors.html").read_text("utf-8")


def test_a_model_is_not_analysed_on_its_training_text(copied_run):
    with pytest.raises(AdvcorefError, match="trained"):
        errors("rules", "run", data=open_corpus("starter").documents("train")[:3], out="out")
    assert not Path("out").exists()
    with open_resolver("run") as model:
        assert errors(model).scores["run"]["documents"] == 10


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("answers.jsonl", "--data"),
        ("answers.jsonl --data key.jsonl --perturbation typos", "answers.jsonl"),
        ("rules --data starter-gap", "starter-gap"),
        ("rules --data starter --perturbation typo", "typos"),
        ("rules --data starter --seed 1", "--seed"),
        ("rules --data starter --response-field x", "--response-field"),
        ("rules --data starter --out key.jsonl", "key.jsonl"),
    ],
)
def test_a_mistake_is_named(cli, arguments, cause):
    outcome = cli("errors", *arguments.split())
    assert outcome.status == 2 and cause in outcome.stderr
