from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from advcoref.core.errors import AdvcorefError

from .output import JsonFlag, print_json, say, show
from .scoring_options import KeySplit, ResponseFields, Singletons


def command(
    paths: Annotated[list[str], Argument(metavar="KEY RESPONSE_A RESPONSE_B | RUN_A RUN_B")],
    split: KeySplit = None,
    singletons: Singletons = True,
    fields: ResponseFields = None,
    rounds: Annotated[int, Option(min=1, max=1_000_000, help="Shuffles, and bootstrap samples.")] = 10_000,
    seed: Annotated[int, Option(min=0, help="Seeds the shuffles and the samples.")] = 0,
    as_json: JsonFlag = False,
) -> None:
    """Test whether two systems differ by more than chance.

    Gives B - A, its 95% bootstrap interval, and p-values from approximate randomisation paired by document;
    for GAP, McNemar's test too. Two runs are compared on every result that `evaluate` has stored in both.

    \b
    Example:
      advcoref compare runs/base-none runs/base-fgsm-span
      advcoref compare test.jsonl ours.jsonl theirs.conll
    """
    from advcoref.core.runs import Run, find_folder
    from advcoref.evaluation.comparison import compare_runs, compare_tallies
    from advcoref.evaluation.responses import score_responses
    from advcoref.reports.results import comparison_tables

    if len(paths) == 3:
        task, (a, b) = score_responses(
            paths[0], split, list(map(Path, paths[1:])), singletons=singletons, fields=fields or ()
        )
        report = compare_tallies(task, [a], [b], rounds=rounds, seed=seed)
        report["problems"] = {"a": dict(a.problems), "b": dict(b.problems)}
        comparisons = {paths[0]: report}
    elif len(paths) != 2 or any(Path(path).is_file() for path in paths):
        raise AdvcorefError("Give a key and two responses, or two run folders.")
    elif fields:
        raise AdvcorefError("--response-field is for files, and runs are compared as they were scored.")
    elif split or not singletons:
        raise AdvcorefError(
            "Runs are compared as they were scored. Give --split or --no-singletons to `evaluate`."
        )
    else:
        comparisons = compare_runs(*(Run(find_folder(path)) for path in paths), rounds=rounds, seed=seed)
        report = {"results": comparisons}
    if as_json:
        print_json(report)
        return
    say(f"A: {paths[-2]}\nB: {paths[-1]}\n")
    for name, comparison in comparisons.items():
        show(comparison_tables(name, comparison))
    say("p is two-sided. These tests allow for the choice of documents, and not for the training seed.")
