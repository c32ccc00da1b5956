"""`advcoref.stress`: where resolvers break, and which of several is more robust."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Literal, NoReturn, TypeAlias, overload

from ..core.errors import AdvcorefError
from ..core.files import cache_dir
from ..data.destination import reserve
from ..data.in_memory import Data
from ..evaluation.store import store_result
from ..perturbations.contract import Perturbation
from ..perturbations.sets import parse_perturbation
from ..reports.scorecard_page import FILES, write_scorecard
from ..resolvers import AnyResolver, NamedResolver, open_resolver
from ..resolvers.data_choice import choose_data, refuse_gold_mentions, refuse_seen_by
from ..resolvers.exchange import Format, export_test
from ..resolvers.isolation import Unusable
from ..resolvers.llm.prompted import Prompted
from ..resolvers.memory import RememberingResolver
from ..resolvers.naming import installed_plugin, split_label
from ..robustness.battery import Battery, at_rates, prepare_battery
from ..robustness.for_run import store_scorecard
from ..robustness.gate import objections
from ..robustness.results import Scorecard
from ..robustness.scorecard import make_scorecard
from ..robustness.worst_case import SearchSettings
from ..scoring.corefud import Match
from .arguments import AnyPath, Arguments, as_path
from .stress_results import ExportedTests, RequestCosts, StressResult

log = logging.getLogger(__name__)

Resolvers: TypeAlias = "AnyResolver | Iterable[AnyResolver] | Mapping[str, AnyResolver]"


@overload
def stress(resolvers: Resolvers = (), *, export: AnyPath, **options: Any) -> ExportedTests: ...
@overload
def stress(resolvers: Resolvers, *, dry_run: Literal[True], **options: Any) -> RequestCosts: ...
@overload
def stress(resolvers: Resolvers, **options: Any) -> StressResult: ...
def stress(  # type: ignore[misc]  # it spells out the options
    resolvers: Resolvers = (),
    *,
    data: Data | None = None,
    language: str | None = None,
    split: str = "test",
    perturbations: str | Perturbation | Iterable[str | Perturbation] | None = None,
    rates: Iterable[float] = (),
    challenges: str | Iterable[str] | None = None,
    quick: bool = False,
    search: bool = False,
    budget: int = SearchSettings.budget,
    edit_share: float = SearchSettings.share,
    seed: int = 0,
    seeds: int = 1,
    singletons: bool = True,
    match: Match | None = None,
    max_drop: float | None = None,
    timeout: float | None = None,
    int8: bool = False,
    device: str | None = None,
    out: AnyPath | None = None,
    overwrite: bool = False,
    resume: bool = False,
    fresh: bool = False,
    export: AnyPath | None = None,
    export_format: Format = "jsonl",
    dry_run: bool = False,
    on_progress: Callable[[int, int], None] | None = None,
) -> StressResult | ExportedTests | RequestCosts:
    """Score resolvers on clean text, on perturbed text and on challenge sets, and compare each pair.

    A resolver that fails raises no error, so that the others go on: see the result's `failures`.

    Args:
        resolvers: one, a list, or a dict by name. Each is a `CorefModel`, a function from documents to their
            clusters, an instance of a `ResolverPlugin`, or a spec such as `"en-base"`.
        data: a corpus's name, a path, or documents. The default is the first model's corpus, or `ontogum`.
        language: the code of the language of your own data.
        split: the part of the data to test on. Unsplit data is used whole.
        perturbations: specs such as `"typos:rate=0.2"`, or `Perturbation` objects. None is all that suit the
            language, and `[]` is none.
        rates: test each perturbation that has a rate at each of these.
        challenges: names of challenge sets. None is all of them, for English, and `[]` is none.
        quick: test on samples of about 7,000 words.
        search: also look for the edits that hurt most.
        budget, edit_share: how many documents the search may have resolved, and the share of words it edits.
        seed, seeds: the first seed of the random perturbations, and how many seeds to average over.
        singletons: False drops clusters of one mention from both sides.
        match: `exact` or `head` pairs mentions as the CorefUD scorer does.
        max_drop: the most points that a perturbation may cost. It sets the result's `passed`.
        timeout: the seconds that one call of a resolver may take.
        int8, device: for advcoref's models that are given by name.
        out: a folder for the scorecard's files and the resolvers' answers.
        overwrite: replace files there that this function did not write, or that were edited.
        resume: use the answers of earlier calls, since the resolvers have not changed.
        fresh: ask anew even an unchanged advcoref model, and a language model whose replies are stored.
        export, export_format: only write each test's input to this folder, as `jsonl` or `conllu`.
        dry_run: only count what `llm:` resolvers would be sent.
        on_progress: is called with the words done, and the words in all.

    Returns:
        A `StressResult`. With `export` it is an `ExportedTests`, and with `dry_run` a `RequestCosts`.
    """
    named = _by_name(resolvers)
    perturbations, challenges, rates = _as_list(perturbations), _as_list(challenges), list(rates)
    out, export = as_path(out), as_path(export)
    _check_options(Arguments(stress, locals()))
    search_settings = SearchSettings(budget, edit_share) if search else None
    output = None
    if out and not dry_run:
        inputs = [[resolver for _, resolver in named], data, perturbations]
        output = reserve("stress", [out / name for name in FILES], overwrite=overwrite, inputs=inputs)

    with ExitStack() as stack:
        opened = _open(named, stack, timeout=timeout, int8=int8, device=device)
        if (int8 or device) and not any(resolver.model for resolver in opened):
            raise AdvcorefError(f"{'--int8' if int8 else '--device'} is for advcoref's own models.")
        if search and any(resolver.identity is None for resolver in opened):
            raise AdvcorefError(
                "A search asks about new texts as it goes, so stored predictions cannot serve it."
            )
        if challenges != []:
            refuse_gold_mentions(opened, "Give --no-challenges")
        battery = prepare_battery(
            choose_data(data, split, opened, language),
            split,
            perturbations=perturbations,
            challenges=challenges,
            rates=rates,
            seed=seed,
            seeds=seeds,
            singletons=singletons,
            match=match,
            quick=quick,
            check_challenge=lambda corpus: refuse_seen_by(opened, corpus, "test"),
        )
        if export:
            return ExportedTests(
                {test: export_test(export, test, texts, export_format) for test, texts in battery.inputs()}
            )
        prompted = {r.name: r.function for r in opened if isinstance(r.function, Prompted)}
        # A model may change behind its name, so no gate rests on the replies of an earlier call.
        language_models = {
            name: stack.enter_context(model.one_call(fresh=fresh or max_drop is not None))
            for name, model in prompted.items()
        }
        if dry_run:
            return _count_requests(battery, opened, language_models)
        remembering = {resolver.name: _remembering(resolver, out, resume, fresh) for resolver in opened}
        runs = {r.name: r.run for r in opened if r.run and r.is_fully_identified and not int8}
        scorecard = make_scorecard(
            battery,
            remembering,
            search=search_settings,
            on_result=lambda name, result: name in runs and store_result(runs[name], result),
            on_progress=on_progress,
        )
        for name, model in language_models.items():
            if reuse := model.replies.reuse():
                scorecard.resolvers[name].replies = reuse

    for name, run in runs.items():
        store_scorecard(run, scorecard, name, battery)
    if out and output:
        with output.writing():
            write_scorecard(scorecard, out)
    failures = list(_failures(scorecard, opened))
    if not out and not failures:  # in the cache, answers serve only to finish an incomplete scorecard
        for resolver in remembering.values():
            resolver.forget()
    named_tests = list(battery.perturbed) if perturbations else []
    reasons = [] if max_drop is None else list(objections(scorecard, max_drop, named_tests))
    files = list(filter(Path.exists, output.paths)) if output else []
    return StressResult(scorecard, files, reasons, failures)


def _by_name(resolvers: Any) -> list[tuple[str | None, AnyResolver]]:
    if isinstance(resolvers, Mapping):
        return [(str(name), resolver) for name, resolver in resolvers.items()]
    specs = _as_list(resolvers) or []
    return [(None, spec) for n, spec in enumerate(specs) if not (isinstance(spec, str) and spec in specs[:n])]


def _as_list(items: Any) -> list[Any] | None:
    """One item may stand for a list of it."""
    if items is None:
        return None
    return list(items) if isinstance(items, Iterable) and not isinstance(items, str) else [items]


def _check_options(options: Arguments) -> None:
    """Refuse a mistake before any model loads."""
    refuse = options.refuse
    if options["perturbations"] == []:
        refuse("max_drop search rates seeds", "needs perturbations")
    if not options["search"]:
        refuse("budget edit_share", "needs --search")
    if options["dry_run"]:
        refuse("search export max_drop", "does not go with --dry-run")
    if options["fresh"]:
        refuse("resume", "contradicts --fresh")
    if not options["out"]:
        refuse("overwrite", "needs --out")
    if options["export"]:
        refuse("search max_drop timeout out resume fresh", "does not go with --export")
    else:
        refuse("export_format", "needs --export")
        if not options["named"]:
            raise AdvcorefError("Name a resolver, as in `advcoref stress en-base`, or give --export.")
    for folder in filter(None, (options["out"], options["export"])):
        if folder.exists() and not folder.is_dir():
            raise AdvcorefError(f"{folder} is a file. Give a folder.")
    perturbations, rates = options["perturbations"] or [], options["rates"]
    names = [parse_perturbation(perturbation).name for perturbation in perturbations]
    if rates and len(names) == 1 and not at_rates(perturbations[0], rates):
        raise AdvcorefError(f"{names[0]} has no rate to vary. Leave out --rate.")


def _open(
    named: Sequence[tuple[str | None, AnyResolver]], stack: ExitStack, **options: Any
) -> list[NamedResolver]:
    """Load the resolvers. One that cannot be loaded fails its first test, unless none can."""

    def fail(error: AdvcorefError, _: object) -> NoReturn:
        raise Unusable(str(error))

    for _, spec in named:  # a wrong setting is refused first. It may be a key, which no scorecard may show
        if isinstance(spec, str):
            installed_plugin(split_label(spec)[1])
    opened, errors = dict[str, NamedResolver](), list[AdvcorefError]()
    for name, spec in named:
        try:
            resolver = stack.enter_context(open_resolver(spec, name=name, **options))
        except AdvcorefError as error:
            if not isinstance(spec, str | PathLike):
                raise
            errors.append(error)
            if len(errors) == len(named):
                raise errors[0] from None
            log.warning("%s cannot be loaded. %s", spec, error)
            resolver = NamedResolver(name or split_label(str(spec))[0], partial(fail, error), "unloaded")
        if opened.setdefault(resolver.name, resolver) is not resolver:
            raise AdvcorefError(
                f"Two resolvers are both called {resolver.name}. Give each a name of its own."
            )
    return list(opened.values())


def _count_requests(
    battery: Battery, opened: Sequence[NamedResolver], models: Mapping[str, Prompted]
) -> RequestCosts:
    if not models:
        raise AdvcorefError("--dry-run counts the requests of llm: resolvers, and there is none.")
    texts = [text for _, texts in battery.inputs() for text in texts]
    views = {resolver.name: resolver.view for resolver in opened}
    return RequestCosts(
        {name: model.cost(list(dict.fromkeys(map(views[name], texts)))) for name, model in models.items()}
    )


def _remembering(resolver: NamedResolver, out: Path | None, resume: bool, fresh: bool) -> RememberingResolver:
    if isinstance(resolver.function, Prompted):  # its replies are stored, with their age
        return RememberingResolver(resolver)
    folder = out / "answers" if out else cache_dir("answers")
    return RememberingResolver(resolver, folder, fresh=fresh or not (resume or resolver.is_fully_identified))


def _failures(scorecard: Scorecard, opened: Sequence[NamedResolver]) -> Iterator[str]:
    for resolver in opened:
        if tests := ", ".join(scorecard.resolvers[resolver.name].failures):
            yield (
                f"{resolver.name} has no result for {tests}, and the scorecard says why. "
                "If you mend that without changing its other answers, --resume goes on from them."
            )
        elif resolver.failures:
            yield resolver.failure_summary
