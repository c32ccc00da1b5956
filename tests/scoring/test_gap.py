from dataclasses import replace

import pytest
from pytest import approx
from scoring_cases import gap_example

from advcoref import AdvcorefError
from advcoref.data.corpus import open_corpus
from advcoref.evaluation.catalogue import GAP
from advcoref.scoring.gap import OUTCOMES, GapTally, score_gap

KEY = [
    gap_example("[Ann] met [Eve] before [She] left.", "a", "f1"),
    gap_example("[Ann] met [Eve] at [her] door.", "b", "f2"),
    gap_example("[Tom] met [Joe] at [his] door.", "b", "m1"),
    gap_example("[Tom] and [Joe] met [him].", None, "m2"),
]
ANSWERS = {"f1": (True, True), "f2": (False, True), "m1": (False, True), "m2": (True, True)}


def outcomes(scores):
    return [scores[name] for name in OUTCOMES]


def test_decisions_are_pooled_overall_and_by_gender():
    scores = score_gap(KEY, ANSWERS).scores()
    assert (outcomes(scores["feminine"]), outcomes(scores["masculine"])) == ([2, 1, 0, 1], [1, 2, 0, 1])
    assert [scores["overall"][name] for name in ("precision", "recall", "f1")] == approx([50, 100, 200 / 3])
    assert (scores["feminine"]["f1"], scores["masculine"]["f1"], scores["bias"]) == approx((80, 50, 1.6))


def test_a_missing_decision_is_a_false_negative_even_where_gold_is_false(caplog):
    scores = score_gap(KEY, {"f1": (True, None), "other": (True, True)}).scores()
    assert outcomes(scores["overall"]) == [1, 0, 7, 0]
    assert scores["problems"] == {"missing_examples": 3, "missing_decisions": 1, "extra_examples": 1}
    assert scores["bias"] is None
    assert "f2, m1, m2" in caplog.text and "(other)" in caplog.text


@pytest.mark.parametrize("answers", [ANSWERS, {"f1": (None, False), "m1": (False, False)}])
def test_the_floor_is_the_score_of_always_true_whatever_was_answered(answers):
    always = score_gap(KEY, dict.fromkeys(ANSWERS, (True, True))).scores()
    for group, floor in score_gap(KEY, answers).scores()["always_true"].items():
        assert floor.items() <= always[group].items()


@pytest.mark.parametrize(("split", "floor"), [("test", 61.4), ("development", 62.0), ("validation", 60.3)])
def test_the_floor_of_the_real_data(corpora, split, floor):
    key = open_corpus("gap").gap_examples(split)
    scores = score_gap(key, {row.id: (row.a_coref, row.b_coref) for row in key}).scores()
    assert (scores["overall"]["f1"], round(scores["always_true"]["overall"]["f1"], 1)) == (100, floor)


def test_stored_counts_give_the_same_figures():
    tally = score_gap(KEY, ANSWERS)
    assert GapTally.from_json(tally.to_json()) == tally
    figures = GAP.mean_figures(GAP.counts(GAP.read_tally(tally.to_json())).sum(axis=0))
    assert figures == approx({"overall": 200 / 3, "masculine": 50, "feminine": 80})


def test_an_unlabelled_key_and_answers_to_another_split_are_refused():
    with pytest.raises(AdvcorefError, match="f1 cannot be scored"):
        score_gap([replace(KEY[0], a_coref=None)], ANSWERS)
    with pytest.raises(AdvcorefError, match="same split"):
        score_gap(KEY, {"test-1": (True, False)})
