import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Context, Exit, Option

from advcoref.core.tables import Table

from . import training_options as shared
from .output import JsonFlag, console, print_json, say, show

if TYPE_CHECKING:
    from advcoref.core.runs import Record, Run
    from advcoref.training.config import TrainConfig


def command(
    context: Context,
    data: shared.Data = None,
    language: shared.Language = None,
    preset: shared.Preset = None,
    encoder: shared.Encoder = None,
    tune: shared.Tune = None,
    adversary: Annotated[str | None, Option(help="See `advcoref adversaries`.  [default: none]")] = None,
    eps: Annotated[float | None, Option(help="The size of the perturbation.  [default: 1]")] = None,
    alpha: Annotated[float | None, Option(help="The clean loss's share, 0 to 1.  [default: 0.6]")] = None,
    norm: shared.Norm = None,
    seed: Annotated[int | None, Option(help="For weights, data order and dropout.  [default: 0]")] = None,
    epochs: shared.Epochs = None,
    max_steps: shared.MaxSteps = None,
    config_file: shared.ConfigFile = None,
    assignments: shared.Assignments = None,
    word_vectors: shared.WordVectors = None,
    init_from: shared.InitFrom = None,
    trackers: shared.Trackers = None,
    out: Annotated[Path | None, Option(help="The run's folder.  [default: a new one under runs/]")] = None,
    resume: Annotated[bool, Option("--resume", help="Go on with --out, or the last unfinished run.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Train a model, and score it on dev and test.

    \b
    Example:
      advcoref train --adversary fgsm-span --eps 1 --alpha 0.6
    """
    from advcoref.core.runs import Run, latest_run
    from advcoref.training.config import make_config, name_run

    layers = shared.setting_layers(context.params, "adversary", "eps", "alpha")
    run = Run(out) if out else latest_run(finished=False) if resume else None
    config = make_config(*layers, stored=run.read_record().config if resume and run and run.exists else None)
    _train(config, run or name_run(config), resume, as_json)


def _train(config: "TrainConfig", run: "Run", resume: bool, as_json: bool) -> None:
    from advcoref.training.acceleration import is_main_process
    from advcoref.training.interrupts import exit_status, terminable
    from advcoref.training.train import train

    from .training_display import TrainingDisplay

    again = f"advcoref train --resume --out {shlex.quote(str(run.path))}"
    try:
        with terminable(), TrainingDisplay() as display:
            record = train(config, run, resume=resume, observer=display)
    except KeyboardInterrupt as stop:
        if run.exists and is_main_process():
            console(stderr=True).print(f"Stopped. To go on: {again}", soft_wrap=True)
        raise Exit(exit_status(stop)) from None
    if is_main_process():
        _report(run, record, as_json)


def _report(run: "Run", record: "Record", as_json: bool) -> None:
    from advcoref.core.runs import slug

    corpus = record.data.get("parts", [record.data])[0]["name"]  # a mixture is scored on its first corpus
    summary, results = record.summary, run.read_results()
    names = {split: slug(f"{corpus}-{split}") for split in ("dev", "test")}
    scores = {split: results[name]["scores"] for split, name in names.items() if name in results}
    if as_json:
        print_json({"run": str(run.path), "corpus": corpus, **scores, **summary, "caveats": record.caveats})
        return
    rows = [
        [split, *(figures[metric]["f1"] for metric in ("muc", "bcubed", "ceafe")), figures["conll_f1"]]
        for split, figures in scores.items()
    ]
    title = f"{corpus}, at the best step on dev ({summary['best_step']:,} of {summary['steps']:,})"
    show([Table(title, ["Split", "MUC", "B3", "CEAF-e", "CoNLL F1"], rows)])
    if "dev_f1_before" in summary:
        say(f"Dev CoNLL F1 was {summary['dev_f1_before']:.2f} before, and is {summary['dev_f1']:.2f} after.")
    say(f"Saved in {run.path}. Load it with advcoref.CorefModel.from_pretrained({str(run.path)!r}).")
