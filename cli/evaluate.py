import math
from collections.abc import Collection
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from typer import Context, Option

from advcoref.errors import AdvcorefError

from .model_options import Device, Int8, Model
from .output import JsonFlag, print_json, say, show
from .renaming_options import GenderMargin, Geonames, Pool, Scope, TrainData
from .scoring_options import Singletons

TASK_OPTIONS = {"singletons": "singletons", "rule": "gap_rule"}
RENAMING_OPTIONS = ("train_data", "seeds", "seed", "pool", "scope", "geonames", "gender_margin")


def command(
    context: Context,
    model: Model,
    data: Annotated[
        str | None, Option(metavar="D", help="A corpus's name or a path.  [default: the model's own]")
    ] = None,
    split: Annotated[str, Option(metavar="S", help="A single file is used whole.")] = "test",
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write the predictions, or for GAP the answers (.tsv)."),
    ] = None,
    singletons: Singletons = True,
    gap_rule: Annotated[
        Literal["head", "containment"],
        Option(help="How clusters become GAP answers. The paper's is head."),
    ] = "head",
    threshold: Annotated[
        float | None, Option(help="How far a link must outscore no link.  [default: the model's own]")
    ] = None,
    int8: Int8 = False,
    device: Device = None,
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
    as_json: JsonFlag = False,
) -> None:
    """Score a model on a corpus, on GAP or on WinoBias.

    A run folder keeps the result, for `compare`, `report` and the model card.

    \b
    Example:
      advcoref evaluate runs/base-fgsm-span --data ontogum --no-leakage
      advcoref evaluate runs/base-fgsm-span --data gap --out answers.tsv
    """
    from advcoref.data.destination import check_destination
    from advcoref.evaluation import Benchmark, prepare_corpus, prepare_no_leakage
    from advcoref.evaluation.catalogue import open_test_data, task_for
    from advcoref.evaluation.store import store_result
    from advcoref.evaluation.training_data import training_corpus, warn_of_training_documents
    from advcoref.reports.results import one_result
    from advcoref.runs import Run

    if not no_leakage:
        _refuse(context, RENAMING_OPTIONS, "needs --no-leakage")
    if threshold is not None and not math.isfinite(threshold):
        raise AdvcorefError(f"--threshold must be a finite number, not {threshold}.")
    corpus, train = (None if name is None else open_test_data(name) for name in (data, train_data))

    from advcoref.model.placement import load_model  # slow to import, so a mistyped corpus is refused first

    loaded, run = load_model(model, int8=int8, device=device), Run(Path(model))
    corpus = corpus or training_corpus(run, loaded.config.corpus, flag="--data")
    unused = [flag for option, flag in TASK_OPTIONS.items() if option not in task_for(corpus, split).options]
    _refuse(context, unused, f"does not apply to {corpus.name}")
    if out:
        check_destination(out, corpus, train, run.path.rglob("*.json"))
    warn_of_training_documents(run, corpus)
    if no_leakage:
        benchmark: Benchmark = prepare_no_leakage(
            corpus,
            split,
            (train or training_corpus(run, loaded.config.corpus, flag="--train-data")).documents("train"),
            seeds=range(seed, seed + seeds),
            singletons=singletons,
            rule=gap_rule,
            pool=pool,
            scope=scope,
            geonames=geonames,
            gender_margin=gender_margin,
        )
    else:
        benchmark = prepare_corpus(corpus, split, singletons=singletons, rule=gap_rule)
    result = benchmark(partial(loaded.resolve, threshold=threshold))
    result = result.with_settings(threshold=threshold, int8=int8 or None, train_data=train and train.name)
    stored = store_result(run, result)
    if out:
        result.task.write_predictions(result.predictions, out)
    if as_json:
        print_json(result.summary())
    else:
        show(one_result(result))
        if stored:
            say(f"Stored in {model} as {stored}.")


def _refuse(context: Context, options: Collection[str], reason: str) -> None:
    """An option that would change nothing is a mistake, and is not ignored."""
    for option in context.command.params:
        if option.name in options and context.params[option.name] not in (option.default, ()):
            raise AdvcorefError(f"{(option.secondary_opts or option.opts)[0]} {reason}.")
