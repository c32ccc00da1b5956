from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Context, Exit, Option

from advcoref.core.errors import AdvcorefError

from .checks import keywords, read_numbers, refuse
from .model_options import RESOLVERS, Device, Int8, Timeout
from .options import DataLanguage, Match, Repeated, Singletons, Split, TestData
from .output import JsonFlag, Overwrite, print_json, progress, say, show


def command(
    context: Context,
    resolvers: Annotated[Repeated, Argument(metavar="RESOLVER...", help=RESOLVERS)] = None,
    data: TestData = None,
    language: DataLanguage = None,
    split: Split = "test",
    perturbation: Annotated[
        Repeated, Option(metavar="P", help="As in typos:rate=0.2. May be repeated.  [default: all]")
    ] = None,
    rate: Annotated[
        Repeated, Option(metavar="X,Y,...", help="Test each perturbation that has a rate at these.")
    ] = None,
    challenge: Annotated[
        Repeated, Option(metavar="C", help="A challenge set. May be repeated.  [default: all]")
    ] = None,
    no_perturbations: Annotated[bool, Option("--no-perturbations", help="Leave those out.")] = False,
    no_challenges: Annotated[bool, Option("--no-challenges", help="Leave those out.")] = False,
    quick: Annotated[bool, Option("--quick", help="A first scorecard in minutes, from samples.")] = False,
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
        Option(metavar="X", help="Exit with status 1 if a perturbation costs more, or cannot be measured."),
    ] = None,
    timeout: Timeout = None,
    int8: Int8 = False,
    device: Device = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="For the page, tables and answers.")] = None,
    overwrite: Overwrite = False,
    resume: Annotated[
        bool, Option("--resume", help="Use earlier calls' answers: the resolver has not changed since.")
    ] = False,
    fresh: Annotated[bool, Option("--fresh", help="Use no stored answer or reply.")] = False,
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
    from advcoref.api.stress_results import StressResult
    from advcoref.api.stress_test import stress

    for kind in ("perturbation", "challenge"):
        if context.params[f"no_{kind}s"]:
            refuse(context, [kind], f"contradicts --no-{kind}s")
    parsed_here = "resolvers", "perturbation", "no_perturbations", "challenge", "no_challenges", "rate"
    with progress("Testing") as advance:
        outcome = stress(
            resolvers or (),
            perturbations=[] if no_perturbations else perturbation or None,
            challenges=[] if no_challenges else challenge or None,
            rates=read_numbers(rate, "--rate"),
            on_progress=advance,
            **keywords(context, *parsed_here),
        )
    print_json(outcome.to_json()) if as_json else show(outcome.blocks())
    if not isinstance(outcome, StressResult):
        return
    if outcome.files and not as_json:
        say(f"Saved in {out}: {', '.join(path.name for path in outcome.files)}.")
    show(outcome.objections, stderr=True)
    if outcome.failures:
        raise AdvcorefError(" ".join(outcome.failures))
    if outcome.objections:
        raise Exit(1)
