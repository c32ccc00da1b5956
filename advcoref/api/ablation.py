"""`advcoref.ablate`."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from ..adversarial.contract import Adversary
from ..adversarial.sets import parse_adversary
from ..core.errors import AdvcorefError, unknown
from ..core.runs import slug
from ..core.tables import Block
from ..data.in_memory import Data, as_corpus
from ..perturbations.contract import Perturbation
from ..perturbations.sets import parse_perturbation
from ..reports.ablation import ablation_blocks, figure_rows, plan_blocks, write_tables
from ..studies.analysis.summary import FILE, Summary
from ..studies.design.jobs import make_design
from ..studies.design.study import Study, as_tuple, make_study
from ..studies.running.ablation import Ablation, Forecast, Progress, unwatched
from ..studies.running.shards import Shard
from ..studies.running.slurm import Cluster, open_executor
from ..training.interrupts import terminable
from .outcome import Outcome
from .settings import Layer, TrainingOptions, setting_layers

if TYPE_CHECKING:
    from pandas import DataFrame

AnyPath = str | PathLike[str]
AnyArm = str | Adversary | Perturbation
Stage = Callable[[str], AbstractContextManager[Progress]]


@dataclass(frozen=True)
class CorpusAblation:
    """What became of the ablation on one training corpus."""

    corpus: str
    folder: Path
    runs: list[dict[str, Any]]  # each one's `name`, `seed`, `fold`, `run` (its folder) and `finished`
    failures: dict[str, str]  # why each run failed, by its arm, seed and fold
    forecast: Forecast | None = None  # only after a dry run
    summary: Summary | None = None  # its `ablation.json`. A dry run and a shard have none
    files: list[str] = field(default_factory=list)  # those written in `folder`, beside the runs

    def to_json(self) -> dict[str, Any]:
        if self.summary:
            return {**self.summary.to_json(), "folder": str(self.folder)}
        planned = {"folder": str(self.folder), "runs": self.runs}
        if self.forecast:
            return planned | {"jobs": self.forecast.processes, "seconds": self.forecast.seconds._asdict()}
        return planned | {"failed": self.failures}

    def blocks(self) -> list[Block]:
        if self.summary:
            return ablation_blocks(self.summary)
        if self.forecast:
            return plan_blocks(self.forecast)
        finished = len(self.runs) - len(self.failures)
        return [
            f"Finished {finished} of this shard's {len(self.runs)} runs, in {self.folder}.",
            "Once all shards are done, leave out --shard, and add --merge for each other machine's folder.",
        ]


@dataclass(frozen=True, repr=False)
class AblationResult(Outcome):
    """What `ablate` gives.

    Attributes:
        ablations: one for each training corpus. Only a study's `corpora` make several.
    """

    ablations: list[CorpusAblation]

    @property
    def folder(self) -> Path:
        """The folder that holds the tables and the runs, or a folder of those for each corpus."""
        first, *others = self.ablations
        return first.folder.parent if others else first.folder

    @property
    def summary(self) -> Summary:
        """Every figure and verdict, as `ablation.json` holds them."""
        first, *others = self.ablations
        if others:
            raise AdvcorefError("This study has several corpora. Each of its `ablations` has a summary.")
        if not first.summary:
            raise AdvcorefError("A dry run or a shard has no summary.")
        return first.summary

    @property
    def failed(self) -> bool:
        """Whether any run failed."""
        return any(ablation.failures for ablation in self.ablations)

    def to_json(self) -> dict[str, Any]:
        """What `advcoref ablate --json` prints."""
        reports = [ablation.to_json() for ablation in self.ablations]
        return reports[0] if len(reports) == 1 else {"ablations": reports}

    def to_pandas(self) -> "DataFrame":
        """The rows of `tables.csv`, or of a dry run or a shard a row for each run, with `trained_on`."""
        from pandas import DataFrame

        return DataFrame(
            {"trained_on": ablation.corpus, **row}
            for ablation in self.ablations
            for row in (figure_rows(ablation.summary) if ablation.summary else ablation.runs)
        )

    def blocks(self) -> list[Block]:
        return [block for ablation in self.ablations for block in ablation.blocks()]


def ablate(
    data: Data | None = None,
    *,
    adversary: AnyArm | Iterable[AnyArm | Sequence[AnyArm]] | None = None,
    seeds: int | None = None,
    seed: int | None = None,
    folds: int | None = None,
    margin: float | None = None,
    eps: float | Iterable[float] | None = None,
    alpha: float | Iterable[float] | None = None,
    vary: Mapping[str, Iterable[Any]] | None = None,
    renamings: int | None = None,
    perturbations: str | Perturbation | Iterable[str | Perturbation] | None = None,
    challenges: str | Iterable[str] | None = None,
    test_on: AnyPath | Iterable[AnyPath] | None = None,
    only: bool | None = None,
    shard: str | None = None,
    merge: AnyPath | Iterable[AnyPath] | None = None,
    cluster: Cluster | None = None,
    cluster_options: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    out: AnyPath | None = None,
    dry_run: bool = False,
    on_plan: Callable[[Forecast], object] | None = None,
    on_stage: Stage | None = None,
    **options: Unpack[TrainingOptions],
) -> AblationResult:
    """Find out whether adversaries help, from paired runs, as `advcoref ablate` does.

    The same call again goes on where it stopped. A run that fails raises no error, so that the others go on:
    see the result's `failed`. None leaves an argument to the study's file, or to its default.

    Args:
        data: a corpus's name, a path, documents, or documents by split. The folder keeps a copy of
            documents that are given in memory.
        adversary: an arm to train beside `none` and `fgsm-span`, or a list of arms. Each is a spec, an
            `Adversary`, a `Perturbation`, or a list of those to combine.
        seeds, seed: how many paired runs each arm gets (3), and the first seed (0).
        folds: cross-validate, with this many runs for each seed.
        margin: a smaller difference, in points, counts as equivalent (1).
        eps, alpha: a value, or several to sweep.
        vary: the values to sweep for any other setting, as in `{"model.dropout": [0.1, 0.3]}`.
        renamings: how many sets of new names to test on (3).
        perturbations, challenges, test_on: further test sets: the test split under each perturbation,
            challenge sets, and other corpora.
        only: leave out `fgsm-span`, No Leakage and GAP, unless they are named.
        shard: train and score only this part of the runs, as in `"2/4"`.
        merge: the folders of shards, whose finished runs are taken first.
        cluster, cluster_options: submit the runs through submitit, with these parameters, and wait.
        jobs: how many runs go at a time.
        out: the ablation's folder. The default is under `runs/`, named by the settings.
        dry_run: only plan the runs and estimate their time.
        on_plan: is given the plan and its estimated time, before any training.
        on_stage: is given each stage's name. It returns a context, whose value is called with (done, total).
        options: `train`'s other flags: `preset`, `network`, `encoder`, `tune`, `norm`, `epochs`,
            `max_steps`, `language`, `config`, `set`, `word_vectors`, `init_from` and `track`.

    Returns:
        The result, with its `summary`, its `folder` and `to_pandas()`.
    """
    for name in options.keys() - TrainingOptions.__annotations__.keys():
        raise unknown(
            "option", name, [*inspect.signature(ablate).parameters, *TrainingOptions.__annotations__]
        )
    part, merged = None if shard is None else Shard.parse(shard), list(map(Path, as_tuple(merge)))
    for is_mistaken, mistake in (
        (part and (merged or cluster), f"--{'merge' if merged else 'cluster'} does not go with --shard"),
        (dry_run and merged, "--merge copies runs, so it does not go with --dry-run"),
        (cluster_options and not cluster, "--cluster-option needs --cluster"),
        (jobs is not None and jobs < 1, "--jobs must be at least 1"),
    ):
        if is_mistaken:
            raise AdvcorefError(f"{mistake}.")

    documents = None
    if not (data is None or isinstance(data, str | PathLike)):
        documents = as_corpus(data, options.get("language"))
        data, options["language"] = documents.source or None, documents.language
    from_file, *typed = setting_layers(options, data=data, seed=seed)
    sweeps = {"eps": eps, "alpha": alpha}
    flags = {
        "seeds": seeds,
        "folds": folds,
        "margin": margin,
        "renamings": renamings,
        "only": only,
        "vary": [{name: values for name, values in sweeps.items() if values is not None}, vary or {}],
        "perturbations": [
            spec if isinstance(spec, str) else parse_perturbation(spec).spec
            for spec in as_tuple(perturbations)
        ],
        "challenges": as_tuple(challenges),
        "other_corpora": list(map(fspath, as_tuple(test_on))),
    }
    study = make_study(
        from_file.pop("study", {}), {name: flag for name, flag in flags.items() if flag is not None}
    )
    specs = [spec if isinstance(spec, str) else parse_adversary(spec).spec for spec in as_tuple(adversary)]

    designs = [
        make_design(layers, specs, study, documents)
        for layers in _by_corpus(from_file, typed, study, bool(documents))
    ]
    names = [design.corpus.name for design in designs]
    if len(set(names)) < len(names):
        raise AdvcorefError(f"Each of the study's corpora needs a name of its own: {', '.join(names)}.")
    ablations = []
    for design, name in zip(designs, names, strict=True):
        subfolder = slug(name) if len(designs) > 1 else ""
        home, shards = Path(out, subfolder) if out else None, [folder / subfolder for folder in merged]
        ablation = Ablation(design, processes=jobs, out=home, shard=part, merge=shards)
        ablation.check_contrasts()
        if dry_run:
            ablations.append(replace(_outcome(ablation), forecast=ablation.forecast()))
        else:
            ablations.append(_carry_out(ablation, cluster, cluster_options or {}, on_plan, on_stage))
    return AblationResult(ablations)


def _by_corpus(from_file: Layer, typed: list[Layer], study: Study, is_given: bool) -> list[list[Layer]]:
    """The layers of settings for each training corpus. Data that was asked for overrides the study's."""
    if study.corpora and "data" in from_file:
        raise AdvcorefError("The file gives both data and the study's corpora. Keep one of them.")
    if is_given or not study.corpora or any("data" in layer for layer in typed):
        return [[from_file, *typed]]
    return [[from_file, *typed, {"data": source}] for source in study.corpora]


def _carry_out(
    ablation: Ablation,
    cluster: Cluster | None,
    cluster_options: Mapping[str, Any],
    on_plan: Callable[[Forecast], object] | None,
    on_stage: Stage | None,
) -> CorpusAblation:
    stage, folder = on_stage or (lambda name: nullcontext(unwatched)), ablation.plan.folder
    with terminable(), ablation.locked():
        ablation.merge()
        executor = open_executor(cluster, folder / "logs", cluster_options) if cluster else None
        if on_plan:
            on_plan(ablation.forecast())
        if executor:
            with stage("Waiting for the cluster") as advance:
                ablation.run_on_cluster(executor, advance)
        else:
            with stage("Encoding") as advance:
                ablation.encode(advance)
            with stage("Training and scoring") as advance:
                ablation.run(advance)
        if ablation.shard:
            return _outcome(ablation)
        with stage("Scoring") as advance:
            summary = ablation.finish(advance)
        return replace(_outcome(ablation), summary=summary, files=[FILE, *write_tables(summary, folder)])


def _outcome(ablation: Ablation) -> CorpusAblation:
    runs = [
        {"name": job.name, **job.replicate.numbers, "run": str(job.run.path), "finished": job.finished}
        for job in ablation.jobs
    ]
    return CorpusAblation(ablation.plan.corpus.name, ablation.plan.folder, runs, ablation.failures)
