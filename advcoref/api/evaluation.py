"""`advcoref.evaluate`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any

from ..core.errors import AdvcorefError
from ..core.tables import Block
from ..data.corpus import Corpus
from ..data.destination import reserve_corpus
from ..data.in_memory import Data
from ..evaluation import Benchmark, Result, prepare_corpus, prepare_no_leakage
from ..evaluation.catalogue import task_for
from ..evaluation.gap_rules import GapRule
from ..evaluation.no_leakage import SEEDS
from ..evaluation.store import store_result
from ..evaluation.training_data import training_corpus
from ..reports.results import one_result
from ..resolvers import AnyResolver, NamedResolver, open_resolver
from ..resolvers.data_choice import choose_data, open_data
from ..scoring.corefud import Match
from .arguments import AnyPath, Arguments, as_path
from .outcome import Outcome


@dataclass(frozen=True, repr=False)
class Evaluation(Outcome):
    """One resolver's scores on one split.

    Attributes:
        resolver: its name.
        scores: all that `advcoref evaluate --json` prints, such as `scores["conll_f1"]`.
        result: the predictions and the counts for each document. None for a calibration.
        stored_as: its name among the run's results, if it was stored there.
    """

    resolver: str
    scores: dict[str, Any]
    tables: Sequence[Block]
    result: Result | None = None
    stored_as: str | None = None

    def blocks(self) -> Sequence[Block]:
        return self.tables

    def rows(self) -> list[dict[str, Any]]:
        """One row, with columns such as `conll_f1` and `muc_recall`, so that several can be concatenated."""
        described = {name: self.scores[name] for name in ("corpus", "split")}
        figures = self.result.scores if self.result else self.scores
        return [{"resolver": self.resolver, **described, **totals(figures)}]


class FailedDocuments(AdvcorefError):
    """The resolver failed on some documents. `evaluation` has the scores with those as empty answers."""

    evaluation: Evaluation


def evaluate(
    resolver: AnyResolver,
    data: Data | None = None,
    *,
    split: str = "test",
    out: AnyPath | None = None,
    overwrite: bool = False,
    singletons: bool = True,
    match: Match | None = None,
    gap_rule: GapRule = "head",
    language: str | None = None,
    threshold: float | None = None,
    int8: bool = False,
    device: str | None = None,
    timeout: float | None = None,
    calibration: bool = False,
    no_leakage: bool = False,
    train_data: Data | None = None,
    seeds: int = len(SEEDS),
    seed: int = 0,
    pool: str = "unseen",
    scope: str = "mentions",
    geonames: Sequence[AnyPath] | None = None,
    gender_margin: float = 0.0,
) -> Evaluation:
    """Score any resolver on a corpus or a challenge set, as `advcoref evaluate` does.

    Args:
        resolver: a model, a function from documents to their clusters, or a spec such as `en-base`. A run
            that is named by its folder keeps the result.
        data: a corpus's name, a path or documents. The default is the model's own held-out documents.
        split: the part of it to score. Unsplit data is used whole.
        out: a file for the predictions. `overwrite` lets it replace one that this function did not write.
        singletons: False drops clusters of one mention from both sides.
        match: `exact` or `head` pairs mentions as the CorefUD scorer does.
        gap_rule: how clusters become GAP's answers: `head` or `containment`.
        language: of your own data. The default is the model's.
        threshold, int8, device: how advcoref's own models are run.
        timeout: the seconds that one call of the resolver may take.
        calibration: measure a model's calibration, precision and coverage in place of its scores.
        no_leakage: score with people and places renamed, `seeds` times from `seed` on.
        train_data, pool, scope, geonames, gender_margin: for that, as in `advcoref no-leakage`.

    Returns:
        The `scores`, with the predictions under `result`.

    Raises:
        AdvcorefError: if the model has learnt from any of the documents, or if the resolver fails on some.
            In that case the error's `evaluation` has the scores, with those documents as empty answers.
    """
    arguments, out = Arguments(evaluate, locals()), as_path(out)
    if no_leakage:
        arguments.refuse("match", "does not go with --no-leakage")
    else:
        arguments.refuse("train_data seeds seed pool scope geonames gender_margin", "needs --no-leakage")
    if calibration:
        arguments.refuse("out no_leakage timeout singletons gap_rule match", "does not go with --calibration")
    if isinstance(data, str | PathLike):  # loading a model is slow, so a mistyped corpus is refused first
        open_data(data, language)
    train = None if train_data is None else open_data(train_data)

    with open_resolver(resolver, timeout=timeout, threshold=threshold, int8=int8, device=device) as opened:
        if not opened.model:
            arguments.refuse("threshold int8 device calibration", "is for advcoref's own models")
        corpus = choose_data(data, split, [opened], language)
        if calibration:
            return _calibration(opened, corpus, split, threshold)
        for option, name in {"singletons": "singletons", "rule": "gap_rule", "match": "match"}.items():
            if option not in task_for(corpus, split).options:
                arguments.refuse(name, f"does not apply to {corpus.name}")
        if out:
            inputs = [resolver, opened.run and opened.run.path, train, geonames]
            output = reserve_corpus("evaluate", out, corpus, overwrite=overwrite, inputs=inputs)
        if no_leakage:
            benchmark: Benchmark = prepare_no_leakage(
                corpus,
                split,
                (train or _training_data(opened, corpus)).documents("train"),
                seeds=range(seed, seed + seeds),
                singletons=singletons,
                rule=gap_rule,
                **{name: arguments[name] for name in ("pool", "scope", "geonames", "gender_margin")},
            )
        else:
            benchmark = prepare_corpus(corpus, split, singletons=singletons, rule=gap_rule, match=match)
        result = benchmark(opened)

    result = result.with_settings(threshold=threshold, int8=int8 or None, train_data=train and train.name)
    is_storable = opened.is_fully_identified and not opened.failures
    stored_as = store_result(opened.run, result) if opened.run and is_storable else None
    if out:
        with output.writing():
            result.task.write_predictions(result.predictions, out)
    evaluation = Evaluation(opened.name, result.summary(), list(one_result(result)), result, stored_as)
    if opened.failures:
        failed = FailedDocuments(opened.failure_summary)
        failed.evaluation = evaluation
        raise failed
    return evaluation


def totals(scores: Mapping[str, Any]) -> dict[str, Any]:
    """Scores without those by genre, and without the notes on the response."""
    return {name: value for name, value in scores.items() if name not in ("genres", "problems")}


def _training_data(resolver: NamedResolver, corpus: Corpus) -> Corpus:
    """Another system is taken to have learnt from the training split of what it is tested on."""
    if resolver.run:
        return training_corpus(resolver.run, resolver.corpus, flag="--train-data")
    if not corpus.has_training_split:
        raise AdvcorefError(f"New names must be ones that {resolver.name} never saw. Give --train-data.")
    return corpus


def _calibration(resolver: NamedResolver, corpus: Corpus, split: str, threshold: float | None) -> Evaluation:
    from ..model.calibrating import link_split  # other resolvers need no torch
    from ..prediction.confidence import read_calibration
    from ..prediction.reliability import measure_reliability
    from ..reports.reliability import reliability_blocks

    assert resolver.model
    config, usual = resolver.model.config, resolver.model.config.link_threshold
    try:
        config.link_threshold = usual if threshold is None else threshold
        linked = link_split(resolver.model, corpus, split)
    finally:
        config.link_threshold = usual  # the model may be the caller's
    reliability = measure_reliability(linked, read_calibration(config.calibration))
    scores = {"corpus": corpus.name, "split": corpus.split_name(split), **reliability.to_json()}
    blocks = reliability_blocks(reliability, f"{corpus.name} {corpus.split_name(split)}")
    return Evaluation(resolver.name, scores, list(blocks))
