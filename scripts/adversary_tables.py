"""Prints the tables of docs/adversaries.md from the stored studies: python scripts/adversary_tables.py [DIR]

DIR is the folder of `advcoref ablate --config results/adversaries/study.toml`. Its runs are attacked and
its adversaries timed, and its figures replace the stored ones.
"""

import argparse
import json
import shutil
import time
from pathlib import Path

import numpy as np
import torch

from advcoref.data.corpus import open_corpus
from advcoref.experiments.attack import make_attack, run_attack
from advcoref.experiments.summary import FILE, read_summary
from advcoref.files import write_json
from advcoref.model.placement import load_model
from advcoref.registry import parse_adversary
from advcoref.reports.markup import to_markdown
from advcoref.runs import Run
from advcoref.settings import build
from advcoref.tables import Table, figure
from advcoref.training.config import Schedule
from advcoref.training.objective import Objective
from advcoref.training.variants import WindowVariants
from advcoref.training.windows import plan_epoch, window_batch

RESULTS = Path(__file__).parents[1] / "results"
MEASURES = RESULTS / "adversaries" / "measures.json"
TIMED_STEPS = 20
SPEECH = ("transcript", "disfluencies", "no-sentences", "no-speakers")


def by_seed(arm, test, name="conll_f1"):
    return np.array(arm["figures"][test][name]["by_seed"])


def mean_loss(arm, perturbations):
    changed = [by_seed(arm, f"perturbation:{name}") for name in perturbations]
    return by_seed(arm, "original") - np.mean(changed, axis=0)


def perturbations_of(summary):
    return [key.split(":", 1)[1] for key in summary["test_sets"] if key.startswith("perturbation:")]


def robust_table(summary):
    """Each figure's mean and standard deviation over seeds."""
    trained = [name for name in perturbations_of(summary) if name not in SPEECH]
    rows = {
        "CoNLL F1 on dev": lambda arm: np.array(arm["dev_f1"]["by_seed"]),
        "CoNLL F1 on test": lambda arm: by_seed(arm, "original"),
        "Mean loss under the eight perturbations that it trains on": lambda arm: mean_loss(arm, trained),
        "Mean loss under the four of speech": lambda arm: mean_loss(arm, SPEECH),
        "WinoBias, CoNLL F1": lambda arm: by_seed(arm, "challenge:winobias"),
        "WinoBias, type 1 gap": lambda arm: by_seed(arm, "challenge:winobias", "type1_gap"),
        "WinoBias, type 2 gap": lambda arm: by_seed(arm, "challenge:winobias", "type2_gap"),
        "GAP, F1": lambda arm: by_seed(arm, "gap", "overall"),
        "GAP, bias": lambda arm: by_seed(arm, "gap", "feminine") / by_seed(arm, "gap", "masculine"),
    }
    arms = summary["arms"]
    cells = [
        [label, *(f"{own.mean():.2f} ± {own.std(ddof=1):.2f}" for own in map(values, arms))]
        for label, values in rows.items()
    ]
    cells.append(["Minutes of training", *(figure(arm["training_seconds"] / 60, ".1f") for arm in arms)])
    return Table("robust against none, on base", ["", *(arm["name"] for arm in arms)], cells)


def adversaries_table(summary, measures):
    """`measures` has each arm's change in F1 under FGSM, and the time of its steps."""
    attacks, seconds = measures["fgsm"], measures["seconds"]
    arms, perturbations = summary["arms"], perturbations_of(summary)

    def row(arm):
        gaps = [by_seed(arm, "challenge:winobias", f"type{kind}_gap") for kind in (1, 2)]
        scores = [by_seed(arm, "original"), by_seed(arm, "gap", "overall"), gaps]
        changes = [*(-mean_loss(arm, [name]) for name in perturbations), attacks[arm["name"]]]
        return [
            arm["name"],
            *(figure(np.mean(own), ".1f") for own in scores),
            *(figure(np.mean(own), "+z.1f") for own in changes),
            f"{seconds[arm['name']] / seconds[summary['baseline']]:.1f}x",
        ]

    header = ["Adversary", "Clean", "GAP", "WinoBias gap", *perturbations, "FGSM", "Time"]
    return Table("Each adversary, on small", header, map(row, arms))


def tables():
    robust, adversaries = (read_summary(RESULTS / name) for name in ("robust", "adversaries"))
    return [robust_table(robust), adversaries_table(adversaries, json.loads(MEASURES.read_bytes()))]


def step_seconds(run, specs, train):
    """Each adversary's processor time for the same steps, in turns on one thread."""
    model, schedule = (
        load_model(run).train(),
        build(Schedule, Run(run).read_record().config["schedule"], "schedule"),
    )
    sets, seconds = {spec: parse_adversary(spec) for spec in specs}, dict.fromkeys(specs, 0.0)
    variants = {
        spec: WindowVariants(model, own.augmentation, train)
        for spec, own in sets.items()
        if own.augmentation and own.augmentation.is_by_window
    }
    torch.set_num_threads(1)
    for windows in plan_epoch(train, schedule, seed=0, epoch=0, per_step=1)[:TIMED_STEPS]:
        model(window_batch(model, windows))  # or the first in turn would pay for the disk
        for spec, own in sets.items():
            started = time.process_time()
            chosen, pairs = variants[spec].choose(windows) if spec in variants else (windows, None)
            objective = Objective(model, own.perturber, 0.6, schedule.mention_weight)
            objective(window_batch(model, chosen), pairs=pairs).total.backward()
            seconds[spec] += time.process_time() - started
    return seconds


def store(folder):
    summary = read_summary(folder)
    corpus, attack = open_corpus(summary["corpus"]), make_attack("fgsm-span", [1.0])
    runs = {arm["name"]: [folder / run for run in arm["runs"]] for arm in summary["arms"]}

    def change(run):
        return run_attack(load_model(run), corpus, "test", attack)["curve"][-1]["change"]

    attacks = {name: list(map(change, own)) for name, own in runs.items()}
    seconds = step_seconds(runs[summary["baseline"]][0], list(runs), corpus.documents("train"))
    write_json(MEASURES, {"fgsm": attacks, "seconds": seconds})
    shutil.copyfile(folder / FILE, MEASURES.with_name(FILE))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    if folder := parser.parse_args().folder:
        store(folder)
    print(to_markdown(tables()))
