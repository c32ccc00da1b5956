"""Builds a ready model from a finished run: python scripts/ready.py NAME [RUN]

RUN may be an ensemble. Its weights are rounded to float16. Without RUN, only the card is written again, from
the results that the model's folder has gained since. The README's picture follows en-base's scorecard.
"""

import argparse
import shutil
from dataclasses import replace
from pathlib import Path

from advcoref.core.files import write_text
from advcoref.core.runs import Run
from advcoref.evaluation.store import read_results
from advcoref.hub.card import make_card
from advcoref.hub.export import prepare_release
from advcoref.hub.provenance import read_provenance
from advcoref.model.coref import CorefModel
from advcoref.model.ready import ADAPTERS, pinned_revision, save_ready
from advcoref.reports.charts import standalone
from advcoref.reports.scorecard_page import scorecard_chart
from advcoref.robustness.results import Scorecard

ROOT = Path(__file__).parents[1]
FOLDER = ROOT / "advcoref" / "ready"


def copy_run(source: Run, ready: Run) -> None:
    release = prepare_release(source)
    shutil.rmtree(ready.path, ignore_errors=True)
    adapters = source.path / ADAPTERS
    save_ready(
        release.model,
        ready.path,
        adapters if adapters.exists() else None,
        revision=pinned_revision(source.path),
        half=True,
    )
    release.learnt.write(ready)
    record = release.provenance.record
    ready.write_record(replace(record, data={**record.data, "source": record.data["name"]}))
    ready.write_history(source.read_history())
    for name, result in release.results.items():
        ready.write_result(name, result)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name")
    parser.add_argument("run", type=Path, nargs="?")
    parser.add_argument("--license", help="for the card, where the run's data alone does not settle it")
    options = parser.parse_args()
    ready = Run(FOLDER / options.name)
    if options.run:
        copy_run(Run(options.run), ready)
    card = make_card(
        options.name,
        CorefModel.read_config(str(ready.path)),
        read_provenance(ready),
        ready,
        licence=options.license,
    )
    write_text(ready.path / "README.md", str(card))
    scorecard = read_results(ready, Scorecard).get("scorecard-ontogum-test")
    if options.name == "en-base" and scorecard and (chart := scorecard_chart(scorecard)):
        write_text(ROOT / "docs" / "results" / "scorecard.svg", standalone(chart.svg))


main()
