"""Chooses the broken links that a scorecard shows."""

from collections.abc import Sequence

from ..core.document import Clusters, Span
from ..evaluation.drops import PerturbedTest
from ..perturbations.contract import Changed
from .links import Break, find_breaks
from .passages import Passage, make_passage


def clearest_example(
    test: PerturbedTest, before: Sequence[Clusters], after: Sequence[Clusters], shown: set[tuple[int, Span]]
) -> Passage | None:
    """A short broken link, whose anaphor is added to `shown`. None if no link broke.

    It prefers a link that is not shown yet, then one that was edited, then one that went to a wrong mention.
    """
    originals = test.clean.texts

    def obscurity(entry: tuple[Break, Changed]) -> tuple[int, ...]:
        (number, anaphor, right, wrong), changed = entry
        is_untouched = all(
            originals[number].text(span) == changed.document.text(changed.move(number, span))
            for span in (anaphor, right)
        )
        went_elsewhere = wrong and wrong.start > changed.move(number, right).end
        return (number, anaphor) in shown, is_untouched, not went_elsewhere, entry[0].length

    breaks = (
        (link, changed)
        for changed, predicted in zip(test.changed, after, strict=True)
        for number in changed.word_maps
        for link in find_breaks(number, originals[number], before[number], changed, predicted)
    )
    if not (clearest := min(breaks, key=obscurity, default=None)):
        return None
    link, changed = clearest
    shown.add((link.number, link.anaphor))
    return make_passage(link, Changed.edited(link.number, originals[link.number]), changed)
