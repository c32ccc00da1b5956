import math
from collections.abc import Collection, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from advcoref.errors import AdvcorefError

from .output import JsonFlag, print_json, print_table, say
from .renaming import GenderMargin, Geonames, Pool, Scope, TrainData, print_leakage
from .scores import FIGURES, Singletons, interval, print_scores

if TYPE_CHECKING:
    from advcoref.evaluation import Result

RENAMING_OPTIONS = ("train_data", "seeds", "seed", "pool", "scope", "geonames", "gender_margin")


def command(
    context: typer.Context,
    model: Annotated[str, typer.Argument(metavar="MODEL", help="A run folder, a saved model or a Hub id.")],
    data: Annotated[
        str | None, typer.Option(metavar="D", help="A corpus's name or a path.  [default: the model's own]")
    ] = None,
    split: Annotated[str, typer.Option(metavar="S", help="A single file is used whole.")] = "test",
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the predictions, or for GAP the answers (.tsv)."),
    ] = None,
    singletons: Singletons = True,
    gap_rule: Annotated[
        Literal["head", "containment"],
        typer.Option(help="How clusters become GAP answers. The paper's is head."),
    ] = "head",
    threshold: Annotated[
        float | None, typer.Option(help="How far a link must outscore no link.  [default: the model's own]")
    ] = None,
    int8: Annotated[bool, typer.Option("--int8", help="Quantise the model, for speed on a CPU.")] = False,
    no_leakage: Annotated[
        bool,
        typer.Option("--no-leakage", help="Score with people and places renamed. The options below apply."),
    ] = False,
    train_data: TrainData = None,
    seeds: Annotated[
        int, typer.Option(min=1, max=100, help="How many sets of new names to average over.")
    ] = 3,
    seed: Annotated[int, typer.Option(min=0, help="The first set's seed.")] = 0,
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
    from advcoref.data.corpus import open_corpus
    from advcoref.data.destination import check_destination
    from advcoref.evaluation import Benchmark, prepare_corpus, prepare_no_leakage
    from advcoref.evaluation.predictions import write_predictions
    from advcoref.evaluation.stored import store_result, training_corpus, warn_of_training_documents
    from advcoref.runs import Run

    if not no_leakage:
        _refuse(context, RENAMING_OPTIONS, "needs --no-leakage")
    if threshold is not None and not math.isfinite(threshold):
        raise AdvcorefError(f"--threshold must be a finite number, not {threshold}.")
    corpus, train = (None if name is None else open_corpus(name) for name in (data, train_data))

    from advcoref.model.placement import load_model  # slow to import, so a mistyped corpus is refused first

    loaded, run = load_model(model, int8=int8), Run(Path(model))
    corpus = corpus or training_corpus(run, loaded.config.corpus, flag="--data")
    _refuse(
        context,
        ("singletons",) if corpus.kind == "gap" else ("gap_rule",),
        f"does not apply to {corpus.name}",
    )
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
        write_predictions(result, out)
    if as_json:
        print_json(result.summary())
    else:
        _print_result(result)
        if stored:
            say(f"Stored in {model} as {stored}.")


def _refuse(context: typer.Context, options: Collection[str], reason: str) -> None:
    """An option that would change nothing is a mistake, and is not ignored."""
    for option in context.command.params:
        if option.name in options and context.params[option.name] not in (option.default, ()):
            raise AdvcorefError(f"{(option.secondary_opts or option.opts)[0]} {reason}.")


def _print_result(result: "Result") -> None:
    details, title = result.details, f"{result.corpus}, {result.split}"
    if result.variant:
        title += f", renamed (mean over seeds {', '.join(map(str, details['seeds']))})"
    print_scores(result.kind, result.scores, title)
    if result.kind == "gap":
        heads = f", with heads from {details['heads']}" if details["heads"] else ""
        say(f"Answers by the {details['rule']} rule{heads}.\n")
    if result.variant:
        _print_changes(details)
        print_leakage(details["renaming"])


def _print_changes(details: Mapping[str, Any]) -> None:
    figures = {FIGURES[name]: figure for name, figure in details["figures"].items()}
    if chains := details.get("renamed_chains"):
        figures[f"{FIGURES['renamed_chains']} ({chains['count']:,})"] = chains
    rows = [
        (name, *(figure[key] for key in ("original", "mean", "std", "change")), interval(figure["interval"]))
        for name, figure in figures.items()
    ]
    header = ("Figure", "Original", "Renamed", "SD over seeds", "Change", "95% interval")
    print_table(header, rows, title="What the new names cost")
