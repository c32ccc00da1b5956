"""Evaluation with resolvers whose right scores are known."""

import json
from dataclasses import replace
from statistics import fmean, stdev

import numpy as np
import pytest
from pytest import approx
from renaming import rename_documents
from scoring_cases import clusters, document, gap_example

from advcoref import AdvcorefError, Span
from advcoref.data.corpus import open_corpus
from advcoref.data.formats import write_documents
from advcoref.evaluation import Result, evaluate_documents, prepare_corpus, prepare_no_leakage
from advcoref.evaluation.benchmark import PreparedBenchmark
from advcoref.evaluation.catalogue import CLUSTERS, GAP

STARTER = open_corpus("starter")
GOLD = {gold.doc_key: gold for gold in STARTER.documents("test")}


def oracle(documents):
    return [GOLD[text.doc_key].clusters for text in documents]


def memoriser(documents):
    """Finds a gold chain only if it reads as it always did."""
    return [
        tuple(chain for chain in gold.clusters if all(text.text(span) == gold.text(span) for span in chain))
        for text in documents
        for gold in [GOLD[text.doc_key]]
    ]


def fickle(documents):
    """Finds the chains whose words have an odd number of characters, which depends on the names drawn."""
    return [
        tuple(chain for chain in GOLD[text.doc_key].clusters if len("".join(map(text.text, chain))) % 2)
        for text in documents
    ]


@pytest.fixture(scope="module")
def no_leakage():
    return prepare_no_leakage(STARTER, "test", STARTER.documents("train"))


def test_a_resolver_never_sees_the_labels():
    seen = []
    prepare_corpus(STARTER)(lambda documents: seen.extend(documents) or oracle(documents))
    assert [text.words for text in seen] == [gold.words for gold in GOLD.values()]
    assert not any(text.clusters or text.entities or text.syntax for text in seen)


def test_a_stored_result_names_its_data_and_holds_none_of_it():
    result = prepare_corpus(STARTER)(oracle)
    assert (result.name, result.kind, result.scores["conll_f1"]) == ("starter-test", "clusters", 100)
    assert not any(name in json.dumps(result.to_json()) for name in GOLD)


@pytest.mark.parametrize(("key", "precision"), [("ab cd", 100), ("ab cd e", 200 / 3)])
def test_predicted_singletons_count_only_where_the_corpus_marks_them(tmp_path, key, precision):
    write_documents([document(key)], tmp_path / "own.jsonl")
    result = prepare_corpus(open_corpus(tmp_path / "own.jsonl"))(lambda _: [clusters("ab x")])
    assert (result.name, result.scores["mentions"]["precision"]) == ("own-all", approx(precision))


def test_every_setting_gives_a_name_of_its_own():
    result = evaluate_documents(oracle, list(GOLD.values()))
    values = [None, 0.0, 1.5, -1.5, "a b", "a/b", "x" * 300, "語", ["a.txt"], ["b.txt"]]
    names = {replace(result, corpus="c").with_settings(setting=value).name for value in values}
    assert len(names) == len(values) and max(map(len, names)) < 40


def test_a_resolver_must_answer_for_every_document():
    with pytest.raises(AdvcorefError, match="0 answers for 1 documents"):
        evaluate_documents(lambda _: [], [document("ab")])


def test_winobias_exposes_a_resolver_that_follows_the_stereotype(corpora):
    corpus = open_corpus("winobias")
    gold = {text.doc_key: text.clusters for text in corpus.documents("test") if text.genre.endswith("_pro")}
    result = prepare_corpus(corpus)(lambda documents: [gold.get(text.doc_key, ()) for text in documents])
    assert result.kind == "winobias"
    assert result.scores["type1"] == result.scores["type2"] == approx({"pro": 100, "anti": 0, "gap": 100})


def test_new_names_cost_an_oracle_nothing(no_leakage):
    result = no_leakage(oracle)
    assert result.name == "starter-test-no-leakage"
    assert result.scores == result.details["original"]
    assert result.details["renamed_chains"]["mean"] == 100


def test_new_names_cost_a_memoriser_exactly_the_renamed_chains(no_leakage):
    summary = no_leakage(memoriser).summary()
    chains, whole = summary["renamed_chains"], summary["figures"]["conll_f1"]
    assert (chains["original"], chains["mean"]) == (100, 0)
    assert chains["count"] == summary["renaming"]["renamed_chains"] > 10
    assert whole["original"] == 100 > whole["mean"] > 0
    assert whole["interval"][0] < whole["change"] < whole["interval"][1] < 0


def test_mean_and_spread_are_those_of_the_sets_that_each_seed_writes(no_leakage):
    sets = (rename_documents(list(GOLD.values()), STARTER.documents("train"), seed=seed) for seed in range(3))
    expected = [evaluate_documents(fickle, renamed.documents).scores["conll_f1"] for renamed in sets]
    stored = no_leakage(fickle).to_json()
    figure = stored["figures"]["conll_f1"]
    assert figure["by_seed"] == approx(expected) and figure["std"] == approx(stdev(expected)) != 0
    from_counts = CLUSTERS.mean_figures(Result.from_json(stored).counts.sum(axis=0))["conll_f1"]
    assert [figure["mean"], stored["scores"]["conll_f1"], from_counts] == approx([fmean(expected)] * 3)


def test_renamed_gap_exposes_a_resolver_that_knows_the_answers_by_name():
    corpus = open_corpus("starter-gap")
    rows = {row.id: row for row in corpus.gap_examples("test")}

    def by_name(document):
        row = rows[document.doc_key]
        known = row.a if row.a_coref else row.b if row.b_coref else ""
        wanted = {row.pronoun, *(known.split()[-1:])}
        return (tuple(Span(n, n) for n, word in enumerate(document.words) if word in wanted),)

    benchmark = prepare_no_leakage(
        corpus, "test", STARTER.documents("train"), seeds=[4, 5], rule="containment"
    )
    result = benchmark(lambda documents: list(map(by_name, documents)))
    figure = result.details["figures"]["overall"]
    assert figure["original"] > 90 and figure["mean"] == result.scores["overall"]["f1"] < 10
    assert result.name.endswith("no-leakage-rule-containment-seeds-4_5")


def test_data_without_english_names_is_refused():
    with pytest.raises(AdvcorefError, match="names in English text"):
        prepare_no_leakage(replace(STARTER, language="fr"), "test", [])


@pytest.mark.parametrize("convert", [lambda chain: [list(span) for span in chain], np.array])
def test_a_resolver_may_return_plain_lists_or_arrays(convert):
    result = prepare_corpus(STARTER)(
        lambda documents: [list(map(convert, chains)) for chains in oracle(documents)]
    )
    assert result.scores["conll_f1"] == 100
    example = gap_example("[Ann] met [Eve] before [she] left.")
    benchmark = PreparedBenchmark(GAP.test_set([example], "containment"))
    answers = benchmark(lambda _: [[convert([(0, 0), (4, 4)])]]).predictions
    assert answers == {"row": (True, False)}


@pytest.mark.parametrize(
    ("answer", "message"),
    [([[[0, 26]]], "no span of its 26 words"), ([[0, 1]], "Return a list"), (None, "Return a list")],
)
def test_an_impossible_answer_is_named(answer, message):
    with pytest.raises(AdvcorefError, match=message):
        evaluate_documents(lambda _: [answer], [document("ab")])
