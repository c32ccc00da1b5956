"""Which runs an ablation needs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from ...core.errors import AdvcorefError
from ...core.runs import LONGEST_NAME, Record, Run, slug
from ...data.corpora.catalogue import origins
from ...data.corpus import Corpus, fingerprint
from ...data.folds import Fold
from ...model.coref import CorefModel
from ...training.config import TrainConfig
from ...training.preparation import Splits, read_splits
from ...training.probes.sites import check_site
from ...training.records import caveats, seen_by_parent
from ...training.windows import Window, plan_epoch
from .arms import Arm, ArmSetting
from .folders import Folders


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
    data_hashes: Mapping[str, str]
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
        hashes = {name: split["hash"] for name, split in record.data["splits"].items()}
        is_this_release = record.versions["advcoref"] == version("advcoref")  # or `Folders` has checked it
        if hashes != self.data_hashes or (
            is_this_release and record.adversary["source_hash"] != self.source_hash
        ):
            raise AdvcorefError(f"The data or the adversary changed while it ran. Remove {self.run.path}.")
        return record


@dataclass(frozen=True)
class AblationPlan:
    folder: Path
    corpus: Corpus  # whole, if there are folds
    splits: Splits  # of the first replicate
    arms: Sequence[Arm]
    seeds: Sequence[int]
    jobs: Sequence[Job]  # replicate by replicate, so that whole pairs finish first
    settings: Mapping[str, Any]  # what every arm shares, fit to publish
    caveats: Sequence[str]

    @property
    def candidates(self) -> list[ArmSetting]:
        return _distinct(self.arms)

    @property
    def folds(self) -> int | None:
        return fold.folds if (fold := self.jobs[0].replicate.corpus.fold) else None

    @property
    def first_epoch(self) -> list[list[Window]]:
        schedule = self.jobs[0].config.schedule
        per_step = schedule.batch_size * schedule.accumulate
        return plan_epoch(self.splits["train"], schedule, seed=0, epoch=0, per_step=per_step)

    def jobs_of(self, candidate: ArmSetting) -> list[Job]:
        return [job for job in self.jobs if job.name == candidate.name]


def make_replicates(corpus: Corpus, seeds: Sequence[int], folds: int | None) -> list[Replicate]:
    if not folds:
        return [Replicate(seed, corpus) for seed in seeds]
    return [Replicate(seed, corpus.in_fold(Fold(n + 1, folds, seed))) for seed in seeds for n in range(folds)]


def make_plan(
    arms: Sequence[Arm],
    replicates: Sequence[Replicate],
    corpus: Corpus,
    model: CorefModel,
    out: Path | None,
    shards: Sequence[Path],
) -> AblationPlan:
    """`model`, `out` and `shards` are as for `Folders`."""
    base, candidates, fold = arms[0][0].config, _distinct(arms), replicates[0].corpus.fold
    if fold:
        _check_unseen(arms, corpus)
    if any(seen_by_parent(base, replicate.corpus) for replicate in replicates):
        raise AdvcorefError(f"{base.init_from} has trained on test documents of {corpus.name}.")
    for candidate in candidates:
        perturber = candidate.adversaries.perturber
        check_site(model.words, perturber.site if perturber else None)
    splits = read_splits(replicates[0].corpus)
    hashes = _hashes(splits)
    data = [fingerprint(corpus.pooled()), fold.folds] if fold else hashes
    folders = Folders(base, model, corpus, data, out, shards)

    jobs = []
    for replicate in replicates:
        hashes = _hashes(read_splits(replicate.corpus)) if fold else hashes
        label = "-".join(f"{name}{number}" for name, number in replicate.numbers.items())
        for candidate in candidates:
            config = replace(candidate.config, seed=replicate.training_seed, data=replicate.corpus.source)
            run = folders.run(f"{slug(candidate.name)[:LONGEST_NAME]}-{label}", candidate)
            jobs.append(
                Job(candidate.name, config, run, candidate.adversaries.source_hash, hashes, replicate)
            )
    seeds = list(dict.fromkeys(replicate.seed for replicate in replicates))
    notes = [*caveats(base, corpus), *folders.note_releases([job.run for job in jobs])]
    return AblationPlan(folders.home, corpus, splits, arms, seeds, jobs, folders.settings, notes)


def _check_unseen(arms: Sequence[Arm], corpus: Corpus) -> None:
    """Folds test every document, so nothing may have been chosen or learnt on any of them."""
    if any(len(arm) > 1 for arm in arms):
        raise AdvcorefError(
            "A sweep chooses on dev, and one fold's dev documents are another's test documents. "
            "Sweep without --folds first, and then give the chosen eps and alpha."
        )
    if parent := arms[0][0].config.init_from:
        learnt = CorefModel.read_config(parent).corpus or ""
        if origins(learnt) & origins(corpus.name):
            raise AdvcorefError(f"{parent} was trained on {learnt}, so it has seen what the folds test.")


def _hashes(splits: Splits) -> dict[str, str]:
    return {name: fingerprint(documents) for name, documents in splits.items()}


def _distinct(arms: Sequence[Arm]) -> list[ArmSetting]:
    return list({candidate.name: candidate for arm in arms for candidate in arm}.values())
