"""Prints the tables of docs/results/adversaries.md: python scripts/adversary_tables.py"""

import json
from pathlib import Path

import numpy as np

from advcoref.core.tables import Table, figure
from advcoref.reports.markup import to_markdown
from advcoref.studies.analysis.summary import read_summary

RESULTS = Path(__file__).parents[1] / "results"
SPEECH = ("transcript", "disfluencies", "no-sentences", "no-speakers")


def by_seed(arm, test, name="conll_f1"):
    return np.array(arm.figures[test][name].by_seed)


def mean_loss(arm, perturbations):
    changed = [by_seed(arm, f"perturbation:{name}") for name in perturbations]
    return by_seed(arm, "original") - np.mean(changed, axis=0)


def perturbations_of(summary):
    return [key.split(":", 1)[1] for key in summary.test_sets if key.startswith("perturbation:")]


def robust_table(summary):
    """Each figure's mean and standard deviation over seeds."""
    trained = [name for name in perturbations_of(summary) if name not in SPEECH]
    rows = {
        "CoNLL F1 on dev": lambda arm: np.array(arm.dev_f1.by_seed),
        "CoNLL F1 on test": lambda arm: by_seed(arm, "original"),
        "Mean loss under the eight perturbations that it trains on": lambda arm: mean_loss(arm, trained),
        "Mean loss under the four of speech": lambda arm: mean_loss(arm, SPEECH),
        "WinoBias, CoNLL F1": lambda arm: by_seed(arm, "challenge:winobias"),
        "WinoBias, type 1 gap": lambda arm: by_seed(arm, "challenge:winobias", "type1_gap"),
        "WinoBias, type 2 gap": lambda arm: by_seed(arm, "challenge:winobias", "type2_gap"),
        "GAP, F1": lambda arm: by_seed(arm, "gap", "overall"),
        "GAP, bias": lambda arm: by_seed(arm, "gap", "feminine") / by_seed(arm, "gap", "masculine"),
    }
    arms = summary.arms
    cells = [
        [label, *(f"{scores.mean():.2f} ± {scores.std(ddof=1):.2f}" for scores in map(values, arms))]
        for label, values in rows.items()
    ]
    cells.append(["Minutes of training", *(figure(arm.training_seconds / 60, ".1f") for arm in arms)])
    return Table("robust against none, on base", ["", *(arm.name for arm in arms)], cells)


def adversaries_table(summary, fgsm_changes, seconds):
    """Means over seeds. The last row is the standard deviation between an arm's seeds, pooled over arms."""
    arms, perturbations = summary.arms, perturbations_of(summary)

    def columns(arm):
        gap = np.mean([by_seed(arm, "challenge:winobias", f"type{kind}_gap") for kind in (1, 2)], axis=0)
        scores = [by_seed(arm, "original"), by_seed(arm, "gap", "overall"), gap]
        changes = [
            by_seed(arm, "no_leakage") - scores[0],
            *(-mean_loss(arm, [name]) for name in perturbations),
        ]
        return [*scores, *changes, fgsm_changes[arm.name]]

    values = np.array([columns(arm) for arm in arms])  # by arm, column and seed
    styles = [".1f"] * 3 + ["+z.1f"] * (len(perturbations) + 2)
    rows = [
        [
            arm.name,
            *map(figure, scores.mean(axis=1), styles),
            f"{seconds[arm.name] / seconds[summary.baseline]:.1f}x",
        ]
        for arm, scores in zip(arms, values, strict=True)
    ]
    spread = np.sqrt(values.var(axis=2, ddof=1).mean(axis=0))
    rows.append(["SD between seeds", *(figure(deviation, ".1f") for deviation in spread), ""])
    header = ["Adversary", "Clean", "GAP", "WinoBias gap", "No Leakage", *perturbations, "FGSM", "Time"]
    return Table("Each adversary, on small", header, rows)


def tables():
    folder = RESULTS / "adversaries"
    costs = (json.loads((folder / f"{name}.json").read_bytes()) for name in ("fgsm-changes", "step-seconds"))
    return [robust_table(read_summary(RESULTS / "robust")), adversaries_table(read_summary(folder), *costs)]


if __name__ == "__main__":
    print(to_markdown(tables()))
