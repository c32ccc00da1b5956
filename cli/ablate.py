from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Context, Exit, Option

from advcoref.errors import AdvcorefError

from . import training_options as shared
from .ablation_display import show_plan, show_results, show_shard, tell
from .checks import refuse
from .output import JsonFlag, print_json, progress

if TYPE_CHECKING:
    from advcoref.experiments.ablation import Ablation
    from advcoref.experiments.cluster import Work
    from advcoref.experiments.shards import Shard
    from advcoref.experiments.study import Study

Options = Mapping[str, Any]  # the command's own, which travel to a cluster's jobs

# The options that a [study] table can set too, with their names there.
STUDY_OPTIONS = {name: name for name in ("seeds", "folds", "renamings", "margin")}
STUDY_OPTIONS |= {"perturbation": "perturbations", "challenge": "challenges", "test_on": "other_corpora"}


def command(
    context: Context,
    adversary: Annotated[
        list[str] | None,
        Option(metavar="A", help="An arm to train beside none and fgsm-span. May be repeated."),
    ] = None,
    data: shared.Data = None,
    language: shared.Language = None,
    seeds: Annotated[int, Option(min=1, max=100, help="How many paired runs each arm gets.")] = 3,
    seed: Annotated[int | None, Option(help="The first of the seeds.  [default: 0]")] = None,
    folds: Annotated[
        int | None,
        Option(min=2, max=100, metavar="K", help="Cross-validate: K runs for each seed test every document."),
    ] = None,
    margin: Annotated[
        float | None,
        Option(help="A smaller difference, in points of F1, counts as equivalent.  [default: 1]"),
    ] = None,
    eps: Annotated[
        list[str] | None,
        Option(metavar="X,Y,...", help="Sizes to try. The best on dev is kept.  [default: 1]"),
    ] = None,
    alpha: Annotated[
        list[str] | None, Option(metavar="X,Y,...", help="Shares of the clean loss to try.  [default: 0.6]")
    ] = None,
    norm: shared.Norm = None,
    preset: shared.Preset = None,
    encoder: shared.Encoder = None,
    epochs: shared.Epochs = None,
    max_steps: shared.MaxSteps = None,
    config_file: shared.ConfigFile = None,
    assignments: shared.Assignments = None,
    word_vectors: shared.WordVectors = None,
    init_from: shared.InitFrom = None,
    trackers: shared.Trackers = None,
    renamings: Annotated[int, Option(min=1, max=100, help="How many sets of new names to test on.")] = 3,
    perturbation: Annotated[
        list[str] | None, Option(metavar="P", help="Also test on text changed like this. May be repeated.")
    ] = None,
    challenge: Annotated[
        list[str] | None, Option(metavar="C", help="Also test on this challenge set. May be repeated.")
    ] = None,
    test_on: Annotated[
        list[str] | None, Option(metavar="DATA", help="Also test on this corpus. May be repeated.")
    ] = None,
    shard: Annotated[
        str | None, Option(metavar="I/N", help="Train and score only part I of N of the runs.")
    ] = None,
    merge: Annotated[
        list[Path] | None,
        Option(metavar="DIR", help="First take the finished runs of this shard. May be repeated."),
    ] = None,
    cluster: Annotated[
        Literal["slurm", "local"] | None, Option(help="Submit the runs through submitit, and wait for them.")
    ] = None,
    cluster_option: Annotated[
        list[str] | None,
        Option(metavar="NAME=VALUE", help="For submitit, as in slurm_partition=gpu. May be repeated."),
    ] = None,
    jobs: Annotated[
        int | None, Option(min=1, help="Runs at a time.  [default: one a core, up to 4; 1 on a GPU]")
    ] = None,
    out: Annotated[
        Path | None, Option(help="The ablation's folder.  [default: under runs/, named by its settings]")
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Show the plan and the estimate, and stop.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Find out whether adversaries help, from paired runs.

    Each arm is scored on the test set, on No Leakage, on GAP and on renamed GAP. The same command again goes
    on where it stopped, and finished runs are reused. The exit status is 1 if any run failed.
    A [study] table in --config sets the arms, corpora, test sets and contrasts.

    \b
    Example:
      advcoref ablate --adversary fgsm-char
      advcoref ablate --adversary noise --adversary my_file.py:Mine --eps 0.3,1,3
      advcoref ablate --config study.toml --folds 5 --cluster slurm
    """
    from advcoref.experiments.shards import Shard

    part = Shard.parse(shard) if shard is not None else None
    if part:
        refuse(context, ["merge", "cluster"], "does not go with --shard")
    if dry_run:
        refuse(context, ["merge"], "copies runs, so it does not go with --dry-run")
    if not cluster:
        refuse(context, ["cluster_option"], "needs --cluster")
    given = {
        name
        for name in context.params
        if getattr(context.get_parameter_source(name), "name", "") != "DEFAULT"
    }
    options = {**context.params, "given": given}

    corpora, found, failed = _corpora(options), [], False
    for corpus in corpora:
        ablation = _make(options, corpus, part, len(corpora) > 1)
        found.append(_run(ablation, options, partial(_work, options, corpus, len(corpora) > 1)))
        failed |= bool(ablation.failures)
    if as_json:
        print_json(found[0] if len(found) == 1 else {"ablations": found})
    if failed:
        raise Exit(1)


def _read_study(options: Options) -> tuple[list[dict[str, Any]], "Study"]:
    """The layers of training settings, and the study."""
    from advcoref.experiments.study import make_study

    from_file, *layers = shared.setting_layers(options)
    table = from_file.pop("study", {})
    flags = {name: options[flag] for flag, name in STUDY_OPTIONS.items() if flag in options["given"]}
    study = make_study(table, flags)
    if study.corpora and "data" in from_file:
        raise AdvcorefError("The file gives both data and the study's corpora. Keep one of them.")
    return [from_file, *layers], study


def _corpora(options: Options) -> list[str | None]:
    """None stands for the training settings' own data."""
    from advcoref.data.corpus import open_corpus

    (*_, flags), study = _read_study(options)
    if "data" in flags or not study.corpora:
        return [None]
    names = [open_corpus(source).name for source in study.corpora]  # the last is not to fail hours from now
    if len(set(names)) < len(names):
        raise AdvcorefError(f"Each of the study's corpora needs a name of its own: {', '.join(names)}.")
    return list(study.corpora)


def _make(options: Options, corpus: str | None, shard: "Shard | None", is_one_of_many: bool) -> "Ablation":
    from advcoref.experiments.arms import STANDING_ARMS, make_arms, read_numbers

    layers, study = _read_study(options)
    sizes, alphas = (read_numbers(options[name] or [], f"--{name}") for name in ("eps", "alpha"))
    layers += [{"data": corpus}] * bool(corpus)
    arms = make_arms(layers, options["adversary"] or [], sizes, alphas, study.arms or STANDING_ARMS)

    from advcoref.experiments.ablation import Ablation  # slow to import, so a mistyped name is refused first

    out = options["out"] and Path(options["out"])
    return Ablation(arms, study, processes=options["jobs"], out=out, shard=shard, in_subfolder=is_one_of_many)


def _run(ablation: "Ablation", options: Options, work: "Work") -> dict[str, Any]:
    """Returns what --json prints."""
    from advcoref.experiments.cluster import open_executor
    from advcoref.reports.ablation import write_tables
    from advcoref.training.interrupts import exit_status, terminable

    from .training_display import TrainingDisplay

    folder, is_quiet, executor = ablation.plan.folder, options["as_json"], None
    if cluster := options["cluster"]:
        written = (
            shared.read_assignment(own, "--cluster-option", "timeout_min=60")
            for own in options["cluster_option"] or ()
        )
        executor = open_executor(cluster, folder / "logs", {k: v for own in written for k, v in own.items()})
    ablation.check_contrasts()
    if options["dry_run"]:
        return show_plan(ablation)
    try:
        with terminable(), ablation.locked():
            ablation.merge(list(map(Path, options["merge"] or ())))
            show_plan(ablation)
            if executor:
                with progress("Waiting for the cluster") as advance:
                    ablation.train_on_cluster(executor, work, advance)
            else:
                with TrainingDisplay() as display:
                    ablation.encode(display.encoding)
                with progress("Training") as advance:
                    ablation.train(advance)
            with progress("Scoring") as advance:
                if ablation.shard:
                    ablation.score(advance)
                    return show_shard(ablation, is_quiet)
                files = write_tables(summary := ablation.finish(advance), folder)
    except KeyboardInterrupt as stop:
        tell("Stopped. To go on, give the same command again.")
        raise Exit(exit_status(stop)) from None
    if not is_quiet:
        show_results(summary, folder, files)
    return {**summary, "folder": str(folder)}


def _work(options: Options, corpus: str | None, is_one_of_many: bool, shard: "Shard") -> dict[str, str]:
    """One job on a cluster. Returns the reasons of the runs that failed."""
    ablation = _make({**options, "jobs": 1}, corpus, shard, is_one_of_many)
    for stage in (ablation.encode, ablation.train, ablation.score):
        stage(lambda done, total: None)
    return ablation.failures
