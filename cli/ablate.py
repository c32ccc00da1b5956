import shlex
import sys
import tomllib
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Context, Exit, Option

from advcoref.core.errors import AdvcorefError

from . import training_options as shared
from .checks import keywords, read_numbers
from .options import Repeated
from .output import JsonFlag, console, print_json, progress, say, show

if TYPE_CHECKING:
    from advcoref.api.ablation_results import CorpusAblation


def command(
    context: Context,
    adversary: Annotated[
        Repeated, Option(metavar="A", help="An arm to train beside none and fgsm-span. May be repeated.")
    ] = None,
    data: shared.Data = None,
    language: shared.Language = None,
    seeds: Annotated[
        int | None, Option(min=1, max=100, help="How many paired runs each arm gets.  [default: 3]")
    ] = None,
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
        Repeated, Option(metavar="X,Y,...", help="Sizes to try. The best on dev is kept.  [default: 1]")
    ] = None,
    alpha: Annotated[
        Repeated, Option(metavar="X,Y,...", help="Shares of the clean loss to try.  [default: 0.6]")
    ] = None,
    vary: Annotated[
        Repeated,
        Option(
            metavar="NAME=A,B,...",
            help="Values to try for any other setting, as in dropout=0.1,0.3. May be repeated.",
        ),
    ] = None,
    norm: shared.Norm = None,
    preset: shared.Preset = None,
    network: shared.Network = None,
    encoder: shared.Encoder = None,
    tune: shared.Tune = None,
    epochs: shared.Epochs = None,
    max_steps: shared.MaxSteps = None,
    config: shared.Config = None,
    set: shared.Set = None,
    word_vectors: shared.WordVectors = None,
    init_from: shared.InitFrom = None,
    track: shared.Track = None,
    renamings: Annotated[
        int | None, Option(min=1, max=100, help="How many sets of new names to test on.  [default: 3]")
    ] = None,
    perturbations: Annotated[
        Repeated,
        Option("--perturbation", metavar="P", help="Also test on text changed like this. May be repeated."),
    ] = None,
    challenges: Annotated[
        Repeated, Option("--challenge", metavar="C", help="Also test on this challenge set. May be repeated.")
    ] = None,
    test_on: Annotated[
        Repeated, Option(metavar="DATA", help="Also test on this corpus. May be repeated.")
    ] = None,
    only: Annotated[
        bool | None, Option("--only", help="Leave out fgsm-span, No Leakage and GAP, unless you name them.")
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
        Repeated,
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
      advcoref ablate --adversary pgd-span --vary steps=2,5 --vary model.dropout=0.1,0.3
      advcoref ablate --config study.toml --folds 5 --cluster slurm
    """
    from advcoref.api.ablation import ablate
    from advcoref.api.settings import read_assignment
    from advcoref.reports.ablation import plan_blocks
    from advcoref.training.interrupts import exit_status

    parameters: dict[str, Any] = {}
    for text in cluster_option or ():
        parameters |= read_assignment(text, "--cluster-option", "timeout_min=60")
    try:
        with redirect_stdout(sys.stderr):  # this runs the plugins, which may print
            result = ablate(
                eps=read_numbers(eps, "--eps") or None,
                alpha=read_numbers(alpha, "--alpha") or None,
                vary=read_sweep(vary or []),
                cluster_options=parameters,
                on_plan=lambda forecast: show([*plan_blocks(forecast), ""], stderr=True),
                on_stage=progress,
                **keywords(context, "eps", "alpha", "vary", "cluster_option"),
            )
    except KeyboardInterrupt as stop:
        show(["Stopped. To go on, give the same command again."], stderr=True)
        raise Exit(exit_status(stop)) from None
    if dry_run:
        show(result.blocks(), stderr=True)
    if as_json:
        print_json(result.to_json())
    elif not dry_run:
        for ablation in result.ablations:
            _show(ablation)
    if result.failed:
        raise Exit(1)


def read_sweep(assignments: list[str]) -> dict[str, list[Any]]:
    """`NAME=A,B` as each name's values. A value is TOML, but text needs no quotes."""

    def read(values: str) -> list[Any]:
        try:
            return list(tomllib.loads(f"values = [{values}]")["values"])
        except tomllib.TOMLDecodeError:
            items = [item.strip() for item in values.split(",") if item.strip()]
            return items if "," not in values else [value for item in items for value in read(item)]

    sweep: dict[str, list[Any]] = {}
    for text in assignments:
        name, equals, values = text.partition("=")
        if not equals:
            raise AdvcorefError(f"Write --vary {text} as NAME=A,B,..., as in model.dropout=0.1,0.3.")
        sweep.setdefault(name.strip(), []).extend(read(values))
    return sweep


def _show(ablation: "CorpusAblation") -> None:
    from advcoref.reports.ablation import ablation_tables
    from advcoref.reports.verdicts import notes, verdicts

    if not (summary := ablation.summary):
        show(ablation.blocks())
        return
    show(ablation_tables(summary))
    for verdict in verdicts(summary):
        console().print(verdict, end="\n\n")
    console().print(" ".join(notes(summary)), style="dim", end="\n\n")
    say(f"Saved in {ablation.folder}: {', '.join(ablation.files)}.")
    say(f"For a page with plots: advcoref report {shlex.quote(str(ablation.folder))}")
