"""What an ablation found, in words, and what a reader of its tables must know."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..experiments.summary import Summary, comparisons
from ..tables import p_value

Found = Sequence[tuple[str, Mapping[str, Any]]]  # a test set's title, and the comparison on it


def verdicts(summary: Summary) -> list[str]:
    """A few sentences for each arm that could be compared with the baseline."""
    found: dict[str, list[tuple[str, Mapping[str, Any]]]] = {}
    for title, name, versus in comparisons(summary):
        found.setdefault(name, []).append((title, versus))
    return [_verdict(name, own) for name, own in found.items()]


def notes(summary: Summary) -> list[str]:
    seeds, compared = summary["seeds"], len({name for _, name, _ in comparisons(summary)})
    found = [
        f"Figures are the mean ± standard deviation over {len(seeds)} training seeds. "
        "A star marks a difference from the baseline that is beyond noise."
        if len(seeds) > 1
        else "Figures are from one training seed."
    ]
    if (renamings := max(test_set["renamings"] for test_set in summary["test_sets"].values())) > 1:
        found[0] += f" Renamed test sets average over {renamings} sets of new names."
    if compared:
        found.append(
            "Intervals allow for the choice of test documents"
            + (" and of seeds. " if len(seeds) > 1 else ", but with one seed not for the luck of training. ")
            + f"p is two-sided, with Holm's correction for the arms compared ({compared}), but not for the "
            "number of test sets. Needed is the size of difference that would give p < 0.05."
        )
    if summary["sweep"]:
        found.append("Each swept arm is its best setting on dev. The baseline had no such choice.")
    if failed := "; ".join(f"{run['name']}, seed {run['seed']}" for run in summary["failed"]):
        found.append(f"These runs failed: {failed}. A difference uses the seeds that both its arms finished.")
    if summary["left_out"]:
        found.append(f"Not available, and so left out: {'; '.join(summary['left_out'])}.")
    return [*found, *summary["caveats"]]


def _verdict(name: str, found: Found) -> str:
    def having(verdict: str) -> Found:
        return [(title, versus) for title, versus in found if versus["verdict"] == verdict]

    def where(own: Found) -> str:
        return "every test set" if len(own) == len(found) > 1 else _listed([title for title, _ in own])

    sentences = []
    for verdict in ("better", "worse"):
        if own := having(verdict):
            sizes = [f"{title} ({v['difference']:+.2f}, p {_is(p_value(v['p_holm']))})" for title, v in own]
            sentences.append(f"{name} is {verdict} than the baseline on {_listed(sizes)}.")
    if own := having("noise"):
        title, versus = own[0]
        sentences.append(
            f"{'It' if sentences else name} is within noise of the baseline on {where(own)}. On {title} the "
            f"difference is {versus['difference']:+z.2f}, "
            f"and it would have to reach ±{versus['needed']:.2f} to show."
        )
    if own := having("undecided"):
        sentences.append(
            f"{'It' if sentences else name} is undecided on {where(own)}: "
            "a verdict takes at least two paired seeds and two documents."
        )
    return " ".join(sentences)


def _is(p: str) -> str:
    return f"< {p[1:]}" if p.startswith("<") else f"= {p}"


def _listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
