"""The planner's promise, tried on simulated pilots and on the studies that it designs from them."""

from dataclasses import replace

import numpy as np
import pytest

from advcoref.scoring.effects import Effect, estimate_scores
from advcoref.studies.analysis.verdicts import judge
from advcoref.studies.power import POWER, power, seeds_needed

PILOTS, MARGIN = 200, 1.0
# The pilot's seeds, folds, documents, and the spread in points that a run, a document and both add.
WORLDS = [
    (2, 1, 30, 0.7, 0.0, 0.5),
    (3, 1, 30, 1.0, 0.5, 2.0),
    (3, 1, 30, 0.0, 0.0, 4.0),
    (2, 5, 60, 1.5, 0.3, 2.0),
]


def measure(gains, lengths, folds):
    counts = np.stack(np.broadcast_arrays(gains * lengths, lengths), axis=-1)
    return estimate_scores(counts, lambda sums: {"mean": sums[..., 0] / sums[..., 1]}, folds)["mean"].effect


def pilot_and_study(random, seeds, folds, documents, by_run, by_document, by_both):
    """Of arms that do not differ. The study adds runs to the pilot's, and is None if none was designed."""
    lengths, lasting = random.lognormal(0, 0.5, documents), random.normal(0, by_document, documents)

    def train(count):
        dealt = random.permuted(np.tile(np.arange(documents) % folds, (count, 1)), axis=1)
        luck = np.take_along_axis(random.normal(0, by_run, (count, folds)), dealt, axis=1)
        return lasting + luck + random.normal(0, by_both, (count, documents)), dealt

    first = train(seeds)
    pilot = measure(first[0], lengths, first[1] if folds > 1 else None)
    if not (needed := seeds_needed(pilot, MARGIN)):
        return pilot, None
    gains, dealt = (np.vstack(parts)[:needed] for parts in zip(first, train(needed), strict=True))
    return pilot, measure(gains, lengths, dealt if folds > 1 else None)


@pytest.mark.parametrize("world", WORLDS, ids=str)
def test_the_designs_have_the_power_that_is_promised(world):
    random = np.random.default_rng(0)
    studies = [study for _ in range(PILOTS) if (study := pilot_and_study(random, *world)[1])]
    achieved = np.mean([judge(study, study.p, 1, MARGIN).finding == "equivalent" for study in studies])
    seeds = np.median([study.seeds for study in studies])
    print(f"{world}: {len(studies)} designs, with a median of {seeds:g} seeds and a power of {achieved:.0%}")
    assert len(studies) > 2 / 3 * PILOTS  # each of these worlds has a design
    assert achieved >= POWER - 0.055  # less two standard errors of the simulation


def test_a_large_pilot_asks_for_what_a_known_variance_needs():
    # With a spread of 1 and a margin of 0.5, that is ((1.96 + 1.28) / 0.5)² = 42 seeds, and two more for t.
    assert seeds_needed(Effect(0, 1000, 30, 1 / 1000, 0, 0), 0.5) == pytest.approx(44, abs=1)


def test_the_seeds_needed_are_the_fewest_and_documents_set_a_floor():
    pilot = Effect(0, 3, 30, seed_variance=1 / 3, document_variance=0, shared_variance=0)
    seeds = seeds_needed(pilot, 0.5)
    assert power(pilot, seeds - 1, 0.5) < POWER <= power(pilot, seeds, 0.5)
    assert seeds > 2 * 44
    assert seeds_needed(replace(pilot, document_variance=0.1), 0.5) is None
