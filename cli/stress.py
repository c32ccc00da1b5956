import logging
import math
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, NoReturn

from typer import Argument, Context, Exit, Option

from advcoref.core.errors import AdvcorefError

from .checks import read_numbers, refuse
from .dry_run import show_cost
from .model_options import RESOLVERS, Device, Int8, Timeout
from .output import JsonFlag, Overwrite, console, print_json, progress, say, show
from .scoring_options import DataLanguage, Match, Singletons

if TYPE_CHECKING:
    from advcoref.data.destination import Output
    from advcoref.resolvers import NamedResolver
    from advcoref.resolvers.exchange import Format
    from advcoref.robustness.battery import Battery
    from advcoref.robustness.results import Scorecard
    from advcoref.robustness.worst_case import SearchSettings

log = logging.getLogger("advcoref")


def command(
    context: Context,
    resolvers: Annotated[list[str] | None, Argument(metavar="RESOLVER...", help=RESOLVERS)] = None,
    data: Annotated[
        str | None,
        Option(metavar="D", help="A corpus's name or a path.  [default: the model's own, or ontogum]"),
    ] = None,
    language: DataLanguage = None,
    split: Annotated[str, Option(metavar="S", help="A single file is used whole.")] = "test",
    perturbation: Annotated[
        list[str] | None, Option(metavar="P", help="As in typos:rate=0.2. May be repeated.  [default: all]")
    ] = None,
    rate: Annotated[
        list[str] | None, Option(metavar="X,Y,...", help="Test each perturbation that has a rate at these.")
    ] = None,
    challenge: Annotated[
        list[str] | None, Option(metavar="C", help="A challenge set. May be repeated.  [default: all]")
    ] = None,
    no_perturbations: Annotated[bool, Option("--no-perturbations", help="Leave those out.")] = False,
    no_challenges: Annotated[bool, Option("--no-challenges", help="Leave those out.")] = False,
    quick: Annotated[bool, Option("--quick", help="A first card in minutes, from samples.")] = False,
    search: Annotated[bool, Option("--search", help="Look for the edits that hurt most.")] = False,
    budget: Annotated[
        int, Option(metavar="N", help="How many documents the search may have resolved.")
    ] = 400,
    edit_share: Annotated[float, Option(metavar="X", help="The share of words that it may change.")] = 0.02,
    seed: Annotated[int, Option(min=0, help="The same seed gives the same texts.")] = 0,
    seeds: Annotated[
        int, Option(min=1, max=100, metavar="N", help="Average each random perturbation over N seeds.")
    ] = 1,
    singletons: Singletons = True,
    match: Match = None,
    max_drop: Annotated[
        float | None,
        Option(
            metavar="X", help="Exit with status 1 if a perturbation costs more, or a loss could not show."
        ),
    ] = None,
    timeout: Timeout = None,
    int8: Int8 = False,
    device: Device = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="For the page, tables and answers.")] = None,
    overwrite: Overwrite = False,
    resume: Annotated[
        bool, Option("--resume", help="Use an earlier call's answers: the resolver has not changed since.")
    ] = False,
    fresh: Annotated[bool, Option("--fresh", help="Ask even an unchanged advcoref model anew.")] = False,
    export: Annotated[
        Path | None, Option(metavar="DIR", help="Only write each test's input, for a system elsewhere.")
    ] = None,
    export_format: Annotated[Literal["jsonl", "conllu"], Option(help="What --export writes.")] = "jsonl",
    dry_run: Annotated[
        bool, Option("--dry-run", help="Only count the requests and tokens that llm: resolvers would send.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Find where any resolver breaks, and which of several is more robust.

    The tests are changed text, challenge sets and a search. With --resume, a stopped call goes on. The exit
    status is 2 if a resolver failed on a test or a document.

    \b
    Examples:
      advcoref stress en-base --out card/
      advcoref stress mine=my.py:resolve en-base --data mine.conllu --seeds 3 --no-challenges
      advcoref stress runs/narc --data narc --match head --no-singletons
    """
    from advcoref.perturbations.sets import parse_perturbation
    from advcoref.resolvers.data_choice import choose_data, refuse_gold_mentions
    from advcoref.robustness.battery import at_rates, prepare_battery
    from advcoref.robustness.worst_case import SearchSettings

    names = list(dict.fromkeys(resolvers or ()))
    _check_options(context, names)
    settings = SearchSettings(budget, edit_share) if search else None
    rates = read_numbers(rate or [], "--rate")
    for spec in perturbation or ():  # a mistake is refused before any model loads
        parse_perturbation(spec)
        if rates and not at_rates(spec, rates) and len(perturbation or ()) == 1:
            raise AdvcorefError(f"{spec} has no rate to vary. Leave out --rate.")
    output = _reserve(out, overwrite, data) if out and not dry_run else None
    opened = _open(context, names)
    if not any(resolver.run for resolver in opened):
        refuse(context, ("int8", "device"), "is for advcoref's own models")
    if search and any(resolver.identity is None for resolver in opened):
        raise AdvcorefError(
            "A search asks about new texts as it goes, so stored predictions cannot serve it."
        )
    if not no_challenges:
        refuse_gold_mentions(opened, "Give --no-challenges")
    with console(stderr=True).status("Preparing the tests"):
        battery = prepare_battery(
            choose_data(data, split, opened, language),
            split,
            perturbations=[] if no_perturbations else perturbation or None,
            challenges=[] if no_challenges else challenge or None,
            rates=rates,
            seed=seed,
            seeds=seeds,
            singletons=singletons,
            match=match,
            quick=quick,
        )
    if export:
        _export(battery, export, export_format, as_json)
        return
    if dry_run:
        show_cost(opened, [text for _, texts in battery.inputs() for text in texts], as_json)
        return
    reused = [] if fresh else [found.name for found in opened if resume or found.is_fully_identified]
    scorecard = _test(battery, opened, settings, out, reused, int8)
    if out and output:
        from advcoref.reports.scorecard_page import write_scorecard

        with output.writing():
            write_scorecard(scorecard, out)
    _show(scorecard, output, as_json)
    _judge(scorecard, opened, max_drop, list(battery.perturbed) if perturbation else [])


def _check_options(context: Context, names: list[str]) -> None:
    given = context.params
    for kind in ("perturbation", "challenge"):
        if given[f"no_{kind}s"]:
            refuse(context, [kind], f"contradicts --no-{kind}s")
    if given["no_perturbations"]:
        refuse(context, ("max_drop", "search", "rate", "seeds"), "needs perturbations")
    if not given["search"]:
        refuse(context, ("budget", "edit_share"), "needs --search")
    if given["dry_run"]:
        refuse(context, ("search", "export", "max_drop"), "does not go with --dry-run")
    if given["fresh"]:
        refuse(context, ["resume"], "contradicts --fresh")
    if not given["export"]:
        refuse(context, ["export_format"], "needs --export")
    if not given["out"]:
        refuse(context, ["overwrite"], "needs --out")
    if given["export"]:
        refuse(
            context, ("search", "max_drop", "timeout", "out", "resume", "fresh"), "does not go with --export"
        )
    elif not names:
        raise AdvcorefError("Name a resolver, as in `advcoref stress en-base`, or give --export.")
    if given["max_drop"] is not None and not math.isfinite(given["max_drop"]):
        raise AdvcorefError(f"--max-drop must be a finite number, not {given['max_drop']}.")
    for folder in (Path(given[name]) for name in ("out", "export") if given[name]):
        if folder.exists() and not folder.is_dir():
            raise AdvcorefError(f"{folder} is a file. Give a folder.")


def _open(context: Context, specs: list[str]) -> "list[NamedResolver]":
    """Load the resolvers. One that cannot be loaded fails its first test, unless none can."""
    from advcoref.resolvers import NamedResolver, open_resolver
    from advcoref.resolvers.isolation import Unusable
    from advcoref.resolvers.naming import installed_plugin, split_label

    def fail(error: AdvcorefError, _: object) -> NoReturn:
        raise Unusable(str(error))

    for spec in specs:  # a wrong setting is refused before any loads. It may be a key, which no card may show
        installed_plugin(split_label(spec)[1])
    options = {name: context.params[name] for name in ("timeout", "int8", "device")}
    opened, errors = list[NamedResolver](), list[AdvcorefError]()
    for spec in specs:
        try:
            resolver = context.with_resource(open_resolver(spec, **options))
        except AdvcorefError as error:
            errors.append(error)
            if len(errors) == len(specs):
                raise errors[0] from None
            log.warning("%s cannot be loaded. %s", spec, error)
            resolver = NamedResolver(split_label(spec)[0], partial(fail, error), "unloaded")
        if any(other.name == resolver.name for other in opened):
            raise AdvcorefError(
                f"Two resolvers are both called {resolver.name}. Give each a name of its own."
            )
        opened.append(resolver)
    return opened


def _reserve(folder: Path, overwrite: bool, data: str | None) -> "Output":
    from advcoref.data.destination import reserve
    from advcoref.reports.scorecard_page import FILES

    inputs = [Path(data)] if data else []
    return reserve("stress", [folder / name for name in FILES], overwrite=overwrite, inputs=inputs)


def _export(battery: "Battery", folder: Path, format_name: "Format", as_json: bool) -> None:
    from advcoref.resolvers.exchange import export_test

    files = {name: str(export_test(folder, name, texts, format_name)) for name, texts in battery.inputs()}
    if as_json:
        print_json({"files": files})
    else:
        count = len(set(files.values()))  # tests of the same text share one
        answers = "`Entity=` to MISC" if format_name == "conllu" else "`clusters` to each record"
        say(f"Wrote {count} file(s) to {folder}. Add {answers}, and keep the names.")
        say("Then give this command again, with predictions:DIR in place of --export.")


def _test(
    battery: "Battery",
    opened: "list[NamedResolver]",
    search: "SearchSettings | None",
    out: Path | None,
    reused: list[str],
    int8: bool,
) -> "Scorecard":
    """`reused` names the resolvers whose earlier answers are used."""
    from advcoref.core.files import cache_dir
    from advcoref.evaluation.store import store_result
    from advcoref.resolvers.memory import RememberingResolver
    from advcoref.robustness.for_run import store_scorecard
    from advcoref.robustness.scorecard import make_scorecard

    folder = out / "answers" if out else cache_dir("answers")
    resolvers = {
        found.name: RememberingResolver(found, folder, fresh=found.name not in reused) for found in opened
    }
    for found in opened:
        if resolvers[found.name].unused and not found.is_fully_identified:
            log.info("%s is asked anew, since it may have changed. --resume uses its answers.", found.name)
    runs = {resolver.name: resolver.run for resolver in opened if resolver.run and not int8}
    with progress("Testing") as advance:
        scorecard = make_scorecard(
            battery,
            resolvers,
            search=search,
            on_result=lambda name, result: name in runs and store_result(runs[name], result),
            on_progress=advance,
        )
    for name, run in runs.items():
        store_scorecard(run, scorecard, name, battery)
    # In the cache, answers serve only to finish an incomplete card.
    if not out and not any(card.failures or card.failed_documents for card in scorecard.resolvers.values()):
        for resolver in resolvers.values():
            resolver.forget()
    return scorecard


def _show(scorecard: "Scorecard", output: "Output | None", as_json: bool) -> None:
    from advcoref.reports.scorecard import scorecard_blocks

    if as_json:
        print_json(scorecard.to_json())
        return
    show(scorecard_blocks(scorecard))
    if output:
        say(f"Saved in {output.paths[0].parent}: {', '.join(path.name for path in output.paths)}.")


def _judge(
    scorecard: "Scorecard", opened: "list[NamedResolver]", max_drop: float | None, perturbations: list[str]
) -> None:
    """Sets the exit status."""
    from advcoref.robustness.gate import objections

    reasons = [] if max_drop is None else list(objections(scorecard, max_drop, perturbations))
    for reason in reasons:
        console(stderr=True).print(reason, soft_wrap=True)
    for name, card in scorecard.resolvers.items():
        for test in card.failures:
            raise AdvcorefError(
                f"{name} failed the test {test}, for the reason above. "
                "If you mend that without changing its other answers, --resume goes on from them."
            )
    for resolver in opened:
        resolver.raise_failures()
    if reasons:
        raise Exit(1)
