import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Context, Option

from advcoref.core.errors import AdvcorefError

from .calibration import report_calibration
from .checks import refuse
from .model_options import RESOLVERS, Device, Int8, Language, Timeout
from .output import JsonFlag, Overwrite, print_json, say, show
from .renaming_options import GenderMargin, Geonames, Pool, Scope, TrainData
from .scoring_options import Match, Singletons

if TYPE_CHECKING:
    from advcoref.data.corpus import Corpus
    from advcoref.resolvers import NamedResolver

TASK_OPTIONS = {"singletons": "singletons", "rule": "gap_rule", "match": "match"}
RENAMING_OPTIONS = ("train_data", "seeds", "seed", "pool", "scope", "geonames", "gender_margin")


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
    from advcoref.data.destination import corpus_files, reserve_corpus
    from advcoref.evaluation import Benchmark, prepare_corpus, prepare_no_leakage
    from advcoref.evaluation.catalogue import open_test_data, task_for
    from advcoref.evaluation.store import store_result
    from advcoref.reports.results import one_result
    from advcoref.resolvers import open_resolver
    from advcoref.resolvers.data_choice import choose_data

    if not no_leakage:
        refuse(context, RENAMING_OPTIONS, "needs --no-leakage")
    else:
        refuse(context, ["match"], "does not go with --no-leakage")
    if threshold is not None and not math.isfinite(threshold):
        raise AdvcorefError(f"--threshold must be a finite number, not {threshold}.")
    # Loading a model is slow, so a mistyped corpus is refused first.
    _, train = (None if name is None else open_test_data(name) for name in (data, train_data))
    if calibration:
        refuse(
            context,
            ("out", "no_leakage", "timeout", *TASK_OPTIONS.values()),
            "does not go with --calibration",
        )
        report_calibration(model, data, split, language, threshold, int8, device, as_json)
        return

    resolver = open_resolver(model, timeout=timeout, threshold=threshold, int8=int8, device=device)
    if not (run := resolver.run):
        refuse(context, ("threshold", "int8", "device"), "is for advcoref's own models")
    corpus = choose_data(data, split, [resolver], language)
    unused = [flag for option, flag in TASK_OPTIONS.items() if option not in task_for(corpus, split).options]
    refuse(context, unused, f"does not apply to {corpus.name}")
    if out:
        inputs = [*corpus_files(train), *(run.path.rglob("*.json") if run else ())]
        output = reserve_corpus("evaluate", out, corpus, overwrite=overwrite, inputs=inputs)
    if no_leakage:
        benchmark: Benchmark = prepare_no_leakage(
            corpus,
            split,
            (train or _training_data(resolver, corpus, split)).documents("train"),
            seeds=range(seed, seed + seeds),
            singletons=singletons,
            rule=gap_rule,
            pool=pool,
            scope=scope,
            geonames=geonames,
            gender_margin=gender_margin,
        )
    else:
        benchmark = prepare_corpus(corpus, split, singletons=singletons, rule=gap_rule, match=match)
    with resolver:
        result = benchmark(resolver)
    result = result.with_settings(threshold=threshold, int8=int8 or None, train_data=train and train.name)
    stored = run and not resolver.failures and store_result(run, result)
    if out:
        with output.writing():
            result.task.write_predictions(result.predictions, out)
    if as_json:
        print_json(result.summary())
    else:
        show(one_result(result))
        if stored:
            say(f"Stored in {model} as {stored}.")
    resolver.raise_failures()


def _training_data(resolver: "NamedResolver", corpus: "Corpus", split: str) -> "Corpus":
    """Another system is taken to have learnt from the training split of what it is tested on."""
    from advcoref.evaluation.training_data import training_corpus

    if resolver.run:
        return training_corpus(resolver.run, resolver.corpus, flag="--train-data")
    if not corpus.has_training_split:
        raise AdvcorefError(f"New names must be ones that {resolver.name} never saw. Give --train-data.")
    return corpus
