"""Compares fastcoref with and without FGSM over paired seeds, and writes results/fastcoref.json.

    python scripts/compare_fastcoref.py FOLDER fastcoref-env/bin/python

FOLDER holds the models of `train_fastcoref.py`, as `none-1`, `fgsm-1` and so on. Their scorecard goes to
FOLDER/card. Its intervals allow for the choice of documents alone, so the same answers are then judged as
`ablate` judges its arms, with the luck of training too. Clean text is the one planned contrast.
"""

import argparse
import json
from pathlib import Path

import numpy as np

import advcoref
from advcoref.core.files import write_json
from advcoref.data.corpus import open_corpus
from advcoref.resolvers import open_resolver
from advcoref.resolvers.memory import RememberingResolver
from advcoref.robustness.battery import CLEAN, prepare_battery
from advcoref.scoring.effects import LEVEL, estimate_score, holm
from advcoref.studies.analysis.counts import trivial_score
from advcoref.studies.analysis.summary import Spread
from advcoref.studies.analysis.verdicts import judge

RESULTS = Path(__file__).parents[1] / "results" / "fastcoref.json"
ARMS, SEEDS, MARGIN = ("none", "fgsm"), (1, 2, 3), 1.0
TESTS = {"perturbations": ["rename", "typos"], "challenges": ["gap"]}


def stress(folder, python):
    """Each model's result on each test, by the model's name and the test's."""
    names = [f"{arm}-{seed}" for seed in SEEDS for arm in ARMS]
    specs = {name: f"fastcoref:{folder / name},python={python}" for name in names}
    outcome = advcoref.stress(specs, data="ontogum", out=folder / "card", resume=True, **TESTS)
    if not outcome.passed:
        raise SystemExit("\n".join(outcome.failures))
    battery = prepare_battery(open_corpus("ontogum"), **TESTS)
    perturbed = {spec: copies[0].benchmark for spec, copies in battery.perturbed.items()}
    benchmarks, results = {CLEAN: battery.clean, **perturbed, **battery.challenges}, {}
    for name, spec in specs.items():
        with open_resolver(spec) as resolver:
            answers = RememberingResolver(resolver, folder / "card" / "answers")
            results[name] = {test: benchmark(answers) for test, benchmark in benchmarks.items()}
    return results


def compare(results):
    """For each test, each arm's score by seed, and FGSM's difference from none."""
    scores, effects, flaws = {}, {}, {}
    for test, first in next(iter(results.values())).items():
        counts = {arm: np.array([results[f"{arm}-{seed}"][test].counts for seed in SEEDS]) for arm in ARMS}
        scores[test] = {arm: Spread.of(first.task.score(counts[arm].sum(axis=1))).to_json() for arm in ARMS}
        none, fgsm = (estimate_score(counts[arm], first.task.score) for arm in ARMS)
        effects[test] = (fgsm - none).effect
        if max(none.score, fgsm.score) <= (floor := trivial_score(first)):
            flaws[test] = f"neither side scores above {floor:.0f}, as even a trivial system can"
    for family in ([CLEAN], [test for test in effects if test != CLEAN]):
        for test, p in zip(family, holm([effects[test].p for test in family]), strict=True):
            flaw = flaws.get(test) if p >= LEVEL else None
            scores[test]["comparison"] = judge(effects[test], p, len(family), MARGIN, flaw=flaw).to_json()
    return scores


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("python", help="of fastcoref's environment")
    options = parser.parse_args()
    results = stress(options.folder, options.python)
    training = {name: json.loads((options.folder / name / "training.json").read_bytes()) for name in results}
    write_json(RESULTS, {"training": training, "tests": compare(results)})
