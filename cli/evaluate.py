from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Context, Option

from .checks import keywords
from .model_options import RESOLVERS, Device, Int8, Language, Timeout
from .options import GenderMargin, Geonames, Match, Pool, Scope, Singletons, Split, TestData, TrainData
from .output import JsonFlag, Overwrite, print_result

if TYPE_CHECKING:
    from advcoref.api.evaluation import Evaluation


def command(
    context: Context,
    resolver: Annotated[str, Argument(metavar="RESOLVER", help=RESOLVERS)],
    data: TestData = None,
    split: Split = "test",
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write the predictions, or for GAP the answers (.tsv).")
    ] = None,
    singletons: Singletons = True,
    match: Match = None,
    language: Language = None,
    gap_rule: Annotated[
        Literal["head", "containment"], Option(help="How clusters become GAP answers. The paper's is head.")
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
        bool, Option("--no-leakage", help="Score with people and places renamed. The options below apply.")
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

    try:
        _print(evaluate(**keywords(context)), as_json)
    except FailedDocuments as error:
        _print(error.evaluation, as_json)
        raise


def _print(evaluation: "Evaluation", as_json: bool) -> None:
    stored = [f"Stored in {evaluation.resolver} as {evaluation.stored_as}."] * bool(evaluation.stored_as)
    print_result(as_json, evaluation.scores, [*evaluation.blocks(), *stored])
