"""Changes in a score that a resolver's failures cannot improve."""

from collections.abc import Callable, Set
from operator import attrgetter
from typing import NamedTuple, Self

from ..core.document import Document
from ..evaluation import Result
from ..evaluation.drops import PerturbedTest
from ..scoring.effects import Estimate


class Trial(NamedTuple):
    """A resolver's result on one perturbed copy of the data."""

    test: PerturbedTest
    result: Result
    failed: frozenset[int]  # the originals of the changed texts on which it failed

    @classmethod
    def of(cls, test: PerturbedTest, result: Result, has_failed: Callable[[Document], bool]) -> Self:
        pairs = zip(test.changed, test.benchmark.texts, strict=True)
        failed = frozenset(number for text, asked in pairs if has_failed(asked) for number in text.word_maps)
        return cls(test, result, failed)

    def can_be_measured(self, clean: Result, left_out: Set[int]) -> bool:
        """Not if no text remains, or if texts must be left out of a task that scores them in groups."""
        if len(clean.counts) != len(self.test.clean.texts):
            return not (left_out or self.failed)
        return any(left_out.isdisjoint(text.word_maps) for text in self.test.changed)

    def change(self, clean: Result, left_out: Set[int], *, touched: bool = False) -> Estimate:
        """The change from `clean`, on all chains or on the `touched` ones, without the originals `left_out`.

        A failed text counts as an empty answer. Where that would be a gain, as it can be after a very poor
        answer on clean text, it is left out too.
        """
        measure = self.test.touched_change if touched else self.test.change
        choices = [left_out] if self.failed <= left_out else [left_out, self.failed | left_out]
        return min((measure(clean, self.result, texts) for texts in choices), key=attrgetter("change"))
