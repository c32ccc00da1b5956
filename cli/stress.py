import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Exit, Option

from advcoref.errors import AdvcorefError

from .checks import refuse
from .model_options import RESOLVERS, Device, Int8, Timeout
from .output import JsonFlag, console, print_json, progress, say, show
from .scoring_options import Singletons

if TYPE_CHECKING:
    from advcoref.resolvers import NamedResolver
    from advcoref.stress.battery import Battery
    from advcoref.stress.scorecard import Scorecard
    from advcoref.stress.worst_case import SearchSettings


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
        float | None, Option(metavar="X", help="Exit with status 1 if a perturbation costs more points.")
    ] = None,
    timeout: Timeout = None,
    int8: Int8 = False,
    device: Device = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="For the page, tables and answers.")] = None,
    fresh: Annotated[bool, Option("--fresh", help="Forget the answers of an earlier call.")] = False,
    export: Annotated[
        Path | None, Option(metavar="DIR", help="Only write each test's input, for a system elsewhere.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Find where any resolver breaks: on changed text, on challenge sets, and by search.

    The same command again goes on where it stopped. The exit status is 2 if a resolver failed a test.

    \b
    Examples:
      advcoref stress en-base --out card/
      advcoref stress my.py:resolve en-base --data mine.conllu --perturbation typos:rate=0.2 --no-challenges
    """
    from advcoref.perturbed import parse_perturbation
    from advcoref.resolvers import open_resolver
    from advcoref.resolvers.own_data import choose_data
    from advcoref.stress.battery import prepare_battery
    from advcoref.stress.worst_case import SearchSettings

    names = list(dict.fromkeys(resolvers or ()))
    _check_options(context, names)
    settings = SearchSettings(budget, edit_share) if search else None
    for spec in perturbation or ():
        parse_perturbation(spec)  # a mistyped one is refused before any model loads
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
    scorecard = _test(battery, opened, settings, out, fresh, int8)
    _show(scorecard, out, as_json)
    _judge(scorecard, max_drop)


def _check_options(context: Context, names: list[str]) -> None:
    given = context.params
    for own in (own for own in ("perturbation", "challenge") if given[f"no_{own}s"]):
        refuse(context, [own], f"contradicts --no-{own}s")
    if given["no_perturbations"]:
        refuse(context, ("max_drop", "search"), "needs perturbations")
    if not given["search"]:
        refuse(context, ("budget", "edit_share"), "needs --search")
    if given["export"]:
        refuse(context, ("search", "max_drop", "timeout", "out", "fresh"), "does not go with --export")
    elif not names:
        raise AdvcorefError("Name a resolver, as in `advcoref stress en-base`, or give --export.")
    if given["max_drop"] is not None and not math.isfinite(given["max_drop"]):
        raise AdvcorefError(f"--max-drop must be a finite number, not {given['max_drop']}.")
    for folder in (Path(given[name]) for name in ("out", "export") if given[name]):
        if folder.exists() and not folder.is_dir():
            raise AdvcorefError(f"{folder} is a file. Give a folder.")


def _export(battery: "Battery", folder: Path, as_json: bool) -> None:
    from advcoref.resolvers.exchange import export_test

    files = {name: str(export_test(folder, name, texts)) for name, texts in battery.inputs()}
    if as_json:
        print_json({"files": files})
    else:
        say(f"Wrote {len(files)} file(s) to {folder}. Add `clusters` to each record, and keep the names.")
        say("Then give this command again, with predictions:DIR in place of --export.")


def _test(
    battery: "Battery",
    opened: "list[NamedResolver]",
    search: "SearchSettings | None",
    out: Path | None,
    fresh: bool,
    int8: bool,
) -> "Scorecard":
    from advcoref.evaluation.store import store_result
    from advcoref.files import cache_dir
    from advcoref.resolvers.memory import RememberingResolver
    from advcoref.stress.scorecard import make_scorecard
    from advcoref.stress.store import store_scorecard

    folder = out / "answers" if out else cache_dir("answers")
    resolvers = {own.name: RememberingResolver(own, folder, fresh=fresh) for own in opened}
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
    # Nobody asked for these answers to be kept, and a resolver can change in ways that cannot be seen.
    if not out and not any(card["failures"] for card in scorecard["resolvers"].values()):
        for resolver in resolvers.values():
            resolver.forget()
    return scorecard


def _show(scorecard: "Scorecard", out: Path | None, as_json: bool) -> None:
    from advcoref.reports.scorecard import scorecard_blocks

    if out:
        from advcoref.reports.scorecard_page import FILES, write_scorecard

        write_scorecard(scorecard, out)
    if as_json:
        print_json(scorecard)
        return
    show(scorecard_blocks(scorecard))
    if out:
        say(f"Saved in {out}: {', '.join(FILES)}.")


def _judge(scorecard: "Scorecard", max_drop: float | None) -> None:
    from advcoref.stress.scorecard import drops

    too_large = [] if max_drop is None else drops(scorecard, max_drop)
    for name, spec, loss in too_large:
        console(stderr=True).print(
            f"{name} loses {loss:.2f} under {spec}, more than --max-drop {max_drop:g}.", soft_wrap=True
        )
    for name, card in scorecard["resolvers"].items():
        for test, why in card["failures"].items():
            raise AdvcorefError(
                f"{name} failed the test {test}. {why}\nFinished tests are kept: the same command goes on."
            )
    if too_large:
        raise Exit(1)
