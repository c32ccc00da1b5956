"""Scoring a corpus: which documents are paired, what is reported, and what is stored."""

import json
import random

import numpy as np
import pytest
from pytest import approx
from scoring_cases import document, random_clusters

from advcoref import AdvcorefError
from advcoref.evaluation.catalogue import CLUSTERS, find_task, task_for_documents
from advcoref.evaluation.tasks.winobias import SUBSETS
from advcoref.scoring.clusters import Tally, score_documents

KEY = [
    document("abc de", "one", "news"),
    document("ab", "two", "fiction"),
    document("ab cd", "three", "news"),
]


def random_tally(seed, genres=("news", None, "fiction")):
    generator = random.Random(seed)
    key, response = (
        [document(random_clusters(generator), f"secret{n}", genre) for n, genre in enumerate(genres * 3)]
        for _ in range(2)
    )
    return score_documents(key, response)


def test_documents_are_paired_by_name(caplog):
    scores = score_documents(KEY, KEY[::-1]).scores()
    assert (scores["conll_f1"], scores["problems"], caplog.text) == (100, {}, "")


def test_a_name_without_a_part_number_is_part_zero():
    parted = [document("abc", "one_0"), document("ab cd", "one_1"), document("de", "two_0")]
    bare = [document("de", "two"), parted[1], document("abc", "one")]
    for key, response in ((parted, bare), (bare, parted)):
        scores = score_documents(key, response).scores()
        assert (scores["conll_f1"], scores["problems"]) == (100, {})


def test_counts_are_summed_before_dividing_overall_and_by_genre():
    scores = score_documents(KEY, [document("ab", "one"), KEY[1], KEY[2]]).scores()
    assert scores["muc"]["recall"] == approx(100 * 4 / 6)
    assert {name: genre["muc"]["recall"] for name, genre in scores["genres"].items()} == {
        "fiction": 100,
        "news": 60,
    }


def test_every_fault_is_counted_and_named(caplog):
    key = [*KEY, document("ab bc", "four")]
    response = [
        document("abc dea", "one"),
        document("ab", "two", words="z" * 26),
        key[3],
        document("ab", "five"),
    ]
    scores = score_documents(key, response).scores()
    assert scores["problems"] == {
        "missing_documents": 1,
        "extra_documents": 1,
        "documents_with_other_words": 1,
        "repeated_key_mentions": 1,
        "repeated_response_mentions": 2,
    }
    assert all(place in caplog.text for place in ("(three)", "(five)", "(two)", "four [1, 1]", "one [0, 0]"))
    assert scores["genres"]["news"]["muc"]["recall"] == 60


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (
            [document("ab", "one", words="abdef")],
            "one has 26 words in the key and 5 in the response; .* word 2",
        ),
        ([document("ab", "other")], "No document of the response"),
        ([KEY[0], KEY[0]], "The response repeats one"),
    ],
)
def test_a_response_that_cannot_be_aligned_is_refused(response, message):
    with pytest.raises(AdvcorefError, match=message):
        score_documents(KEY, response)


def test_two_lone_documents_with_the_same_words_are_paired(caplog):
    assert score_documents([document("ab", "key")], [document("ab", "output")]).scores()["conll_f1"] == 100
    assert "names differ" in caplog.text


def test_stored_counts_are_exact_and_hold_no_document_names():
    tally = random_tally(0)
    stored = json.dumps(tally.to_json())
    assert Tally.from_json(json.loads(stored)).scores() == tally.scores()
    assert "secret" not in stored


def test_headline_works_over_leading_axes_and_averages_replacement_seeds():
    tallies = [random_tally(0), random_tally(1)]
    counts = CLUSTERS.joint_counts(tallies)
    weights = np.ones((2, 3, len(counts)))
    weights[1, 2] = [genre == "news" for genre in tallies[0].genres]
    figures = CLUSTERS.mean_figures(weights @ counts)["conll_f1"]
    assert figures.shape == (2, 3)
    assert figures[0, 0] == approx(np.mean([tally.scores()["conll_f1"] for tally in tallies]))
    assert figures[1, 2] == approx(
        np.mean([tally.scores()["genres"]["news"]["conll_f1"] for tally in tallies])
    )


def test_winobias_figures_are_those_of_its_subsets():
    tally = random_tally(0, SUBSETS)
    task = find_task("winobias")
    scores = task.scores(tally)
    figures = task.mean_figures(task.counts(tally).sum(axis=0))
    assert figures["conll_f1"] == approx(scores["conll_f1"])
    for kind in ("type1", "type2"):
        pro, anti = (scores["genres"][f"{kind}_{side}"]["conll_f1"] for side in ("pro", "anti"))
        assert scores[kind] == approx({"pro": pro, "anti": anti, "gap": pro - anti})
        assert figures[f"{kind}_gap"] == approx(pro - anti)
    documents = [document("ab", genre, genre) for genre in SUBSETS]
    assert (task_for_documents(documents), task_for_documents(documents[:3])) == (task, CLUSTERS)
