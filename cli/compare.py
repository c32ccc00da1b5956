from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from advcoref.errors import AdvcorefError

from .output import JsonFlag, print_json, print_table, say
from .scores import FIGURES, KeySplit, Singletons, interval


def command(
    paths: Annotated[list[str], typer.Argument(metavar="KEY RESPONSE_A RESPONSE_B | RUN_A RUN_B")],
    split: KeySplit = None,
    singletons: Singletons = True,
    rounds: Annotated[
        int, typer.Option(min=1, max=1_000_000, help="Shuffles, and bootstrap samples.")
    ] = 10_000,
    seed: Annotated[int, typer.Option(min=0, help="Seeds the shuffles and the samples.")] = 0,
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
    from advcoref.runs import Run
    from advcoref.scoring.comparison import compare_counts, compare_runs
    from advcoref.scoring.headline import kind_of
    from advcoref.scoring.keys import open_key

    if len(paths) == 3:
        a, b = map(open_key(paths[0], split, singletons=singletons), map(Path, paths[1:]))
        report = compare_counts(kind_of(a), [a.to_json()], [b.to_json()], rounds=rounds, seed=seed)
        report["problems"] = {"a": dict(a.problems), "b": dict(b.problems)}
        comparisons = {paths[0]: report}
    elif len(paths) != 2 or any(Path(path).is_file() for path in paths):
        raise AdvcorefError("Give a key and two responses, or two run folders.")
    elif split or not singletons:
        raise AdvcorefError(
            "Runs are compared as they were scored. Give --split or --no-singletons to `evaluate`."
        )
    else:
        comparisons = compare_runs(Run(Path(paths[0])), Run(Path(paths[1])), rounds=rounds, seed=seed)
        report = {"results": comparisons}
    if as_json:
        print_json(report)
        return
    say(f"A: {paths[-2]}\nB: {paths[-1]}\n")
    for name, comparison in comparisons.items():
        _print_comparison(name, comparison)
    say("p is two-sided. These tests allow for the choice of documents, and not for the training seed.")


def _print_comparison(name: str, comparison: Mapping[str, Any]) -> None:
    rows = [
        (
            FIGURES[figure],
            *(test[column] for column in ("a", "b", "difference")),
            interval(test["interval"]),
            *map(_p_value, (test["p_two_sided"], test["p_one_sided"])),
        )
        for figure, test in comparison["figures"].items()
    ]
    title = (
        f"{name}: {comparison['documents']:,} {'examples' if comparison['kind'] == 'gap' else 'documents'}"
    )
    print_table(("Figure", "A", "B", "B - A", "95% interval", "p", "p (B > A)"), rows, title=title)
    if tests := comparison.get("mcnemar"):
        disagreements = [
            (
                group.capitalize(),
                *(test["only_a_correct"], test["only_b_correct"]),
                *map(_p_value, (test["p_exact"], test["p_chi_square"])),
            )
            for group, test in tests.items()
        ]
        print_table(("McNemar", "Only A right", "Only B right", "p (exact)", "p (chi-square)"), disagreements)


def _p_value(value: float) -> str:
    return f"{value:.4f}" if value >= 0.00005 else "<0.0001"
