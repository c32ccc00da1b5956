"""The scorecard's tests, on simulated resolvers whose true losses are known."""

import numpy as np
import pytest

from advcoref.evaluation.changes import estimate_change, estimate_score, judge_together
from advcoref.robustness.comparisons import Evidence, compare_resolvers, group_by_family, judge_resolver
from advcoref.scoring.ratios import percent

FAMILIES = {"a": "noise", "b": "noise", "c": "noise", "d": "names", "rare": "names", "joined": "discourse"}
TRIALS, ROUNDS = 400, 300
MOST = 0.05 + 2 * (0.05 * 0.95 / TRIALS) ** 0.5  # 5%, and the simulation's error


def accuracy(totals):
    return percent(totals[..., 0], totals[..., 1])


def simulate(random, texts, resolvers):
    """Texts differ in size and difficulty, and losses are skewed. `resolvers` are (skill, loss) pairs."""
    sizes, difficulty = 20 + random.lognormal(4, 0.7, texts).round(), random.normal(0, 0.05, texts)
    edited = {spec: np.arange(texts) < (texts // 2 if spec == "rare" else texts) for spec in FAMILIES}
    evidence = {}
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
        evidence[str(name)] = Evidence(estimate_score(clean, accuracy), changes, group_by_family(FAMILIES))
    return evidence


def differences(evidence):
    for pair in compare_resolvers(evidence, ROUNDS):
        yield from (pair.mean, *pair.families.values(), *pair.perturbations.values())


@pytest.mark.parametrize("texts", [12, 30])
def test_resolvers_of_unlike_skill_and_equal_losses_seldom_differ(texts):
    random, alike = np.random.default_rng(0), [(0.45, 0.04), (0.6, 0.04), (0.75, 0.04)]
    trials = [list(differences(simulate(random, texts, alike))) for _ in range(TRIALS)]
    corrected = np.mean([any(change.is_beyond_noise for change in trial) for trial in trials])
    uncorrected = np.mean([any(change.p < 0.05 for change in trial) for trial in trials])
    covered = np.mean([trial[0].interval[0] < 0 < trial[0].interval[1] for trial in trials])
    assert 0.01 < corrected <= MOST < 0.3 < uncorrected
    assert covered >= 1 - MOST


def test_a_resolver_that_loses_nothing_seldom_gets_a_star():
    random, stars = np.random.default_rng(0), []
    for _ in range(TRIALS):
        changes, means = judge_resolver(simulate(random, 30, [(0.6, 0)])["0"], ROUNDS)
        stars.append(any(change.is_beyond_noise for change in (*changes.values(), *means.values())))
    assert 0.01 < np.mean(stars) <= MOST


def test_a_real_difference_is_found():
    random = np.random.default_rng(0)
    means = [next(differences(simulate(random, 30, [(0.6, 0.02), (0.6, 0.1)]))) for _ in range(40)]
    assert np.mean([mean.is_beyond_noise and mean.change < 0 for mean in means]) > 0.9


def test_p_values_equal_those_of_every_possible_swap():
    """Six texts all lose, so only swapping none or all of them is as extreme. A copy costs no power."""
    before = np.array([[8.0, 10]] * 6)
    loss, copy = (estimate_change(before, before - [[n, 0] for n in range(1, 7)], accuracy, 6) for _ in "12")
    idle = estimate_change(before, before, accuracy, 6)
    judged = judge_together([loss, idle, copy])
    assert judged[loss].p == judged[loss].p_corrected == pytest.approx(2 / 2**6, abs=0.005)
    assert (judged[loss].change, judged[idle].p_corrected) == (pytest.approx(-35), 1)
