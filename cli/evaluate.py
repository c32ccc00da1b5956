from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Context, Option

from .model_options import RESOLVERS, Device, Int8, Language, Timeout
from .output import JsonFlag, Overwrite, print_json, say, show
from .renaming_options import GenderMargin, Geonames, Pool, Scope, TrainData
from .scoring_options import Match, Singletons

if TYPE_CHECKING:
    from advcoref.api.evaluation import Evaluation


def command(
    context: Context,
    model: Annotated[str, Argument(metavar="RESOLVER", help=RESOLVERS)],
    data: Annotated[
        str | None, Option(metavar="D", help="A corpus's name or a path.  [default: the model's own]")
    ] = None,
    split: Annotated[str, Option(metavar="S", help="A single file is used whole.")] = "test",
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write the predictions, or for GAP the answers (.tsv)."),
    ] = None,
    singletons: Singletons = True,
    match: Match = None,
    language: Language = None,
    gap_rule: Annotated[
        Literal["head", "containment"],
        Option(help="How clusters become GAP answers. The paper's is head."),
    ] = "head",
    threshold: Annotated[
        float | None, Option(help="How far a link must outscore no link.  [default: the model's own]")
    ] = None,
    int8: Int8 = False,
    device: Device = None,
    timeout: Timeout = None,
    calibration: Annotated[
        bool,
        Option(
            "--calibration", help="In place of the scores: a model's calibration, precision and coverage."
        ),
    ] = False,
    no_leakage: Annotated[
        bool,
        Option("--no-leakage", help="Score with people and places renamed. The options below apply."),
    ] = False,
    train_data: TrainData = None,
    seeds: Annotated[int, Option(min=1, max=100, help="How many sets of new names to average over.")] = 3,
    seed: Annotated[int, Option(min=0, help="The first set's seed.")] = 0,
    pool: Pool = "unseen",
    scope: Scope = "mentions",
    geonames: Geonames = None,
    gender_margin: GenderMargin = 0.0,
    overwrite: Overwrite = False,
    as_json: JsonFlag = False,
) -> None:
    """Score any resolver on a corpus, or on a challenge set such as GAP.

    A run folder keeps the result, for `compare`, `report` and the model card.

    \b
    Example:
      advcoref evaluate runs/base-fgsm-span --data ontogum --no-leakage
      advcoref evaluate runs/base-fgsm-span --data gap --out answers.tsv
    """
    from advcoref.api.evaluation import FailedDocuments, evaluate

    options = {name: value for name, value in context.params.items() if name not in ("model", "as_json")}
    try:
        _print(evaluate(model, **options), as_json)
    except FailedDocuments as error:
        _print(error.evaluation, as_json)
        raise


def _print(evaluation: "Evaluation", as_json: bool) -> None:
    if as_json:
        print_json(evaluation.scores)
        return
    show(evaluation.blocks())
    if evaluation.stored_as:
        say(f"Stored in {evaluation.resolver} as {evaluation.stored_as}.")
