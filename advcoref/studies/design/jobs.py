"""Which runs an ablation needs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple

from ...core.errors import AdvcorefError
from ...core.runs import Record, Run
from ...data.corpora.catalogue import origins
from ...data.corpus import Corpus, fingerprint, open_corpus
from ...data.folds import Fold
from ...model.coref import CorefModel
from ...model.sites import check_site
from ...training.config import Schedule, TrainConfig, stored_form
from ...training.preparation import Splits, read_splits
from ...training.records import caveats, copy_name, seen_by_parent
from ...training.windows import Window, plan_epoch
from .arms import STANDING_ARMS, Arm, ArmSetting, Layers, make_arms, shared_config
from .folders import HASH_LENGTH, Folders
from .identity import RunIdentity, SplitHashes, StartingPoint, split_hashes
from .study import Study


class Design(NamedTuple):
    """What an ablation on one corpus is to train and test."""

    layers: Layers
    specs: Sequence[str]
    base: TrainConfig  # what all arms share, before any sweep
    arms: Sequence[Arm]
    study: Study
    corpus: Corpus


def make_design(layers: Layers, specs: Sequence[str], study: Study, corpus: Corpus | None = None) -> Design:
    """`layers` and `specs` are as for `make_arms`. `corpus` is the data, if that is open already."""
    standing = study.arms or (STANDING_ARMS[:1] if study.only else STANDING_ARMS)
    base, arms = shared_config(layers), make_arms(layers, specs, study.vary, standing)
    corpus = corpus or open_corpus(base.data, split_seed=base.split_seed, language=base.language)
    if corpus.is_used_whole:
        corpus = replace(corpus, split_seed=base.split_seed)
    return Design(layers, specs, base, arms, study, corpus)


class Replicate(NamedTuple):
    """A seed, and with folds one fold. Every arm has one run of it, and those runs are paired."""

    seed: int  # of the ablation
    corpus: Corpus

    def __str__(self) -> str:
        return ", ".join(f"{name} {number}" for name, number in self.numbers.items())

    @property
    def numbers(self) -> dict[str, int]:
        return {"seed": self.seed} | ({"fold": fold.number} if (fold := self.corpus.fold) else {})

    @property
    def training_seed(self) -> int:
        """Each fold starts from other weights, so that the runs are independent."""
        return self.seed * fold.folds + fold.number - 1 if (fold := self.corpus.fold) else self.seed


@dataclass(frozen=True, eq=False)
class Job:
    """One training run."""

    name: str  # of its arm's setting
    config: TrainConfig
    run: Run
    source_hash: str
    data_hashes: SplitHashes
    replicate: Replicate

    def __str__(self) -> str:
        return f"{self.name}, {self.replicate}"

    @property
    def finished(self) -> bool:
        return self.run.exists and bool(self.run.read_record().finished)

    @property
    def log(self) -> Path:
        return self.run.path.parent / "logs" / f"{self.run.path.name}.log"

    def record(self) -> Record:
        """The finished run's record, provided that nothing was edited between the plan and the training."""
        record = self.run.read_record()
        is_this_release = record.versions["advcoref"] == version("advcoref")  # or `Folders` has checked it
        if split_hashes(record) != self.data_hashes or (
            is_this_release and record.adversary["source_hash"] != self.source_hash
        ):
            raise AdvcorefError(f"The data or the adversary changed while it ran. Remove {self.run.path}.")
        return record


@dataclass(frozen=True)
class AblationPlan:
    folder: Path
    study: Study
    corpus: Corpus  # whole, if there are folds
    splits: Splits  # of the first replicate
    arms: Sequence[Arm]
    seeds: Sequence[int]
    jobs: Sequence[Job]  # replicate by replicate, so that whole pairs finish first
    settings: Mapping[str, Mapping[str, Any]]  # each candidate's preset, model and schedule, fit to publish
    caveats: Sequence[str]
    copy_folder: Path | None  # where documents that were given in memory are to be written

    @property
    def candidates(self) -> list[ArmSetting]:
        return _distinct(self.arms)

    @property
    def folds(self) -> int | None:
        return fold.folds if (fold := self.jobs[0].replicate.corpus.fold) else None

    def first_epoch(self, schedule: Schedule) -> list[list[Window]]:
        per_step = schedule.batch_size * schedule.accumulate
        return plan_epoch(self.splits["train"], schedule, seed=0, epoch=0, per_step=per_step)

    def jobs_of(self, candidate: ArmSetting) -> list[Job]:
        return [job for job in self.jobs if job.name == candidate.name]


def make_plan(
    design: Design,
    first_model: Callable[[TrainConfig, Corpus], CorefModel],
    out: Path | None,
    shards: Sequence[Path],
) -> AblationPlan:
    """Check that the runs can be trained and tested, and name their folders. Nothing is written.

    Args:
        out, shards: as for `Folders`.
        first_model: gives the model that a run starts from.
    """
    base, arms, study, corpus = design.base, design.arms, design.study, design.corpus
    seeds = range(base.seed, base.seed + study.seeds)
    replicates = _replicates(corpus, seeds, study.folds)
    if not (splits := read_splits(replicates[0].corpus)).get("test"):
        raise AdvcorefError(f"{corpus.name} has no test documents, and an ablation is scored on them.")
    if study.folds:
        _check_unseen(arms, corpus)
    dealt = replicates if study.folds else replicates[:1]
    if any(seen_by_parent(base, replicate.corpus) for replicate in dealt):
        raise AdvcorefError(f"{base.init_from} has trained on test documents of {corpus.name}.")
    hashes = [
        {name: fingerprint(documents) for name, documents in read_splits(replicate.corpus).items()}
        for replicate in dealt
    ]
    folders, copy_folder = Folders(base, corpus, hashes, out, shards), None
    if not corpus.source:  # so that each run can name its data, as `evaluate` needs
        copy_folder = folders.home.resolve() / "data" / fingerprint(corpus.pooled())[:HASH_LENGTH]
        corpus = replace(corpus, source=str(copy_folder / copy_name(corpus)))
        replicates = _replicates(corpus, seeds, study.folds)

    candidates, starts, settings = _distinct(arms), {}, {}
    for architecture in dict.fromkeys(candidate.config.model for candidate in candidates):
        alike = [candidate for candidate in candidates if candidate.config.model == architecture]
        model = first_model(alike[0].config, replicates[0].corpus)
        starts[architecture] = StartingPoint.of(model, alike[0].config)
        for candidate in alike:
            for adversary in candidate.adversaries.perturbers:
                check_site(model, adversary.site)
            tables = {"model": model.config.settings, "schedule": stored_form(candidate.config)["schedule"]}
            settings[candidate.name] = {"preset": base.preset, **tables}

    jobs = []
    for replicate, data in zip(replicates, cycle(hashes)):
        suffix = "-".join(f"{name}{number}" for name, number in replicate.numbers.items())
        for candidate in candidates:
            config = replace(candidate.config, seed=replicate.training_seed, data=replicate.corpus.source)
            identity = RunIdentity(candidate.adversaries, config, data, starts[config.model])
            run = folders.run(identity, candidate.name, suffix)
            jobs.append(Job(candidate.name, config, run, candidate.adversaries.source_hash, data, replicate))
    notes = list(dict.fromkeys(note for setting in candidates for note in caveats(setting.config, corpus)))
    notes += folders.note_releases([job.run for job in jobs])
    return AblationPlan(folders.home, study, corpus, splits, arms, seeds, jobs, settings, notes, copy_folder)


def _replicates(corpus: Corpus, seeds: Sequence[int], folds: int | None) -> list[Replicate]:
    if not folds:
        return [Replicate(seed, corpus) for seed in seeds]
    return [Replicate(seed, corpus.in_fold(Fold(n + 1, folds, seed))) for seed in seeds for n in range(folds)]


def _check_unseen(arms: Sequence[Arm], corpus: Corpus) -> None:
    """Folds test every document, so nothing may have been chosen or learnt on any of them."""
    if any(len(arm) > 1 for arm in arms):
        raise AdvcorefError(
            "A sweep chooses on dev, and one fold's dev documents are another's test documents. "
            "Sweep without --folds first, and then give the chosen settings."
        )
    if parent := arms[0][0].config.init_from:
        learnt = CorefModel.read_config(parent).corpus or ""
        if origins(learnt) & origins(corpus.name):
            raise AdvcorefError(f"{parent} was trained on {learnt}, so it has seen what the folds test.")


def _distinct(arms: Sequence[Arm]) -> list[ArmSetting]:
    return list({candidate.name: candidate for arm in arms for candidate in arm}.values())
