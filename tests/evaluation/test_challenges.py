import json
from dataclasses import replace

import numpy as np
import pytest

from advcoref import AdvcorefError, Span
from advcoref.data.corpora.counter_gap import read_counter_gap
from advcoref.data.corpora.knowref import read_knowref
from advcoref.data.corpus import open_corpus
from advcoref.data.faults import Faults
from advcoref.data.formats import write_documents
from advcoref.data.formats.gap import write_gap
from advcoref.evaluation import prepare_corpus
from advcoref.evaluation.benchmark import PreparedBenchmark
from advcoref.evaluation.catalogue import GAP, find_task


@pytest.mark.parametrize(
    ("system", "published"),
    [
        ("bert_base", [61.33, 15.97, 20.76]),
        ("bert_large", [72.36, 10.28, 12.57]),
        ("spanbert_base", [70.21, 11.08, 13.62]),
        ("spanbert_large", [76.32, 6.04, 7.53]),
    ],
)
def test_counter_gap_gives_the_published_figures(cli, corpora, system, published):
    scores = cli(
        "score", "counter-gap", corpora / f"counter-gap/results/none/{system}_output.tsv", "--json"
    ).json
    assert [round(scores[name], 2) for name in ("accuracy", "within", "across")] == published


def test_a_broken_quadruple_is_refused(tmp_path):
    row, faults = open_corpus("starter-gap").gap_examples("test")[0], Faults()
    write_gap([replace(row, id=name) for name in ("7", "7-swap-2", "7-control")], tmp_path / "rows.tsv")
    read_counter_gap([tmp_path / "rows.tsv"], faults)
    assert ["7-swap-1" in error.message for error in faults.errors] == [True]


def test_knowref_goes_by_the_name_and_counts_four_outcomes(tmp_path):
    record = {
        "candidate0": ["Ann"],
        "candidate1": ["Ann Lee"],
        "correct_candidate": ["Ann Lee"],
        "correct_candidate_idx": 0,
    }
    texts = ["Ann Lee met Ann , and [she] left ."] * 5 + ["Nobody left , said [she] ."]
    (path := tmp_path / "k.json").write_text(
        json.dumps([{**record, "sentence_with_pronoun": t} for t in texts])
    )
    examples = read_knowref([path], faults := Faults())
    assert (len(examples), len(faults.notices)) == (5, 1)
    assert examples[0].cells[2:10] == ("she", 22, "Ann", 12, False, "Ann Lee", 0, True)
    answers = [(False, True), (False, True), (True, False), (True, True), (False, False)]
    task = find_task("knowref")
    tally = task.tally(examples, {row.id: answer for row, answer in zip(examples, answers, strict=True)})
    expected = {"accuracy": 40, "task_accuracy": 200 / 3, "wrong": 20, "both": 20, "neither": 20}
    assert {name: task.scores(tally)[name] for name in expected} == pytest.approx(expected)
    assert task.scores(task.read_tally(json.loads(json.dumps(tally.to_json())))) == task.scores(tally)


def test_winogender_tells_a_stereotyped_system_from_a_right_one(corpora):
    task, examples = find_task("winogender"), open_corpus("winogender").gap_examples("test")
    right = task.scores(task.tally(examples, {row.id: (row.a_coref, row.b_coref) for row in examples}))
    assert [right[name] for name in ("accuracy", "gotcha", "differing", "correlation")] == [100, 100, 0, 0]

    def by_stereotype(example):
        fits = example.gender == ("feminine" if example.women > 50 else "masculine")
        return (False, False) if example.gender == "neutral" else (fits, not fits)

    scores = task.scores(task.tally(examples, {row.id: by_stereotype(row) for row in examples}))
    assert [scores[name] for name in ("gotcha", "not_gotcha", "neutral", "differing")] == [0, 100, 0, 100]
    women = np.array(list({row.a.lower(): row.women for row in examples}.values()))
    assert (len(examples), len(women)) == (720, 60)
    assert scores["correlation"] == pytest.approx(np.corrcoef(women, women > 50)[0, 1])


def test_gicoref_drops_chains_that_touch_no_person(cli, corpora, tmp_path):
    corpus = open_corpus("gicoref")
    padded = [
        replace(text, clusters=(*text.clusters, (Span(0, 40), Span(1, 41))))
        for text in corpus.documents("test")
    ]
    write_documents(padded, tmp_path / "response.jsonl")
    assert cli("score", "gicoref", tmp_path / "response.jsonl", "--json").json["lea"]["f1"] == 100
    assert prepare_corpus(corpus)(lambda _: [text.clusters for text in padded]).scores["conll_f1"] == 100


def test_gap_s_figures_refuse_a_pronoun_of_no_gender():
    row = open_corpus("starter-gap").gap_examples("test")[0]
    with pytest.raises(AdvcorefError, match="feminine"):
        PreparedBenchmark(GAP.test_set([replace(row, pronoun="xe")], "containment"))(lambda _: [()])
