import shlex
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Context, Exit, Option

from . import training_options as shared
from .output import JsonFlag, console, print_json, progress, say, show

if TYPE_CHECKING:
    from advcoref.experiments.ablation import Ablation
    from advcoref.experiments.summary import Summary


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

    \b
    Example:
      advcoref ablate --adversary fgsm-char
      advcoref ablate --adversary noise --adversary my_file.py:Mine --eps 0.3,1,3
    """
    from advcoref.evaluation.catalogue import check_challenges
    from advcoref.experiments.arms import make_arms, read_numbers
    from advcoref.perturbed import parse_perturbation

    check_challenges(challenge or ())
    for spec in perturbation or ():
        parse_perturbation(spec)
    sizes, alphas = read_numbers(eps or [], "--eps"), read_numbers(alpha or [], "--alpha")
    arms = make_arms(shared.setting_layers(context.params), adversary or [], sizes, alphas)

    from advcoref.experiments.ablation import Ablation  # slow to import, so a mistyped name is refused first

    ablation = Ablation(
        arms,
        seeds=seeds,
        renamings=renamings,
        processes=jobs,
        out=out,
        perturbations=perturbation or (),
        challenges=challenge or (),
    )
    plan = _show_plan(ablation)
    if dry_run:
        if as_json:
            print_json(plan)
        return
    summary = _run(ablation)
    if as_json:
        print_json({**summary, "folder": str(ablation.plan.folder)})
    else:
        _show_results(summary, ablation.plan.folder)
    if ablation.failures:
        raise Exit(1)


def _show_plan(ablation: "Ablation") -> dict[str, Any]:
    from advcoref.tables import Table

    plan, workers = ablation.plan, ablation.workers
    states = {
        str(job): "finished" if job.finished else "to resume" if job.run.exists else "to train"
        for job in plan.jobs
    }
    rows = [[c.name, *(states[str(job)] for job in plan.jobs_of(c))] for c in plan.candidates]
    header = ["Arm", *(f"Seed {seed}" for seed in plan.seeds)]
    title = f"Plan: {plan.settings['preset']} on {plan.corpus.name}, in {plan.folder}"
    show([Table(title, header, rows, labels=len(header))], stderr=True)
    with redirect_stdout(sys.stderr):  # this runs the plugins, which may print
        estimate = ablation.estimate()
    parts = ", ".join(
        f"{name} {_roughly(seconds)}" for name, seconds in estimate._asdict().items() if seconds
    )
    _tell(
        f"Runs to train: {len(ablation.pending)} of {len(plan.jobs)}, {workers.processes} at a time. "
        f"Estimate: {_roughly(sum(estimate))}{f' ({parts})' if parts else ''}.\n"
    )
    runs = [
        {"name": job.name, "seed": job.config.seed, "run": str(job.run.path), "finished": job.finished}
        for job in plan.jobs
    ]
    return {
        "folder": str(plan.folder),
        "runs": runs,
        "jobs": workers.processes,
        "seconds": estimate._asdict(),
    }


def _run(ablation: "Ablation") -> "Summary":
    from advcoref.reports.ablation import write_tables
    from advcoref.training.interrupts import exit_status, terminable

    from .training_display import TrainingDisplay

    try:
        with terminable(), ablation.locked():
            with TrainingDisplay() as display:
                ablation.encode(display.encoding)
            with progress("Training") as advance:
                ablation.train(advance)
            with progress("Scoring") as advance:
                write_tables(summary := ablation.finish(advance), ablation.plan.folder)
            return summary
    except KeyboardInterrupt as stop:
        _tell("Stopped. To go on, give the same command again.")
        raise Exit(exit_status(stop)) from None


def _show_results(summary: "Summary", folder: Path) -> None:
    from advcoref.reports.ablation import ablation_tables
    from advcoref.reports.verdicts import notes, verdicts

    show(ablation_tables(summary))
    for verdict in verdicts(summary):
        console().print(verdict, end="\n\n")
    console().print(" ".join(notes(summary)), style="dim", end="\n\n")
    say(f"Saved in {folder}: ablation.json, tables.md, tables.csv and tables.tex.")
    say(f"For a page with plots: advcoref report {shlex.quote(str(folder))}")


def _tell(text: str) -> None:
    console(stderr=True).print(text, soft_wrap=True)


def _roughly(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s" if seconds >= 1 else "under 1 s"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:.1f} h"
