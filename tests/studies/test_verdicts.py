"""Scores that cannot support a verdict get none, and no plan."""

import numpy as np
import pytest
from summaries import summary_of

from advcoref.evaluation.catalogue import CLUSTERS
from advcoref.reports.verdicts import notes, verdicts
from advcoref.studies.analysis.comparisons import compare_contrasts, compare_with_baseline
from advcoref.studies.analysis.evidence import Evidence
from advcoref.studies.analysis.summary import Summary
from advcoref.studies.design.study import PlannedContrast
from advcoref.studies.power import plan_runs


def evidence(scores, documents=30, noise=0.1):
    """Three seeds of two arms, whose documents score about `scores`."""
    random = np.random.default_rng(0)

    def counts(score):
        right = (score + random.uniform(0, noise, (1, documents))) * (score > 0)
        return np.tile(np.stack(np.broadcast_arrays(right, 100, right, 100), axis=-1), 3)

    arms = {
        name: {seed: counts(score) for seed in range(3)} for name, score in zip("ab", scores, strict=True)
    }
    return Evidence(CLUSTERS, arms, {})


@pytest.mark.parametrize(
    ("given", "reason"),
    [
        (evidence([0, 0]), "score under 1"),
        (evidence([0, 0.5]), "score under 1"),
        (evidence([3, 3], noise=0), "every run scores 3.00"),
        (evidence([50, 60], documents=1), "this has 1"),
        (evidence([50, 50], documents=5), "this has 5"),
    ],
)
def test_the_study_says_why_it_cannot_tell(given, reason):
    versus = compare_with_baseline(given, "a", 1)["b"]["conll_f1"]
    planned = PlannedContrast(name="b - a", arms=(1, 0), tests=("test",), figure="conll_f1", margin=1)
    (contrast,) = compare_contrasts([planned], {"test": given}, "ab")
    assert {(found.finding, found.verdict) for found in (versus, contrast)} == {("undecided", "undecided")}
    summary = summary_of({"b": {"Test": versus}}, [contrast])
    assert ["cannot tell" in text and reason in text for text in verdicts(summary)] == [True, True]
    assert [(need.seeds, reason in need.cannot_tell) for need in plan_runs(summary, [1])] == [
        ({1: None}, True)
    ] * 2


@pytest.mark.parametrize(("scores", "finding"), [([50, 50], "equivalent"), ([0, 50], "helps")])
def test_an_arm_that_works_gets_a_verdict(scores, finding):
    versus = compare_with_baseline(evidence(scores, documents=6), "a", 1)["b"]["conll_f1"]
    assert (versus.finding, "cannot_tell" in versus.to_json()) == (finding, False)


def test_a_contrast_that_lost_an_arm_is_stored_and_named_and_still_counts_for_holm():
    planned = [PlannedContrast(name, (arm, 0), ["test"], "conll_f1", 1) for arm, name in enumerate("bc", 1)]
    contrasts = compare_contrasts(planned, {"test": evidence([50, 50.02])}, "abc")
    summary = Summary.from_json(summary_of({"b": {"Test": None}}, contrasts).to_json())
    (measured,) = summary.measured_contrasts
    assert measured.p_holm == pytest.approx(2 * measured.p)
    lost = {"name": "c", "arms": ["c", "a"], "tests": ["test"], "figure": "conll_f1"}
    assert summary.to_json()["contrasts"][1] == lost
    assert "That leaves these contrasts with no figures: c." in notes(summary)
