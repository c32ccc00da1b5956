"""The results page's plot: learning curves, each arm's difference from the baseline, and attack curves."""

from pathlib import Path

import matplotlib
import numpy as np
from contrasts import Arms, summarise
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from advcoref.experiments.summary import comparisons
from advcoref.reports.charts import colour

STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "advcoref",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 11,
    "axes.titlelocation": "left",
}


def draw(arms: Arms, path: Path) -> None:
    colours = {arm: colour(place) for place, arm in enumerate(arms)}
    with matplotlib.rc_context(STYLE):
        figure = Figure(figsize=(12, 3.7), layout="constrained")
        learning, differences, attacks = figure.subplots(1, 3)
        _learning(learning, arms, colours)
        _differences(differences, arms, colours)
        _attacks(attacks, arms, colours)
        figure.savefig(path, metadata={"Creator": None, "Date": None} if path.suffix == ".svg" else None)


def _learning(axes: Axes, arms: Arms, colours: dict[str, str]) -> None:
    for arm, runs in arms.items():
        scores = np.array([[row["dev_f1"] for row in record["history"]] for record in runs.values()])
        epochs = np.arange(scores.shape[1]) + 1
        axes.fill_between(epochs, scores.min(0), scores.max(0), color=colours[arm], alpha=0.1, lw=0)
        axes.plot(epochs, scores.mean(0), color=colours[arm], lw=1.6, label=arm)
    axes.set(title="Learning curves: the seeds' mean and range", xlabel="Epoch", ylabel="Dev CoNLL F1")
    axes.legend(frameon=False, loc="lower right")


def _differences(axes: Axes, arms: Arms, colours: dict[str, str]) -> None:
    found = list(comparisons(summarise(arms)))
    titles, names = (list(dict.fromkeys(own[part] for own in found)) for part in (0, 1))
    axes.axvline(0, color="#8b93a1", lw=1)
    for title, arm, versus in found:
        row = titles.index(title) + 0.7 * ((names.index(arm) + 0.5) / len(names) - 0.5)
        axes.plot(versus["interval"], [row, row], color=colours[arm], lw=2)
        axes.plot(versus["difference"], row, "o", color=colours[arm], mec="white")
    axes.set_yticks(range(len(titles)), titles)
    axes.invert_yaxis()
    axes.set(title="Difference from none, 95% interval", xlabel="F1")


def _attacks(axes: Axes, arms: Arms, colours: dict[str, str]) -> None:
    for arm, runs in arms.items():
        if attack := runs.get(0, {}).get("results", {}).get("attack"):
            sizes = [f"{point['eps']:g}" for point in attack["curve"]]
            for curve, style in (("curve", "-"), ("noise", "--")):
                axes.plot(sizes, [point["conll_f1"] for point in attack[curve]], style, color=colours[arm])
    axes.set(title="Under FGSM, and under noise (dashed)", xlabel="eps", ylabel="Test CoNLL F1, seed 0")
