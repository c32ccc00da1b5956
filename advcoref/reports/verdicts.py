"""What an ablation found, in words, and what a reader of its tables must know."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..core.tables import p_value
from ..studies.analysis.summary import Summary, comparisons, measured_contrasts

Found = Sequence[tuple[str, Mapping[str, Any]]]  # a test set's title, and the comparison on it

# `better`, `worse` and `noise` are the verdicts of a version 1 file.
DIFFERENCES = {
    "helps": "helps",
    "hurts": "hurts",
    "better": "is better than the baseline",
    "worse": "is worse than the baseline",
}


def shown_finding(comparison: Mapping[str, Any]) -> str:
    """A comparison's verdict for a table or a plot. Version 1 has none."""
    return "cannot tell" if "cannot_tell" in comparison else str(comparison.get("finding", ""))


def verdicts(summary: Summary) -> list[str]:
    """A few sentences for each arm that could be compared with the baseline."""
    found: dict[str, list[tuple[str, Mapping[str, Any]]]] = {}
    for title, name, versus in comparisons(summary):
        found.setdefault(name, []).append((title, versus))
    untold = [contrast for contrast in measured_contrasts(summary) if "cannot_tell" in contrast]
    return [
        *(_verdict(name, compared) for name, compared in found.items()),
        *(
            f"The study cannot tell for {contrast['name']!r}: {contrast['cannot_tell']}."
            for contrast in untold
        ),
    ]


def notes(summary: Summary) -> list[str]:
    seeds, folds = summary["seeds"], summary.get("folds")
    found = [
        f"Figures are the mean ± standard deviation over {len(seeds)} training seeds. "
        "A star marks a difference from the baseline that is beyond noise."
        if len(seeds) > 1
        else "Figures are from one training seed."
    ]
    if folds:
        found[0] += f" A seed is {folds} runs, which between them test every document once."
    if (renamings := max(test_set["renamings"] for test_set in summary["test_sets"].values())) > 1:
        found[0] += f" Renamed test sets average over {renamings} sets of new names."
    found += _interval_notes(summary)
    if summary["sweep"]:
        found.append("Each swept arm is its best setting on dev. The baseline had no such choice.")
    if failed := "; ".join(map(_run_name, summary["failed"])):
        found.append(f"These runs failed: {failed}. A difference uses the seeds that both its arms finished.")
    if lost := [own["name"] for own in summary.get("contrasts", ()) if "difference" not in own]:
        found.append(f"That leaves these contrasts with no figures: {'; '.join(lost)}.")
    if summary["left_out"]:
        found.append(f"Not available, and so left out: {'; '.join(summary['left_out'])}.")
    return [*found, *summary["caveats"]]


def _interval_notes(summary: Summary) -> Iterator[str]:
    arms = {name for _, name, _ in comparisons(summary)}
    everything = [*(own for *_, own in comparisons(summary)), *measured_contrasts(summary)]
    if not everything:
        return
    covers = (
        " and of seeds" if len(summary["seeds"]) > 1 else ", but with one seed not for the luck of training"
    )
    if summary.get("folds"):
        covers = ", for the luck of training and for the overlap of the folds' training sets"
    yield (
        f"Intervals allow for the choice of test documents{covers}. p is two-sided, with Holm's correction "
        f"for the arms compared ({len(arms)}), but not for the number of test sets."
        + " Needed is the size of difference that would give p < 0.05." * ("margin" not in summary)
        + " A contrast's p is corrected for the number of contrasts." * bool(summary.get("contrasts"))
    )
    if "margin" in summary:
        yield (
            "A difference helps or hurts if p < 0.05. Otherwise it is equivalent if its whole interval lies "
            f"within ±{summary['margin']:g}, and undecided if not. advcoref plan says how many more seeds "
            "would decide it."
        )
    if rest := next((own["without_dev"] for own in everything if "without_dev" in own), None):
        yield (
            "The folds also test the corpus's own dev documents, on which settings may have been chosen. "
            f"Without dev is the difference on the other {rest['documents']:,}, with its 95% interval."
        )


def _run_name(run: Mapping[str, Any]) -> str:
    return ", ".join([run["name"], *(f"{part} {run[part]}" for part in ("seed", "fold") if part in run)])


def _verdict(name: str, found: Found) -> str:
    sentences: list[str] = []

    def having(verdict: str) -> Found:
        measurable = ((title, own) for title, own in found if own["verdict"] != "undecided")
        return [(title, own) for title, own in measurable if own.get("finding", own["verdict"]) == verdict]

    def add(claim: str, own: Found, rest: str = ".") -> None:
        where = "every test set" if len(own) == len(found) > 1 else _listed([title for title, _ in own])
        sentences.append(f"{'It' if sentences else name} {claim} on {where}{rest}")

    for verdict, claim in DIFFERENCES.items():
        if own := having(verdict):
            sizes = [f"{title} ({v['difference']:+.2f}, p {_is(p_value(v['p_holm']))})" for title, v in own]
            sentences.append(f"{name} {claim} on {_listed(sizes)}.")
    if own := having("equivalent"):
        add(f"is equivalent to the baseline, within ±{own[0][1]['margin']:g},", own)
    for verdict, claim in (("undecided", "is undecided"), ("noise", "is within noise of the baseline")):
        if own := having(verdict):
            title, versus = own[0]
            size = f"{versus['difference']:+z.2f}, and it would have to reach ±{versus['needed']:.2f} to show"
            add(claim, own, f". On {title} the difference is {size}.")
    untold: dict[str, list[str]] = {}
    for title, versus in found:
        if versus["verdict"] == "undecided":
            reason = versus.get("cannot_tell", "a verdict takes at least two paired seeds and two documents")
            untold.setdefault(reason, []).append(title)
    for reason, titles in untold.items():
        where = "any test set" if len(titles) == len(found) > 1 else _listed(titles)
        sentences.append(f"The study cannot tell how {name} compares on {where}: {reason}.")
    return " ".join(sentences)


def _is(p: str) -> str:
    return f"< {p[1:]}" if p.startswith("<") else f"= {p}"


def _listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
