"""`advcoref.ablate`."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from os import PathLike, fspath
from pathlib import Path
from typing import Any, Unpack

from ..adversarial.contract import Adversary
from ..adversarial.sets import parse_adversary
from ..core.errors import AdvcorefError, unknown
from ..core.runs import slug
from ..data.in_memory import Data, as_corpus
from ..perturbations.contract import Perturbation
from ..perturbations.sets import parse_perturbation
from ..reports.ablation import write_tables
from ..studies.analysis.summary import FILE
from ..studies.design.jobs import make_design
from ..studies.design.study import as_tuple, make_study, plan_contrasts
from ..studies.running.ablation import Ablation, Forecast, Progress, unwatched
from ..studies.running.shards import Shard
from ..studies.running.slurm import Cluster, open_executor
from ..training.interrupts import terminable
from .ablation_results import AblationResult, CorpusAblation
from .arguments import AnyPath, Arguments
from .settings import TrainingOptions, setting_layers

AnyArm = str | Adversary | Perturbation
Stage = Callable[[str], AbstractContextManager[Progress]]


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
    arguments, shared = Arguments(ablate, locals()), TrainingOptions.__annotations__
    for name in options.keys() - shared.keys():
        raise unknown("option", name, [*inspect.signature(ablate).parameters, *shared])
    if part := None if shard is None else Shard.parse(shard):
        arguments.refuse("merge cluster", "does not go with --shard")
    if dry_run:
        arguments.refuse("merge", "copies runs, so it does not go with --dry-run")
    if not cluster:
        arguments.refuse("cluster_options", "needs --cluster")

    documents = None
    if not (data is None or isinstance(data, str | PathLike)):
        documents = as_corpus(data, options.get("language"))
        data, options["language"] = documents.source or None, documents.language
    from_file, *typed = setting_layers(options, data=data, seed=seed)
    sweeps = {name: arguments[name] for name in ("eps", "alpha") if arguments[name] is not None}
    flags = {name: arguments[name] for name in ("seeds", "folds", "margin", "renamings", "only")} | {
        "vary": [sweeps, vary or {}],
        "perturbations": _specs(perturbations, parse_perturbation),
        "challenges": as_tuple(challenges),
        "other_corpora": list(map(fspath, as_tuple(test_on))),
    }
    study, specs = make_study(from_file.pop("study", {}), flags), _specs(adversary, parse_adversary)
    if study.corpora and "data" in from_file:
        raise AdvcorefError("The file gives both data and the study's corpora. Keep one of them.")
    # Data that was asked for overrides the study's corpora.
    corpora = () if documents or any("data" in layer for layer in typed) else study.corpora
    sources = [{"data": source} for source in corpora] or [{}]
    designs = [make_design([from_file, *typed, source], specs, study, documents) for source in sources]
    names = [design.corpus.name for design in designs]
    if len(set(names)) < len(names):
        raise AdvcorefError(f"Each of the study's corpora needs a name of its own: {', '.join(names)}.")
    ablations = []
    for design, name in zip(designs, names, strict=True):
        subfolder = slug(name) if len(designs) > 1 else ""
        home = Path(out, subfolder).expanduser() if out else None
        shards = [Path(folder, subfolder).expanduser() for folder in as_tuple(merge)]
        ablation = Ablation(design, processes=jobs, out=home, shard=part, merge=shards)
        plan_contrasts(study, design.arms, ablation.suite)  # a mistake is refused before any training
        if dry_run:
            ablations.append(CorpusAblation.of(ablation, forecast=ablation.forecast()))
        else:
            ablations.append(_carry_out(ablation, cluster, cluster_options or {}, on_plan, on_stage))
    return AblationResult(ablations)


def _specs(plugins: object, parse: Callable[[Any], Any]) -> list[str]:
    """Objects are spelt out, since the runs' processes are given only specs."""
    return [plugin if isinstance(plugin, str) else parse(plugin).spec for plugin in as_tuple(plugins)]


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
            return CorpusAblation.of(ablation)
        with stage("Scoring") as advance:
            summary = ablation.finish(advance)
        return CorpusAblation.of(ablation, summary=summary, files=[FILE, *write_tables(summary, folder)])
