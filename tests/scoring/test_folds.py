"""The interval under cross-validation, tried on a learner that really trains on overlapping sets."""

import numpy as np
import pytest
from scipy.stats import t

from advcoref.scoring.effects import estimate_scores

ROUNDS, FEATURES, EXAMPLES = 1000, 12, 4
# Folds, seeds, documents, the strength of the signal, two arms' ridge penalties, and the luck of a run.
# With no signal, a document that flatters one fold's model flatters the others': the overlap's worst case.
WORLDS = [
    (5, 2, 60, 0.4, (1, 60), 0.0),
    (5, 2, 60, 0.4, (1, 3), 0.1),
    (10, 1, 60, 0.4, (1, 3), 0.1),
    (5, 2, 60, 0.0, (3e3, 1e9), 0.0),
    (5, 2, 240, 0.0, (1e4, 1e9), 0.0),
    (10, 1, 60, 0.0, (3e3, 1e9), 0.0),
    (5, 10, 60, 0.0, (3e3, 1e9), 0.0),
]


def mean_error(totals):
    return {"error": totals[..., 0] / totals[..., 1]}


def corpus(random, documents, true_weights):
    """A document's examples share some of their features and of their noise."""
    inputs = (
        random.normal(size=(documents, EXAMPLES, FEATURES)) + random.normal(size=(documents, 1, FEATURES))
    ) / 2**0.5
    return inputs, inputs @ true_weights + random.normal(size=(documents, EXAMPLES)) + random.normal(
        size=(documents, 1)
    )


def fit(random, inputs, targets, trains, penalty, luck):
    """Ridge regression on the documents that each row of `trains` marks."""
    grams = np.tensordot(trains, inputs.transpose(0, 2, 1) @ inputs, 1) + penalty * np.eye(FEATURES)
    weights = np.linalg.solve(grams, (trains @ np.einsum("def,de->df", inputs, targets))[..., None])[..., 0]
    return weights + random.normal(0, luck, weights.shape)


def cross_validate(random, folds, seeds, documents, signal, penalties, luck):
    """The effect, and the true difference in error between the models that it trained."""
    true_weights = np.linspace(-signal, signal, FEATURES)
    inputs, targets = corpus(random, documents, true_weights)
    tested = np.stack([random.permutation(documents) % folds for _ in range(seeds)])
    trains, scores, truth = 1.0 * (tested[:, None] != np.arange(folds)[:, None]), [], 0
    for sign, penalty in zip((-1, 1), penalties, strict=True):
        weights = fit(random, inputs, targets, trains, penalty, luck)
        tested_weights = np.take_along_axis(weights, tested[..., None], axis=1)
        errors = np.square(np.einsum("sdf,def->sde", tested_weights, inputs) - targets).sum(axis=2)
        counts = np.stack([errors, np.full_like(errors, EXAMPLES)], axis=-1)
        scores.append(estimate_scores(counts, mean_error, tested)["error"])
        truth += sign * np.square(weights - true_weights).sum(axis=2).mean()
    return (scores[1] - scores[0]).effect, truth


@pytest.mark.parametrize("world", WORLDS, ids=str)
def test_the_interval_covers_the_difference_expected_on_a_new_corpus(world):
    random = np.random.default_rng(0)
    effects, truths = zip(*(cross_validate(random, *world) for _ in range(ROUNDS)), strict=True)
    misses = np.abs([effect.difference - np.mean(truths) for effect in effects])
    ours = np.mean(misses <= [effect.margin() for effect in effects])
    plain = np.mean(
        misses <= t.ppf(0.975, effects[0].runs - 1) * np.sqrt([effect.seed_variance for effect in effects])
    )
    print(f"{world}: covered {ours:.1%}, and by a t-test over the runs {plain:.1%}")
    assert ours >= 0.935  # 95%, less two standard errors of the simulation
    assert plain < 0.9 or world[3]  # the simulation can tell a poor interval


def test_with_one_seed_and_a_document_a_fold_it_is_nadeau_and_bengios_test():
    gains = np.array([1.0, 2.5, 1.5, 0.2, 3.0])
    arm = np.stack([gains, np.ones(5)], axis=1)[None]
    effect = estimate_scores(arm, mean_error, np.arange(5)[None])["error"].effect
    assert (effect.runs, effect.documents) == (5, 5)
    assert effect.margin() == pytest.approx(t.ppf(0.975, 4) * np.sqrt((1 / 5 + 1 / 4) * gains.var(ddof=1)))


def test_the_projection_from_two_seeds_matches_a_study_with_eight():
    random = np.random.default_rng(0)
    pilots, studies = (
        [cross_validate(random, 5, seeds, 60, 0.4, (1, 60), 0.1)[0] for _ in range(300)] for seeds in (2, 8)
    )
    projected, measured = (
        np.median([pilot.with_seeds(8).margin() for pilot in pilots]),
        np.median([study.margin() for study in studies]),
    )
    assert projected == pytest.approx(measured, rel=0.1)
    assert np.median([pilot.margin() for pilot in pilots]) > 1.2 * measured
