"""Each resolver's mean changes and stars, and the tests of which of two resolvers is more robust."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from ..evaluation.changes import Change, judge_together
from ..scoring.effects import Estimate, mean_of
from .results import Comparison, MeanCost

OVERALL = ""  # the group of all perturbations, beside the families

Groups = Mapping[str, Sequence[str]]  # the perturbations of each family, and of OVERALL


@dataclass(frozen=True, eq=False)
class ResolverEstimates:
    """One resolver's clean score, and its change under each perturbation that it got through."""

    clean: Estimate
    changes: Mapping[str, Estimate]
    groups: Groups
    paired_clean: Estimate | None = None  # on the texts that the changes rest on, if those may be fewer

    @cached_property
    def means(self) -> dict[str, Estimate]:
        """By group. One in which a test failed has none, since it could not be compared with another's."""
        return {
            group: mean_of([self.changes[spec] for spec in specs])
            for group, specs in self.groups.items()
            if all(spec in self.changes for spec in specs)
        }

    def relative(self, group: str) -> Estimate:
        return self.means[group].relative_to(self.paired_clean or self.clean)


def group_by_family(families: Mapping[str, str]) -> Groups:
    """`families` gives the family of each perturbation that changed some text."""
    groups: dict[str, list[str]] = {}
    for spec, family in families.items():
        for group in (OVERALL, family or "other"):
            groups.setdefault(group, []).append(spec)
    return groups


def judge_resolver(resolver: ResolverEstimates) -> tuple[dict[str, Change], dict[str, MeanCost]]:
    """The change under each perturbation, and each group's mean, all corrected together."""
    judged = judge_together([*resolver.changes.values(), *resolver.means.values()])
    means = _mean_costs(resolver.means, judged, resolver.relative, resolver.groups)
    return {spec: judged[estimate] for spec, estimate in resolver.changes.items()}, means


def compare_resolvers(
    estimates: Mapping[tuple[str, str], tuple[ResolverEstimates, ResolverEstimates]],
) -> list[Comparison]:
    """A comparison for each pair of names, with at most a 5% chance of any false finding among them all.

    Half of that chance goes to the overall means, so that the many finer tests cannot drown them.
    """
    pairs = {names: _Pair(*both) for names, both in estimates.items()}
    overall = [pair.means[OVERALL] for pair in pairs.values() if OVERALL in pair.means]
    finer = [
        estimate
        for pair in pairs.values()
        for estimate in (pair.clean, *pair.means.values(), *pair.changes.values())
        if estimate not in overall
    ]
    share = 0.5 if overall else 1.0
    judged = judge_together(overall, share=share)
    judged |= judge_together(finer, share=share)
    return [pair.comparison(a, b, judged) for (a, b), pair in pairs.items()]


class _Pair:
    """The second resolver's estimates less the first's, where both have one."""

    def __init__(self, first: ResolverEstimates, second: ResolverEstimates):
        self.first, self.second, self.clean = first, second, second.clean - first.clean
        self.means, self.changes = (
            {key: theirs[key] - estimate for key, estimate in ours.items() if key in theirs}
            for ours, theirs in ((first.means, second.means), (first.changes, second.changes))
        )

    def comparison(self, a: str, b: str, judged: Mapping[Estimate, Change]) -> Comparison:
        def relative(group: str) -> Estimate:
            return self.second.relative(group) - self.first.relative(group)

        means = _mean_costs(self.means, judged, relative, self.first.groups)
        changes = {spec: judged[estimate] for spec, estimate in self.changes.items()}
        overall = means.pop(OVERALL, None)
        return Comparison(
            a=a, b=b, clean=judged[self.clean], mean=overall, families=means, perturbations=changes
        )


def _mean_costs(
    means: Mapping[str, Estimate],
    judged: Mapping[Estimate, Change],
    relative: Callable[[str], Estimate],
    groups: Groups,
) -> dict[str, MeanCost]:
    return {
        group: MeanCost(
            **dict(judged[mean]),
            relative=Change(change=share.change, interval=share.interval, changed_texts=share.changed_texts),
            perturbations=list(groups[group]),
        )
        for group, mean in means.items()
        for share in [relative(group)]
    }
