"""The folder that is published. Each file is written afresh, so nothing else in a run's folder can get in."""

import shutil
import uuid
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from safetensors import SafetensorError

from ..core.errors import AdvcorefError
from ..core.files import PARTIAL, move_into_place, write_json, write_text
from ..core.runs import FORMAT_VERSION, Run
from ..evaluation.store import write_file
from ..evaluation.training_data import TrainingText, training_text
from ..model.coref import CorefModel
from ..reports.ablation import ablation_blocks
from ..reports.markup import to_markdown
from ..studies.analysis.summary import FILE, Summary
from .card import dataset_id, make_card
from .labels import CAVEAT, withhold_labels
from .provenance import Provenance, read_provenance
from .results import public_ablation, public_results

UNCHECKED = "Not every score here could be checked against the text that the model has trained on."


@dataclass(frozen=True)
class Release:
    """A finished run, checked and read, with nothing written yet."""

    model: CorefModel
    provenance: Provenance
    results: dict[str, dict[str, Any]]
    licence: str | None
    ablation: Summary | None
    learnt: TrainingText  # of public corpora alone

    @property
    def name(self) -> str:
        """The repository's name unless another is given, such as `advcoref-ontogum-fgsm-span`."""
        adversary = self.provenance.record.adversary["name"].lower()
        parts = (self.provenance.corpus, "baseline" if adversary == "none" else adversary)
        return "-".join(["advcoref", *(dataset_id(part)[:40].rstrip("-.") for part in parts)])

    def write(self, folder: Path, repo: str) -> list[Path]:
        """Make the new or empty `folder`, whole or not at all, and return its files' names.

        `repo` is the id that the card loads the model by.
        """
        scratch = folder.resolve().with_name(f".{uuid.uuid4().hex}{PARTIAL}")
        try:
            self._fill(scratch, repo)
            move_into_place(scratch, folder.resolve())
        except (OSError, SafetensorError) as error:
            raise AdvcorefError(f"Could not write {folder}: {error}.") from error
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
        return sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())

    def write_over(self, folder: Path, repo: str) -> list[Path]:
        """`write`, into a folder whose other files stay."""
        with TemporaryDirectory(PARTIAL, ".", folder) as scratch:
            names = self.write(fresh := Path(scratch, "release"), repo)
            for path in names:
                (folder / path).parent.mkdir(exist_ok=True)
                move_into_place(fresh / path, folder / path)
        return names

    def _fill(self, folder: Path, repo: str) -> None:
        self.model.save_pretrained(folder)
        stored = {
            "training.json": asdict(self.provenance.record),
            **{f"results/{name}.json": result for name, result in self.results.items()},
        }
        for name, content in stored.items():
            write_json(folder / name, {"format_version": FORMAT_VERSION, **content})
        self.learnt.write(Run(folder))
        tables = None
        if summary := self.ablation:
            tables = to_markdown(ablation_blocks(summary))
            write_file(folder / "ablation" / FILE, summary)
            write_text(folder / "ablation" / "tables.md", tables)
        card = make_card(
            repo, self.model.config, self.provenance, Run(folder), licence=self.licence, ablation=tables
        )
        write_text(folder / "README.md", str(card))


def prepare_release(
    run: Run, *, licence: str | None = None, dataset_name: str | None = None, ablation: Path | None = None
) -> Release:
    for flag, label in (("--license", licence), ("--dataset-name", dataset_name)):
        if label is not None and not (label.strip() and label.isprintable()):
            raise AdvcorefError(f"{flag} must be one line of text, not {label!r}.")
    record = run.read_record()
    if not record.finished:
        raise AdvcorefError(
            f"{run.path} is not finished. Go on with: advcoref train --resume --out {run.path}"
        )
    if dataset_name and record.data["credit"]:
        raise AdvcorefError(f"--dataset-name is for your own data, and this run's is {record.data['name']}.")
    model = CorefModel.from_pretrained(run.path)  # never publish a model that fails to load
    provenance = read_provenance(run, dataset_name)
    results = public_results(run, provenance.names)
    summary = public_ablation(ablation, provenance.names) if ablation else None
    learnt = training_text(run, model.config.corpus)
    if not learnt.is_complete or (learnt.private and not run.fingerprints.is_file()):
        provenance.record.caveats.append(UNCHECKED)
    config, public = model.config, provenance.record.config
    config.corpus = provenance.corpus
    config.settings = {**config.settings, "encoder": public["model"]["encoder"]}
    # An adapted model keeps its parent's labels, and the run does not say whose data those came from.
    if (provenance.in_house or public["init_from"]) and withhold_labels(config, results.values()):
        provenance.record.caveats.append(CAVEAT)
    return Release(model, provenance, results, licence, summary, learnt.published())
