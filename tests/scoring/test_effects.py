import numpy as np
import pytest
from scipy.stats import ttest_1samp

from advcoref.evaluation.catalogue import CLUSTERS
from advcoref.scoring.effects import estimate_scores, holm
from advcoref.studies.analysis.verdicts import judge

ROUNDS = 1000
# Seeds, documents, and the spread in log-odds of recall that a run, a document and the two together add.
WORLDS = [
    (3, 30, 0.3, 0.0, 0.0),
    (3, 30, 0.0, 0.5, 0.0),
    (3, 30, 0.0, 0.0, 0.5),
    (3, 30, 0.1, 0.3, 0.3),
    (2, 30, 0.1, 0.3, 0.3),
    (3, 10, 0.1, 0.3, 0.3),
    (5, 30, 0.1, 0.3, 0.3),
    (3, 300, 0.05, 0.3, 0.3),
]
conll = CLUSTERS.mean_figures


def measure_effects(baseline, arm, figures):
    old, new = estimate_scores(baseline, figures), estimate_scores(arm, figures)
    return {name: (new[name] - old[name]).effect for name in old}


def simulate(random, seeds, documents, by_run, by_document, by_both, gain=0.2):
    """Two arms' counts, [arms, seeds, documents, columns], on documents of unequal length and difficulty."""
    links = np.ceil(random.lognormal(4, 0.6, documents))
    odds = (
        random.normal(0.5, 0.5, documents)
        + np.array([0, gain])[:, None, None]
        + random.normal(0, by_run, (2, seeds, 1))
        + random.normal(0, by_document, (2, 1, documents))
        + random.normal(0, by_both, (2, seeds, documents))
    )
    right = random.binomial(links.astype(int), 1 / (1 + np.exp(-odds)))
    answered = right + random.poisson(0.2 * links, right.shape)
    return np.tile(np.stack(np.broadcast_arrays(right, links, right, answered), axis=-1), 3)


def true_difference(random, spreads):
    totals = [simulate(random, 100, 200, *spreads).sum(axis=2) for _ in range(40)]
    return np.diff(conll(np.hstack(totals))["conll_f1"].mean(axis=1))[0]


@pytest.mark.parametrize("world", WORLDS, ids=str)
def test_the_interval_covers_the_true_difference(world):
    random = np.random.default_rng(0)
    truth = true_difference(random, world[2:])
    effects = [measure_effects(*simulate(random, *world), conll)["conll_f1"] for _ in range(ROUNDS)]
    covered = np.mean([abs(effect.difference - truth) <= effect.margin() for effect in effects])
    alone = np.mean(
        [abs(effect.difference - truth) <= 1.96 * effect.document_variance**0.5 for effect in effects]
    )
    print(f"{world}: covered {covered:.1%}, and by documents alone {alone:.1%}")
    assert 0.935 <= covered <= 0.995  # 95%, less two standard errors of the simulation
    assert alone < 0.5 or world != WORLDS[0]  # the simulation can tell a poor interval


def test_a_large_gain_is_found():
    effect = measure_effects(*simulate(np.random.default_rng(0), 3, 30, 0.03, 0.1, 0.1, gain=1), conll)[
        "conll_f1"
    ]
    assert effect.difference > effect.margin() > 0
    assert effect.p < 0.01
    assert effect.margin(effect.p) == pytest.approx(effect.difference)


def test_with_identical_documents_it_is_the_paired_t_test():
    gains = np.array([1.0, 2.5, 1.5])
    arm = np.tile(np.stack([gains, np.ones(3)], axis=1)[:, None], (1, 20, 1))
    effect = measure_effects(arm * [0, 1], arm, lambda sums: {"mean": sums[..., 0] / sums[..., 1]})["mean"]
    expected = ttest_1samp(gains, 0)
    assert effect.p == pytest.approx(expected.pvalue)
    assert effect.difference + effect.margin() == pytest.approx(expected.confidence_interval().high)


def test_seeds_that_agree_by_luck_do_not_make_a_finding():
    # Each seed gains on one document, and each on another.
    arm = np.stack([np.eye(3, 20), np.ones((3, 20))], axis=-1)
    effect = measure_effects(arm * [0, 1], arm, lambda sums: {"mean": sums[..., 0] / sums[..., 1]})["mean"]
    assert effect.seed_variance == pytest.approx(0)
    assert effect.p > 0.05


@pytest.mark.parametrize(
    ("seeds", "documents", "covers"), [(1, 9, ["documents"]), (3, 1, ["seeds"]), (1, 1, [])]
)
def test_it_says_what_it_covers(seeds, documents, covers):
    counts = simulate(np.random.default_rng(0), seeds, documents, 0.1, 0.1, 0.1)
    effect = measure_effects(*counts, conll)["conll_f1"]
    assert judge(effect, effect.p, 1, 1).covers == covers
    assert 0 < effect.p <= 1


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])
    assert holm([0.6, 0.7]) == [1, 1]
