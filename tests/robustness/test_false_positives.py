"""The scorecard's tests, on simulated resolvers whose true losses are known."""

from itertools import combinations

import numpy as np
import pytest
from scipy.stats import ttest_1samp

from advcoref.evaluation.changes import estimate_change, judge_together
from advcoref.robustness.comparisons import (
    ResolverEstimates,
    compare_resolvers,
    group_by_family,
    judge_resolver,
)
from advcoref.scoring.effects import estimate_score
from advcoref.scoring.ratios import percent

FAMILIES = {"a": "noise", "b": "noise", "c": "noise", "d": "names", "rare": "names", "joined": "discourse"}
TRIALS = 400
MOST = 0.05 + 2 * (0.05 * 0.95 / TRIALS) ** 0.5  # 5%, and the simulation's error


def accuracy(totals):
    return percent(totals[..., 0], totals[..., 1])


def simulate(random, texts, resolvers):
    """Texts differ in size and difficulty, and losses are skewed. `resolvers` are (skill, loss) pairs."""
    sizes, difficulty = 20 + random.lognormal(4, 0.7, texts).round(), random.normal(0, 0.05, texts)
    edited = {spec: np.arange(texts) < (texts // 2 if spec == "rare" else texts) for spec in FAMILIES}
    estimates = {}
    for name, (skill, loss) in enumerate(resolvers):
        chance = skill + difficulty + random.normal(0, 0.03, texts)
        clean, changes = np.stack([random.binomial(sizes.astype(int), chance.clip(0, 1)), sizes], axis=1), {}
        for spec, rows in edited.items():
            lowered = (chance - loss * random.gamma(2, 0.5, texts)).clip(0, 1)
            after = clean.copy()
            after[rows, 0] = random.binomial(sizes.astype(int), lowered)[rows]
            if spec == "joined":
                pairs = [[first, first + 1] for first in range(0, texts, 2)]
                changes[spec] = estimate_change(clean, after[::2] + after[1::2], accuracy, len(pairs), pairs)
            else:
                changes[spec] = estimate_change(clean, after, accuracy, rows.sum())
        estimates[str(name)] = ResolverEstimates(
            estimate_score(clean, accuracy), changes, group_by_family(FAMILIES)
        )
    return estimates


def differences(estimates):
    pairs = {(a, b): (estimates[a], estimates[b]) for a, b in combinations(estimates, 2)}
    for pair in compare_resolvers(pairs):
        yield from (pair.mean, *pair.families.values(), *pair.perturbations.values())


@pytest.mark.parametrize("texts", [6, 12, 30])
def test_resolvers_of_unlike_skill_and_equal_losses_seldom_differ(texts):
    random, alike = np.random.default_rng(0), [(0.45, 0.04), (0.6, 0.04), (0.75, 0.04)]
    trials = [list(differences(simulate(random, texts, alike))) for _ in range(TRIALS)]
    corrected = np.mean([any(change.is_beyond_noise for change in trial) for trial in trials])
    uncorrected = np.mean([any(change.p < 0.05 for change in trial) for trial in trials])
    covered = np.mean([trial[0].interval[0] < 0 < trial[0].interval[1] for trial in trials])
    print(f"{texts} texts: a false star in {corrected:.1%}, and uncorrected in {uncorrected:.1%}")
    assert 0.01 < corrected <= MOST < 0.3 < uncorrected
    assert covered >= 1 - MOST


def test_a_resolver_that_loses_nothing_seldom_gets_a_star():
    random, stars = np.random.default_rng(0), []
    for _ in range(TRIALS):
        changes, means = judge_resolver(simulate(random, 30, [(0.6, 0)])["0"])
        stars.append(any(change.is_beyond_noise for change in (*changes.values(), *means.values())))
    print(f"a false star in {np.mean(stars):.1%}")
    assert 0.01 < np.mean(stars) <= MOST


def test_a_real_difference_is_found():
    random = np.random.default_rng(0)
    means = [next(differences(simulate(random, 30, [(0.6, 0.02), (0.6, 0.1)]))) for _ in range(40)]
    assert np.mean([mean.is_beyond_noise and mean.change < 0 for mean in means]) > 0.9


@pytest.mark.parametrize(("texts", "flips"), [(6, 0.5), (10, 0.5), (20, 0.3), (200, 0.05)])
def test_answers_that_flip_at_random_seldom_get_a_star(texts, flips):
    """Each text is one decision, as in GAP, which is as far from a normal distribution as a change gets."""
    random, stars = np.random.default_rng(0), []
    for _ in range(TRIALS):
        clean = random.random(texts) < 0.5
        answers = [clean, *(clean ^ (random.random(texts) < flips) for _ in range(5))]
        before, *changed = (np.stack([right, np.ones(texts)], axis=1) for right in answers)
        judged = judge_together([estimate_change(before, after, accuracy, texts) for after in changed])
        stars.append(any(change.is_beyond_noise for change in judged.values()))
    print(f"{texts} texts: a false star in {np.mean(stars):.1%}")
    assert np.mean(stars) <= MOST


def test_on_texts_of_one_size_it_is_the_paired_t_test_and_untested_changes_cost_no_power():
    before, lost = np.array([[8.0, 10]] * 6), np.arange(1, 7)
    loss = estimate_change(before, before - np.outer(lost, [1, 0]), accuracy, 6)
    few = estimate_change(before, before - np.outer(lost < 6, [5, 0]), accuracy, 5)
    idle = estimate_change(before, before + 1e-13, accuracy, 6)
    judged, expected = judge_together([loss, few, idle]), ttest_1samp(-10.0 * lost, 0)
    assert judged[loss].interval == pytest.approx(tuple(expected.confidence_interval()))
    assert (judged[loss].p, judged[loss].p_corrected) == pytest.approx((expected.pvalue, 2 * expected.pvalue))
    assert judged[few].p_corrected == judged[idle].p_corrected == 1
