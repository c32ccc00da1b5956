"""`advcoref.train` and `advcoref.ensemble`."""

import logging
import shlex
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

from ..adversarial.sets import AnyAdversary, parse_adversary
from ..core.runs import Record, Run, find_folder, latest_run, new_run, slug
from ..core.tables import Block, Table
from ..data.corpus import Corpus, fingerprint, open_corpus
from ..data.folds import split_off_fold
from ..data.in_memory import Data, as_corpus
from ..evaluation.training_data import HELD_OUT
from ..model.coref import CorefModel
from ..model.placement import load_model
from ..training.config import make_config, name_run
from ..training.ensembling import make_ensemble
from ..training.observer import Observer
from ..training.train import train as train_run
from .arguments import AnyPath, as_path
from .evaluation import totals
from .outcome import Outcome
from .settings import TrainingOptions, repeated_run, setting_layers

log = logging.getLogger(__name__)


@dataclass(frozen=True, repr=False)
class TrainedRun(Outcome):
    """A finished run.

    Attributes:
        path: its folder.
        record: its `run.json`, with every setting, the caveats and a summary.
    """

    path: Path
    record: Record

    @cached_property
    def model(self) -> CorefModel:
        """The best model on dev, loaded from the folder onto the best device."""
        return load_model(self.path, cache_features=False)

    @property
    def corpus(self) -> str:
        """The name of the corpus that it is scored on. For a mixture, that is the first."""
        first, fold = self.record.corpora[0]["name"], split_off_fold(self.record.data["name"])[1]
        return split_off_fold(first)[0] + (f":{fold}" if fold else "")

    @cached_property
    def scores(self) -> dict[str, dict[str, Any]]:
        """For `dev`, and for `test` if it has a test score, the scores that `evaluate` gives."""
        results = Run(self.path).read_results()
        names = {split: slug(f"{self.corpus}-{split}") for split in HELD_OUT}
        return {split: results[name]["scores"] for split, name in names.items() if name in results}

    @property
    def history(self) -> list[dict[str, Any]]:
        """A row for each evaluation on dev, with the step, the losses and `dev_f1`."""
        return Run(self.path).read_history()

    def to_json(self) -> dict[str, Any]:
        """What `advcoref train --json` prints."""
        described = {"run": str(self.path), "corpus": self.corpus}
        return {**described, **self.scores, **self.record.summary, "caveats": self.record.caveats}

    def rows(self) -> list[dict[str, Any]]:
        """A row for each split, with columns such as `conll_f1` and `muc_recall`."""
        described = {"run": str(self.path), "corpus": self.corpus}
        return [{**described, "split": split, **totals(scores)} for split, scores in self.scores.items()]

    def blocks(self) -> list[Block]:
        summary = self.record.summary
        rows = [
            [split, *(scores[metric]["f1"] for metric in ("muc", "bcubed", "ceafe")), scores["conll_f1"]]
            for split, scores in self.scores.items()
        ]
        title = f"{self.corpus}, at the best step on dev ({summary['best_step']:,} of {summary['steps']:,})"
        if members := self.record.members:
            title = f"{self.corpus}, with {len(members)} networks"
        blocks: list[Block] = [Table(title, ["Split", "MUC", "B3", "CEAF-e", "CoNLL F1"], rows)]
        if (before := summary.get("dev_f1_before")) is not None:
            blocks.append(f"Dev CoNLL F1 was {before:.2f} before, and is {summary['dev_f1']:.2f} after.")
        return [*blocks, *self.record.caveats]


def train(
    data: Data | None = None,
    *,
    adversary: AnyAdversary | None = None,
    eps: float | None = None,
    alpha: float | None = None,
    seed: int | None = None,
    out: AnyPath | None = None,
    resume: bool = False,
    observer: Observer | None = None,
    **options: Unpack[TrainingOptions],
) -> TrainedRun:
    """Train a model, and score it on dev and test, as `advcoref train` does.

    Args:
        data: a corpus's name, a path, documents, or documents by split as in a `DatasetDict`. Unsplit data
            is split 80/10/10. The run keeps a copy of documents that are given in memory.
        adversary: a spec such as `fgsm-span:eps=0.5`; an `Adversary` or a `Perturbation`; or several.
        eps: the size of the adversary's perturbation.
        alpha: the clean loss's share, from 0 to 1.
        seed: for the weights, the order of the data and dropout.
        out: the run's folder. The default is a new one under `runs/`.
        resume: go on with `out`, or else with the last unfinished run.
        observer: is told of each step and each evaluation.
        options: the command's other flags: `preset`, `network`, `encoder`, `tune`, `norm`, `epochs`,
            `max_steps`, `language`, `config`, `set`, `word_vectors`, `init_from` and `track`.

    Returns:
        The finished run, with its `model`, `scores`, `history` and `path`.
    """
    if not (adversary is None or isinstance(adversary, str)):
        adversary = parse_adversary(adversary).spec
    corpus, source = None, data
    if not (data is None or isinstance(data, str | PathLike)):
        corpus = as_corpus(data, options.get("language"))
        source = corpus.source or None
        if not source:  # the copy in the run will be read as this
            options["language"] = corpus.language
    layers = setting_layers(options, data=source, adversary=adversary, eps=eps, alpha=alpha, seed=seed)
    run = Run(path) if (path := as_path(out)) else latest_run(finished=False) if resume else None
    config = make_config(*layers, stored=run.read_record().config if resume and run and run.exists else None)
    run = run or name_run(config)

    if corpus and corpus.is_used_whole:
        corpus = replace(corpus, split_seed=config.split_seed)
    elif (repeated := repeated_run(options.get("config"))) and not corpus:
        corpus = open_corpus(config.data, split_seed=config.split_seed, language=config.language)
        if all(repeated.config[name] == getattr(config, name) for name in ("data", "split_seed")):
            _warn_of_changed_data(repeated, corpus)
    try:
        return TrainedRun(run.path, train_run(config, run, resume=resume, observer=observer, corpus=corpus))
    except KeyboardInterrupt as stop:
        if run.exists:
            stop.add_note(f"Stopped. To go on: advcoref train --resume --out {shlex.quote(str(run.path))}")
        raise


def ensemble(runs: Iterable[AnyPath | TrainedRun], *, out: AnyPath | None = None) -> TrainedRun:
    """Join runs into one model that averages their networks, as `advcoref ensemble` does.

    Args:
        runs: folders, ready names or what `train` returned. They need the same settings and encoder weights.
            The first one's dev documents fit the threshold and the calibration.
        out: the new run's folder. The default is a new one under `runs/`.

    Returns:
        The ensemble's run, scored on the first run's dev and test documents.
    """
    if isinstance(runs, str | PathLike | TrainedRun):
        runs = [runs]
    members = [Run(run.path if isinstance(run, TrainedRun) else find_folder(run)) for run in runs]
    joined = Run(path) if (path := as_path(out)) else new_run("ensemble")
    return TrainedRun(joined.path, make_ensemble(members, joined))


def _warn_of_changed_data(repeated: Record, corpus: Corpus) -> None:
    if any(
        split not in corpus.splits or fingerprint(corpus.documents(split)) != recorded["hash"]
        for split, recorded in repeated.data["splits"].items()
    ):
        log.warning("%s has changed since that run, so this one will not give the same model.", corpus.name)
