"""What an ablation found, in words, and what a reader of its tables must know."""

from collections.abc import Iterator, Sequence

from ..core.tables import p_value
from ..studies.analysis.summary import Comparison, FailedRun, Summary

Titled = list[tuple[str, Comparison]]  # comparisons, with the titles of their test sets


def shown_finding(comparison: Comparison) -> str:
    return "cannot tell" if comparison.cannot_tell else comparison.finding


def verdicts(summary: Summary) -> list[str]:
    """A few sentences for each arm that could be compared with the baseline."""
    by_arm: dict[str, Titled] = {}
    for title, arm, versus in summary.comparisons():
        by_arm.setdefault(arm, []).append((title, versus))
    untold = [contrast for contrast in summary.measured_contrasts if contrast.cannot_tell]
    return [
        *(" ".join(_verdict(arm, comparisons)) for arm, comparisons in by_arm.items()),
        *(f"The study cannot tell for {contrast.name!r}: {contrast.cannot_tell}." for contrast in untold),
    ]


def notes(summary: Summary) -> list[str]:
    paragraphs = [
        f"Figures are the mean ± standard deviation over {len(summary.seeds)} training seeds. "
        "A star marks a difference from the baseline that is beyond noise."
        if len(summary.seeds) > 1
        else "Figures are from one training seed."
    ]
    if summary.folds:
        paragraphs[0] += f" A seed is {summary.folds} runs, which between them test every document once."
    if (renamings := max(test_set.renamings for test_set in summary.test_sets.values())) > 1:
        paragraphs[0] += f" Renamed test sets average over {renamings} sets of new names."
    paragraphs += _interval_notes(summary)
    if summary.sweep:
        is_fair = any(setting.name == summary.baseline for setting in summary.sweep)
        baseline = "So is the baseline." if is_fair else "The baseline had no such choice."
        paragraphs.append(f"Each swept arm is its best setting on dev. {baseline}")
    if failed := "; ".join(map(_run_name, summary.failed)):
        paragraphs.append(
            f"These runs failed: {failed}. A difference uses the seeds that both its arms finished."
        )
    if lost := [contrast.name for contrast in summary.contrasts if not isinstance(contrast, Comparison)]:
        paragraphs.append(f"That leaves these contrasts with no figures: {'; '.join(lost)}.")
    if summary.left_out:
        paragraphs.append(f"Not available, and so left out: {'; '.join(summary.left_out)}.")
    return [*paragraphs, *summary.caveats]


def _interval_notes(summary: Summary) -> Iterator[str]:
    arms = {arm for _, arm, _ in summary.comparisons()}
    comparisons = [*(versus for *_, versus in summary.comparisons()), *summary.measured_contrasts]
    if not comparisons:
        return
    covers = " and of seeds" if len(summary.seeds) > 1 else ", but with one seed not for the luck of training"
    if summary.folds:
        covers = ", for the luck of training and for the overlap of the folds' training sets"
    if summary.format_version < 3:
        family = f"the arms compared ({len(arms)}), but not for the number of test sets."
        family += " A contrast's p is corrected for the number of contrasts." * bool(summary.contrasts)
    elif summary.contrasts:
        family = (
            f"the planned contrasts ({len(summary.contrasts)}), wherever they are shown. The other "
            "differences from the baseline are corrected together, over all arms and test sets."
        )
    else:
        family = "all the arms and test sets together."
    yield (
        f"Intervals allow for the choice of test documents{covers}. p is two-sided, with Holm's correction "
        f"for {family}"
    )
    if summary.margin:
        yield (
            "A difference helps or hurts if p < 0.05. Otherwise it is equivalent if its whole interval lies "
            f"within ±{summary.margin:g}, and undecided if not. advcoref plan says how many more seeds "
            "would decide it."
        )
    if rest := next((versus.without_dev for versus in comparisons if versus.without_dev), None):
        yield (
            "The folds also test the corpus's own dev documents, on which settings may have been chosen. "
            f"Without dev is the difference on the other {rest.documents:,}, with its 95% interval."
        )


def _run_name(run: FailedRun) -> str:
    return f"{run.name}, seed {run.seed}" + (f", fold {run.fold}" if run.fold else "")


def _verdict(arm: str, comparisons: Titled) -> list[str]:
    sentences: list[str] = []

    def having(finding: str) -> Titled:
        return [(title, versus) for title, versus in comparisons if shown_finding(versus) == finding]

    def where(some: Titled, whole: str = "every test set") -> str:
        return whole if len(some) == len(comparisons) > 1 else _listed([title for title, _ in some])

    def add(claim: str) -> None:
        sentences.append(f"{'It' if sentences else arm} {claim}.")

    for finding in ("helps", "hurts"):
        if sizes := [f"{title} ({_size(versus)})" for title, versus in having(finding)]:
            sentences.append(f"{arm} {finding} on {_listed(sizes)}.")
    if equivalent := having("equivalent"):
        add(f"is equivalent to the baseline, within ±{equivalent[0][1].margin:g}, on {where(equivalent)}")
    if undecided := having("undecided"):
        title, first = undecided[0]
        size = f"{first.difference:+z.2f}, and it would have to reach ±{first.needed:.2f} to show"
        add(f"is undecided on {where(undecided)}. On {title} the difference is {size}")
    for reason in dict.fromkeys(versus.cannot_tell for _, versus in having("cannot tell")):
        untold = where([pair for pair in comparisons if pair[1].cannot_tell == reason], "any test set")
        sentences.append(f"The study cannot tell how {arm} compares on {untold}: {reason}.")
    return sentences


def _size(versus: Comparison) -> str:
    p = p_value(versus.p_holm)
    return f"{versus.difference:+.2f}, p " + (f"< {p[1:]}" if p.startswith("<") else f"= {p}")


def _listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
