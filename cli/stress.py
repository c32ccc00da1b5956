import logging
import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Exit, Option

from advcoref.core.errors import AdvcorefError

from .checks import refuse
from .model_options import RESOLVERS, Device, Int8, Timeout
from .output import JsonFlag, Overwrite, console, print_json, progress, say, show
from .scoring_options import Singletons

if TYPE_CHECKING:
    from advcoref.data.destination import Output
    from advcoref.resolvers import NamedResolver
    from advcoref.stress.battery import Battery
    from advcoref.stress.scorecard import Scorecard
    from advcoref.stress.worst_case import SearchSettings

log = logging.getLogger("advcoref")


def command(
    context: Context,
    resolvers: Annotated[list[str] | None, Argument(metavar="RESOLVER...", help=RESOLVERS)] = None,
    data: Annotated[
        str | None,
        Option(metavar="D", help="A corpus's name or a path.  [default: the model's own, or ontogum]"),
    ] = None,
    split: Annotated[str, Option(metavar="S", help="A single file is used whole.")] = "test",
    perturbation: Annotated[
        list[str] | None, Option(metavar="P", help="As in typos:rate=0.2. May be repeated.  [default: all]")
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
    singletons: Singletons = True,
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
    as_json: JsonFlag = False,
) -> None:
    """Find where any resolver breaks: on changed text, on challenge sets, and by search.

    With --resume, a stopped test goes on. The exit status is 2 if a resolver failed a test.

    \b
    Examples:
      advcoref stress en-base --out card/
      advcoref stress my.py:resolve en-base --data mine.conllu --perturbation typos:rate=0.2 --no-challenges
    """
    from advcoref.perturbations.sets import parse_perturbation
    from advcoref.resolvers import open_resolver
    from advcoref.resolvers.own_data import choose_data
    from advcoref.stress.battery import prepare_battery
    from advcoref.stress.worst_case import SearchSettings

    names = list(dict.fromkeys(resolvers or ()))
    _check_options(context, names)
    settings = SearchSettings(budget, edit_share) if search else None
    for spec in perturbation or ():
        parse_perturbation(spec)  # a mistyped one is refused before any model loads
    output = _reserve(out, overwrite, data) if out else None
    opened = [open_resolver(name, timeout=timeout, int8=int8, device=device) for name in names]
    if not any(own.run for own in opened):
        refuse(context, ("int8", "device"), "is for advcoref's own models")
    if search and any(own.identity is None for own in opened):
        raise AdvcorefError(
            "A search asks about new texts as it goes, so stored predictions cannot serve it."
        )
    with console(stderr=True).status("Preparing the tests"):
        battery = prepare_battery(
            choose_data(data, opened),
            split,
            perturbations=[] if no_perturbations else perturbation or None,
            challenges=[] if no_challenges else challenge or None,
            seed=seed,
            singletons=singletons,
            quick=quick,
        )
    if export:
        _export(battery, export, as_json)
        return
    reused = [] if fresh else [found.name for found in opened if resume or found.is_fully_identified]
    scorecard = _test(battery, opened, settings, out, reused, int8)
    if out and output:
        from advcoref.reports.scorecard_page import write_scorecard

        with output.writing():
            write_scorecard(scorecard, out)
    _show(scorecard, output, as_json)
    for resolver in opened:
        resolver.raise_failures()
    _judge(scorecard, max_drop, perturbation or [])


def _check_options(context: Context, names: list[str]) -> None:
    given = context.params
    for own in (own for own in ("perturbation", "challenge") if given[f"no_{own}s"]):
        refuse(context, [own], f"contradicts --no-{own}s")
    if given["no_perturbations"]:
        refuse(context, ("max_drop", "search"), "needs perturbations")
    if not given["search"]:
        refuse(context, ("budget", "edit_share"), "needs --search")
    if given["fresh"]:
        refuse(context, ["resume"], "contradicts --fresh")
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


def _reserve(folder: Path, overwrite: bool, data: str | None) -> "Output":
    from advcoref.data.destination import reserve
    from advcoref.reports.scorecard_page import FILES

    inputs = [Path(data)] if data else []
    return reserve("stress", [folder / name for name in FILES], overwrite=overwrite, inputs=inputs)


def _export(battery: "Battery", folder: Path, as_json: bool) -> None:
    from advcoref.resolvers.exchange import export_test

    files = {name: str(export_test(folder, name, texts)) for name, texts in battery.inputs()}
    if as_json:
        print_json({"files": files})
    else:
        count = len(set(files.values()))  # tests of the same text share one
        say(f"Wrote {count} file(s) to {folder}. Add `clusters` to each record, and keep the names.")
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
    from advcoref.stress.scorecard import make_scorecard
    from advcoref.stress.store import store_scorecard

    folder = out / "answers" if out else cache_dir("answers")
    resolvers = {
        found.name: RememberingResolver(found, folder, fresh=found.name not in reused) for found in opened
    }
    for found in opened:
        if resolvers[found.name].unused and not found.is_fully_identified:
            log.info("%s is asked anew, since it may have changed. --resume uses its answers.", found.name)
    runs = {own.name: own.run for own in opened if own.run and not int8}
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
    if not out and not any(card["failures"] for card in scorecard["resolvers"].values()):
        for resolver in resolvers.values():
            resolver.forget()
    return scorecard


def _show(scorecard: "Scorecard", output: "Output | None", as_json: bool) -> None:
    from advcoref.reports.scorecard import scorecard_blocks

    if as_json:
        print_json(scorecard)
        return
    show(scorecard_blocks(scorecard))
    if output:
        say(f"Saved in {output.paths[0].parent}: {', '.join(path.name for path in output.paths)}.")


def _judge(scorecard: "Scorecard", max_drop: float | None, perturbations: list[str]) -> None:
    from advcoref.stress.gate import objections

    reasons = [] if max_drop is None else list(objections(scorecard, max_drop, perturbations))
    for reason in reasons:
        console(stderr=True).print(reason, soft_wrap=True)
    for name, card in scorecard["resolvers"].items():
        for test, why in card["failures"].items():
            raise AdvcorefError(
                f"{name} failed the test {test}. {why}\n"
                "If you mend that without changing its other answers, --resume goes on from them."
            )
    if reasons:
        raise Exit(1)
