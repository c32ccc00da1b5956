"""Fits a model's calibration again: python scripts/calibrate.py MODEL [--data CORPUS...]

MODEL is a finished run's folder or a ready name. Its weights and its chains stay as they are. The dev
documents of `--data` join those that it was chosen on, so that they cannot give it a test score.
"""

import argparse
import json
import sys
from pathlib import Path

from advcoref.core.files import write_text
from advcoref.core.runs import Run, find_folder
from advcoref.data.corpus import Corpus, open_corpus
from advcoref.evaluation.training_data import TrainingText, training_corpus, training_text
from advcoref.model.calibrating import link_split
from advcoref.model.placement import load_model
from advcoref.prediction.calibration import fit_calibration

CAVEAT = "Its calibration was then fitted on these corpora's dev splits"


def record_dev_text(run: Run, recorded: str | None, corpora: list[Corpus]) -> None:
    learnt, added = training_text(run, recorded), TrainingText()
    for corpus in corpora:
        added.add(corpus, {"dev": corpus.documents("dev")})
    learnt.include(added)
    learnt.write(run)
    record = run.read_record()
    record.caveats = [caveat for caveat in record.caveats if not caveat.startswith(CAVEAT)]
    record.caveats.append(f"{CAVEAT}: {', '.join(corpus.name for corpus in corpora)}.")
    run.write_record(record)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--data", nargs="+", help="corpora whose dev splits are pooled")
    options = parser.parse_args()
    run, model = Run(Path(find_folder(options.model))), load_model(options.model)
    if options.data:
        corpora = [open_corpus(name) for name in options.data]
    else:
        corpora = [training_corpus(run, model.config.corpus, flag="--data").first]
    linked = [document for corpus in corpora for document in link_split(model, corpus, "dev")]
    fitted = fit_calibration(linked) or sys.exit("The model links too few mentions.")
    if options.data:
        record_dev_text(run, model.config.corpus, corpora)
    config = json.loads((run.path / "config.json").read_bytes()) | {"calibration": fitted}
    write_text(run.path / "config.json", json.dumps(config, indent=2, sort_keys=True) + "\n")


if __name__ == "__main__":
    main()
