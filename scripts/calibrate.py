"""Calibrates a model that was saved without it, as `train` now does: python scripts/calibrate.py MODEL

MODEL is a finished run's folder or a ready name. Only `calibration` in its config.json changes.
"""

import argparse
import json
import sys
from pathlib import Path

from advcoref.core.files import write_text
from advcoref.core.runs import Run, find_folder
from advcoref.data.corpus import open_corpus
from advcoref.evaluation.training_data import training_corpus
from advcoref.model.calibrating import link_split
from advcoref.model.placement import load_model
from advcoref.prediction.calibration import fit_calibration
from advcoref.prediction.confidence import read_calibration
from advcoref.prediction.reliability import measure_reliability
from advcoref.reports.reliability import reliability_blocks
from advcoref_cli.output import show


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--data", help="the corpus whose dev split it is fitted on; by default the model's")
    parser.add_argument("--measure", nargs="+", default=[], help="corpora on whose test splits to measure it")
    options = parser.parse_args()
    folder, model = Path(find_folder(options.model)), load_model(options.model)
    if options.data:
        corpus = open_corpus(options.data)
    else:
        corpus = training_corpus(Run(folder), model.config.corpus, flag="--data").first
    fitted = fit_calibration(link_split(model, corpus, "dev")) or sys.exit(
        "The model links too few mentions."
    )
    config = json.loads((folder / "config.json").read_bytes()) | {"calibration": fitted}
    write_text(folder / "config.json", json.dumps(config, indent=2, sort_keys=True) + "\n")
    for name in options.measure:
        linked = link_split(model, open_corpus(name), "test")
        show(reliability_blocks(measure_reliability(linked, read_calibration(fitted)), f"{name} test"))


if __name__ == "__main__":
    main()
