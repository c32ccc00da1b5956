"""A difference gets one verdict. Scores that cannot support a verdict get none, and no plan."""

import json
from pathlib import Path

import numpy as np
import pytest
from summaries import summary_of

from advcoref.data.corpus import open_corpus
from advcoref.evaluation import prepare_corpus
from advcoref.evaluation.catalogue import CLUSTERS
from advcoref.reports.ablation import ablation_blocks
from advcoref.reports.markup import to_markdown
from advcoref.reports.verdicts import notes, verdicts
from advcoref.studies.analysis.counts import TRIVIAL_CHAINS_SCORE, ArmCounts, trivial_score
from advcoref.studies.analysis.summary import ContrastLabel, MeasuredContrast, Summary, read_summary
from advcoref.studies.analysis.verdicts import Question, judge_study
from advcoref.studies.power import plan_runs

GAIN = Question(("b", "a"), ("test",), "conll_f1")


def arm_counts(scores, documents=30, noise=0.1, seeds=(3, 3), trivial=TRIVIAL_CHAINS_SCORE):
    """Of two arms, whose documents score about `scores`, and which finished that many of three seeds."""
    random = np.random.default_rng(0)

    def counts(score):
        right = (score + random.uniform(0, noise, (1, documents))) * (score > 0)
        return np.tile(np.stack(np.broadcast_arrays(right, 100, right, 100), axis=-1), 3)

    arms = {
        name: {seed: counts(score) for seed in range(finished)}
        for name, score, finished in zip("ab", scores, seeds, strict=True)
    }
    return ArmCounts(CLUSTERS, 3, trivial, arms, {})


@pytest.mark.parametrize(
    ("counts", "reason"),
    [
        (arm_counts([0, 0]), "under 1"),
        (arm_counts([0, 0.5]), "under 1"),
        (arm_counts([3, 3], noise=0), "3.00"),
        (arm_counts([3.5, 3.5]), "above 20"),
        (arm_counts([40, 40], trivial=61.4), "above 61"),
        (arm_counts([50, 60], documents=1), "has 1"),
        (arm_counts([50, 50], documents=5), "has 5"),
        (arm_counts([50, 60], seeds=(3, 2)), "b lost 1"),
        (arm_counts([60, 50], seeds=(2, 3)), "a lost 1"),
    ],
)
def test_the_study_says_why_it_cannot_tell(counts, reason):
    versus = judge_study({"test": counts}, "ab", {}, 1)[GAIN]
    assert (versus.finding, versus.verdict) == ("undecided", "undecided")
    contrast = MeasuredContrast(name="b - a", **GAIN._asdict(), **versus.to_json())
    summary = summary_of({"b": {"Test": versus}}, [contrast])
    assert [reason in text for text in verdicts(summary)] == [True, True]
    needs = plan_runs(summary, [1])
    assert [(need.seeds, reason in need.cannot_tell) for need in needs] == [({1: None}, True)] * 2


def test_on_gap_a_model_must_beat_answering_true():
    result = prepare_corpus(open_corpus("starter-gap"), rule="containment")(lambda texts: [() for _ in texts])
    assert trivial_score(result) == result.scores["always_true"]["overall"]["f1"] > 50


@pytest.mark.parametrize(
    ("scores", "finding"), [([50, 50], "equivalent"), ([0, 50], "helps"), ([9, 3], "hurts")]
)
def test_an_arm_that_works_or_that_differs_gets_a_verdict(scores, finding):
    versus = judge_study({"test": arm_counts(scores, documents=6)}, "ab", {}, 1)[GAIN]
    assert (versus.finding, "cannot_tell" in versus.to_json()) == (finding, False)


def test_the_correction_is_for_every_test_set_and_a_contrast_keeps_its_own_either_way_round():
    counts = dict.fromkeys(["test", "second", "third"], arm_counts([50, 50.1]))
    alone = judge_study(counts, "ab", {}, 1)[GAIN]
    assert alone.p_holm == pytest.approx(3 * alone.p)

    loss = GAIN._replace(arms=("a", "b"))
    judged = judge_study(counts, "ab", {loss: 7}, 1)
    assert (judged[loss].finding, judged[GAIN].finding) == ("hurts", "helps")
    assert judged[loss].p_holm == judged[GAIN].p_holm == pytest.approx(alone.p)
    assert judged[loss].margin == judged[GAIN].margin == 7
    assert judged[GAIN._replace(tests=("third",))].p_holm == pytest.approx(2 * alone.p)


@pytest.mark.parametrize("are_contrasts", [True, False])
def test_an_arm_that_failed_still_counts_for_holm(are_contrasts):
    lost = GAIN._replace(arms=("c", "a"))
    contrasts = {GAIN: 1, lost: 1} if are_contrasts else {}
    judged = judge_study({"test": arm_counts([50, 50.02])}, "abc", contrasts, 1)
    assert list(judged) == [GAIN]
    assert judged[GAIN].p_holm == pytest.approx(2 * judged[GAIN].p)


@pytest.mark.parametrize("name", ["ablation-2", "ablation-3"])
def test_a_stored_study_opens_whole_and_keeps_its_verdicts(name):
    summary = read_summary(folder := Path(__file__).parents[1] / "fixtures" / name)
    assert summary.to_json() == json.loads((folder / "ablation.json").read_bytes())
    assert to_markdown(ablation_blocks(summary)) == (folder / "tables.md").read_text("utf-8")


def test_a_contrast_with_no_figures_is_stored_and_named():
    lost = {"name": "The lost one", "arms": ["c", "a"], "tests": ["test"], "figure": "conll_f1"}
    summary = Summary.from_json(summary_of({"b": {"Test": None}}, [ContrastLabel(**lost)]).to_json())
    assert (summary.to_json()["contrasts"], summary.measured_contrasts) == ([lost], [])
    assert any(lost["name"] in note for note in notes(summary))
