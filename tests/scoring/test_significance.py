import random
import time
from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from scoring_cases import clusters, random_clusters

from advcoref.evaluation.catalogue import CLUSTERS, find_task
from advcoref.evaluation.comparison import compare_tallies
from advcoref.scoring.clusters import CONLL_WIDTH, Tally, conll_f1, count_clusters
from advcoref.scoring.significance import mcnemar, randomise


def conll_test(a, b, rounds=2000, seed=0):
    a, b = ([Tally(counts, (None,) * len(counts))] for counts in (a, b))
    return SimpleNamespace(**compare_tallies(CLUSTERS, a, b, rounds=rounds, seed=seed)["figures"]["conll_f1"])


@pytest.fixture(scope="module")
def outputs():
    """[30 documents, 20 outputs of one system, counts]. Documents differ far more than outputs do."""
    generator = random.Random(0)
    rows = []
    for _ in range(30):
        size = generator.randint(4, 26), generator.randint(1, 6)
        key = clusters(random_clusters(generator, *size))
        responses = [clusters(random_clusters(generator, *size)) for _ in range(20)]
        rows.append(count_clusters([key] * 20, responses, singletons=True)[:, :CONLL_WIDTH])
    return np.stack(rows)


def test_p_values_are_uniform_and_intervals_cover_zero_for_interchangeable_systems(outputs):
    generator = np.random.default_rng(0)
    systems = outputs[np.arange(30), generator.integers(20, size=(500, 2, 30))]
    tests = [conll_test(a, b, rounds=400, seed=seed) for seed, (a, b) in enumerate(systems)]
    assert stats.kstest([test.p_two_sided for test in tests], "uniform").pvalue > 0.01
    assert stats.kstest([test.p_one_sided for test in tests], "uniform").pvalue > 0.01
    assert stats.kstest([test.p for test in tests], "uniform").pvalue > 0.01
    assert all((test.p < 0.05) != (test.interval[0] < 0 < test.interval[1]) for test in tests)
    assert 0.93 < np.mean([test.interval[0] < 0 < test.interval[1] for test in tests]) < 0.98


def test_randomisation_agrees_with_trying_every_swap(outputs):
    a, b = outputs[:9, 0], outputs[:9, 1]
    swaps = np.array(list(product([False, True], repeat=9)))[..., None]
    every = conll_f1(np.where(swaps, a, b).sum(axis=1)) - conll_f1(np.where(swaps, b, a).sum(axis=1))
    test = conll_test(a, b, rounds=40_000)
    assert test.difference == approx(every[0])
    assert test.p_two_sided == approx(np.mean(abs(every) >= abs(every[0])), abs=0.01)
    assert test.p_one_sided == approx(np.mean(every >= every[0]), abs=0.01)


def test_the_interval_agrees_with_the_standard_error_of_scipys_bootstrap(outputs):
    a, b = outputs[:, 0], outputs[:, 1]

    def difference(rows, axis):
        return conll_f1(b[rows].sum(axis=-2)) - conll_f1(a[rows].sum(axis=-2))

    error = stats.bootstrap([np.arange(30)], difference, method="percentile", random_state=1).standard_error
    assert np.diff(conll_test(a, b).interval)[0] / 2 == approx(stats.t.ppf(0.975, 29) * error, rel=0.05)


def test_a_system_that_is_better_everywhere_gets_the_least_p_value(outputs):
    ranked = np.take_along_axis(outputs, conll_f1(outputs).argsort(axis=1)[..., None], axis=1)
    test = conll_test(ranked[:, 0], ranked[:, -1])
    assert test.p_two_sided == test.p_one_sided == 1 / 2001
    assert 0 < test.interval[0] < test.difference < test.interval[1]
    assert test.a_interval[0] < test.a < test.a_interval[1] < test.b_interval[0] < test.b
    assert conll_test(ranked[:, -1], ranked[:, 0]).p_one_sided == 1


def test_a_result_s_figures_are_corrected_together(outputs):
    a, b, c = ([Tally(outputs[:, system], (None,) * 30)] for system in range(3))
    figures = compare_tallies(CLUSTERS, a, b, chains=(a, c), rounds=10)["figures"]
    clearest = min(figures.values(), key=lambda tests: tests["p"])
    assert (len(figures), clearest["p_corrected"]) == (2, min(2 * clearest["p"], 1))


def test_identical_systems_and_seeds(outputs):
    a, b = outputs[:, 0], outputs[:, 1]
    same = conll_test(a, a)
    assert (same.difference, same.p, same.p_two_sided, same.interval) == (0, 1, 1, approx((0, 0)))
    assert conll_test(a, b) == conll_test(a, b) != conll_test(a, b, seed=1)


@pytest.mark.parametrize(("kind", "documents"), [("clusters", 348), ("gap", 2000)])
def test_ten_thousand_rounds_take_under_two_seconds(kind, documents):
    a, b = np.random.default_rng(0).random((2, documents, find_task(kind).width))
    started = time.thread_time()
    randomise(a, b, find_task(kind).mean_figures, rounds=10_000, seed=0)
    assert time.thread_time() - started < 2


@pytest.mark.parametrize(("only_a", "only_b"), [(0, 1), (0, 9), (3, 12), (12, 3), (7, 7), (410, 480)])
def test_mcnemar_against_the_exact_binomial(only_a, only_b):
    pairs = [(True, False)] * only_a + [(False, True)] * only_b + [(True, True), (False, False)] * 5
    test = mcnemar(*np.array(pairs).T)
    assert (test.only_a_correct, test.only_b_correct) == (only_a, only_b)
    assert test.p_exact == approx(stats.binomtest(only_a, only_a + only_b).pvalue)
    assert test.p_chi_square == approx(stats.chi2.sf((only_a - only_b) ** 2 / (only_a + only_b), 1))


def test_mcnemar_when_the_systems_always_agree():
    test = mcnemar(np.array([True, False]), np.array([True, False]))
    assert test.p_exact == test.p_chi_square == 1
