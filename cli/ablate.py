from pathlib import Path
from typing import Annotated, Literal

from typer import Context, Exit, Option

from . import training_options as shared
from .ablation_call import plan_calls
from .checks import refuse
from .output import JsonFlag, print_json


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
    tune: shared.Tune = None,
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
    only: Annotated[
        bool, Option("--only", help="Leave out fgsm-span, No Leakage and GAP, unless you name them.")
    ] = False,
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
    from advcoref.studies.running.shards import Shard

    part = Shard.parse(shard) if shard is not None else None
    if part:
        refuse(context, ["merge", "cluster"], "does not go with --shard")
    if dry_run:
        refuse(context, ["merge"], "copies runs, so it does not go with --dry-run")
    if not cluster:
        refuse(context, ["cluster_option"], "needs --cluster")
    sources = {name: context.get_parameter_source(name) for name in context.params}
    given = {name for name, source in sources.items() if source and source.name != "DEFAULT"}
    outcomes = [call.run(part) for call in plan_calls(context.params, given)]
    if as_json:
        reports = [report for report, _ in outcomes]
        print_json(reports[0] if len(reports) == 1 else {"ablations": reports})
    if any(failed for _, failed in outcomes):
        raise Exit(1)
