from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from advcoref.core.errors import AdvcorefError
from advcoref.core.tables import Table, change, interval, p_value

from .options import KeySplit, ResponseFields, Singletons
from .output import JsonFlag, print_json, say, show


def command(
    paths: Annotated[list[str], Argument(metavar="KEY RESPONSE_A RESPONSE_B | RUN_A RUN_B")],
    split: KeySplit = None,
    singletons: Singletons = True,
    fields: ResponseFields = None,
    rounds: Annotated[int, Option(min=1, max=1_000_000, help="The randomisation test's shuffles.")] = 10_000,
    seed: Annotated[int, Option(min=0, help="Seeds the shuffles.")] = 0,
    as_json: JsonFlag = False,
) -> None:
    """Test whether two systems differ by more than chance.

    Gives B - A with its 95% interval and p-value, and then the paper's tests: approximate randomisation, and
    for GAP McNemar's. Two runs are compared on every result that `evaluate` has stored in both.

    \b
    Example:
      advcoref compare runs/base-none runs/base-fgsm-span
      advcoref compare test.jsonl ours.jsonl theirs.conll
    """
    from advcoref.core.runs import Run, find_folder
    from advcoref.evaluation.comparison import compare_runs, compare_tallies
    from advcoref.evaluation.responses import score_responses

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
        show(_tables(name, comparison))
    say(
        "A star marks a difference that is beyond noise: p < 0.05, after Holm's correction for its table. "
        "The paper's tests are not corrected. All allow for the choice of documents, and not for the "
        "training seed."
    )


def _tables(name: str, comparison: Mapping[str, Any]) -> Iterator[Table]:
    from advcoref.evaluation.catalogue import CLUSTERS, find_task
    from advcoref.scoring.effects import LEVEL

    task = find_task(comparison["kind"]) or CLUSTERS
    figures = {task.labels.get(key, "Renamed chains"): tests for key, tests in comparison["figures"].items()}
    differences, shuffles = [], []
    for label, tests in figures.items():
        size, p = change(tests["difference"]), tests["p_corrected"]
        starred = size._replace(significant=p < LEVEL)
        differences.append((label, tests["a"], tests["b"], starred, interval(tests["interval"]), p_value(p)))
        shuffles.append((label, p_value(tests["p_two_sided"], 4), p_value(tests["p_one_sided"], 4)))
    title = f"{name}: {comparison['documents']:,} {task.unit}"
    yield Table(title, ("Figure", "A", "B", "B - A", "95% interval", "p"), differences)
    yield Table("", ("Randomisation", "p (two-sided)", "p (B > A)"), shuffles)
    if groups := comparison.get("mcnemar"):
        disagreements = []
        for group, test in groups.items():
            p_values = p_value(test["p_exact"], 4), p_value(test["p_chi_square"], 4)
            disagreements.append((group.title(), test["only_a_correct"], test["only_b_correct"], *p_values))
        header = ("McNemar", "Only A right", "Only B right", "p (exact)", "p (chi-square)")
        yield Table("", header, disagreements)
