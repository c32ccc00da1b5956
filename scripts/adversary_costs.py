"""Stores what the table of adversaries needs: python scripts/adversary_costs.py DIR

DIR is the folder of `advcoref ablate --config results/adversaries/study.toml`. Its summary is copied, each of
its runs is attacked with FGSM, and each of its adversaries is timed.
"""

import argparse
import shutil
import time
from pathlib import Path

import torch

from advcoref.adversarial.sets import parse_adversary
from advcoref.core.files import write_json
from advcoref.core.runs import Run
from advcoref.core.settings import build
from advcoref.data.corpus import open_corpus
from advcoref.evaluation.store import read_file, write_file
from advcoref.model.placement import load_model
from advcoref.robustness.gradient_attack import make_attack, run_attack
from advcoref.robustness.results import Curve
from advcoref.studies.analysis.summary import FILE, read_summary
from advcoref.training.config import Schedule
from advcoref.training.objective import Objective
from advcoref.training.variants import WindowVariants
from advcoref.training.windows import plan_epoch, window_batch

STORED = Path(__file__).parents[1] / "results" / "adversaries"
TIMED_STEPS = 20
ATTACKED = "attack-for-table"


def fgsm_change(path, corpus):
    """The change in CoNLL F1 on the test split, under `advcoref attack --eps 1`. The run keeps the curve."""
    run = Run(path)
    if ATTACKED not in run.read_results():
        curve = run_attack(load_model(path), corpus, "test", make_attack("fgsm-span", [1.0]))
        write_file(run.result_path(ATTACKED), curve)
    return read_file(run.result_path(ATTACKED), Curve).curve[-1].change


def step_seconds(run, specs, train):
    """Each adversary's processor time for the same steps, in turns on one thread."""
    model = load_model(run).train()
    schedule = build(Schedule, Run(run).read_record().config["schedule"], "schedule")
    sets, seconds = {spec: parse_adversary(spec) for spec in specs}, dict.fromkeys(specs, 0.0)
    variants = {
        spec: WindowVariants(model, adversaries.augmentation, train)
        for spec, adversaries in sets.items()
        if adversaries.augmentation and adversaries.augmentation.is_by_window
    }
    torch.set_num_threads(1)
    for windows in plan_epoch(train, schedule, seed=0, epoch=0, per_step=1)[:TIMED_STEPS]:
        model(window_batch(model, windows))  # or the first in turn would pay for the disk
        for spec, adversaries in sets.items():
            started = time.process_time()
            chosen, pairs = variants[spec].choose(windows) if spec in variants else (windows, None)
            objective = Objective(model, adversaries.perturbers, 0.6, schedule.mention_weight)
            objective(window_batch(model, chosen), pairs=pairs).total.backward()
            seconds[spec] += time.process_time() - started
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    summary = read_summary(folder)
    corpus = open_corpus(summary.corpus)
    runs = {arm.name: [folder / run for run in arm.runs] for arm in summary.arms}
    changes = {name: [fgsm_change(run, corpus) for run in arm_runs] for name, arm_runs in runs.items()}
    seconds = step_seconds(runs[summary.baseline][0], list(runs), corpus.documents("train"))
    write_json(STORED / "fgsm-changes.json", changes)
    write_json(STORED / "step-seconds.json", seconds)
    shutil.copyfile(folder / FILE, STORED / FILE)


if __name__ == "__main__":
    main()
