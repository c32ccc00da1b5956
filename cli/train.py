from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Context, Exit, Option

from . import training_options as shared
from .checks import keywords
from .output import JsonFlag, print_result, show

if TYPE_CHECKING:
    from advcoref.api.training import TrainedRun


def command(
    context: Context,
    data: shared.Data = None,
    language: shared.Language = None,
    preset: shared.Preset = None,
    network: shared.Network = None,
    encoder: shared.Encoder = None,
    tune: shared.Tune = None,
    adversary: Annotated[str | None, Option(help="See `advcoref adversaries`.  [default: none]")] = None,
    eps: Annotated[float | None, Option(help="The size of the perturbation.  [default: 1]")] = None,
    alpha: Annotated[float | None, Option(help="The clean loss's share, 0 to 1.  [default: 0.6]")] = None,
    norm: shared.Norm = None,
    seed: Annotated[int | None, Option(help="For weights, data order and dropout.  [default: 0]")] = None,
    epochs: shared.Epochs = None,
    max_steps: shared.MaxSteps = None,
    config: shared.Config = None,
    set: shared.Set = None,
    word_vectors: shared.WordVectors = None,
    init_from: shared.InitFrom = None,
    track: shared.Track = None,
    out: Annotated[Path | None, Option(help="The run's folder.  [default: a new one under runs/]")] = None,
    resume: Annotated[bool, Option("--resume", help="Go on with --out, or the last unfinished run.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Train a model, and score it on dev and test.

    \b
    Example:
      advcoref train --adversary fgsm-span --eps 1 --alpha 0.6
    """
    from advcoref.api.training import train
    from advcoref.training.acceleration import is_main_process
    from advcoref.training.interrupts import exit_status, terminable

    from .training_display import TrainingDisplay

    try:
        with terminable(), TrainingDisplay() as display:
            run = train(observer=display, **keywords(context))
    except KeyboardInterrupt as stop:
        if is_main_process():
            show(getattr(stop, "__notes__", ()), stderr=True)
        raise Exit(exit_status(stop)) from None
    if is_main_process():
        print_run(run, as_json)


def print_run(run: "TrainedRun", as_json: bool) -> None:
    saved = f"Saved in {run.path}. Load it with advcoref.CorefModel.from_pretrained({str(run.path)!r})."
    print_result(as_json, run.to_json(), [*run.blocks(), saved])
