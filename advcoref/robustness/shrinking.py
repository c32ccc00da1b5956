"""Cuts a failure down to the fewest sentences and edits that still break its link."""

from bisect import bisect_right
from collections.abc import Callable, Generator, Iterator, Sequence
from typing import NamedTuple, TypeVar

from ..core.document import Clusters, Document, Span
from ..core.edits import Edit
from ..perturbations.contract import Changed
from .links import Break, find_breaks, right_links
from .moves import Move

Item = TypeVar("Item")
Asking = Generator[Document, Clusters, Item]  # yields a text, is sent its clusters, and returns an Item


class Excerpt(NamedTuple):
    sentences: Sequence[int]
    moves: Sequence[Move]
    before: Changed
    after: Changed
    broken: Break


class Shrinker:
    """`example` is the smallest so far. It `is_minimal` once no one sentence or move of it can go."""

    def __init__(self, document: Document, moves: Sequence[Move], after: Changed, broken: Break):
        self._document, self._number, self._anaphor = document, broken.number, broken.anaphor
        self._starts = [span.start for span in document.sentence_spans]
        whole = Changed.edited(broken.number, document)
        self.example, self.is_minimal = Excerpt(range(len(self._starts)), moves, whole, after, broken), False
        self._answers: dict[Document, Clusters] = {}

    def run(self) -> Asking[None]:
        broken = self.example.broken
        near = sorted(self.example.moves, key=lambda move: _distance(move, (broken.right, broken.anaphor)))
        needed = {self._sentence(at) for span in (broken.right, broken.anaphor) for at in span}
        # Most failures need only the link's own sentences and the nearest edit, so try those first.
        for reach in (0, 2, 8):
            around = range(min(needed) - reach, max(needed) + reach + 1) if reach else needed
            if (yield from self._try([n for n in self.example.sentences if n in around], near)):
                break
        if len(self.example.moves) > 1:
            yield from self._try(self.example.sentences, near[:1])
        while True:
            before = self.example
            for moves in _smaller(lambda: self.example.moves):
                yield from self._try(self.example.sentences, moves)
            for sentences in _smaller(lambda: self.example.sentences):
                yield from self._try(sentences, self.example.moves)
            if self.example is before:
                self.is_minimal = True
                return

    def _try(self, sentences: Sequence[int], moves: Sequence[Move]) -> Asking[bool]:
        """Take these as the example, if the link is right without the moves and broken with them."""
        kept = set(sentences)
        inside = (Move(move.source, tuple(e for e in move.edits if self._lies_in(e, kept))) for move in moves)
        moves = [move for move in inside if move.edits]
        if not moves or not all(self._sentence(at) in kept for at in self._anaphor):
            return False
        spans = self._document.sentence_spans
        cuts = [
            Edit(start, end + 1, ()) for n, (start, end) in enumerate(spans) if n not in kept and start <= end
        ]
        before = Changed.edited(self._number, self._document, cuts)
        anaphor = before.move(self._number, self._anaphor)
        if not any(anaphor in chain and min(chain) != anaphor for chain in before.document.clusters):
            return False
        right = right_links(before.document.clusters, (yield from self._ask(before.document))).get(anaphor)
        if not right:
            return False
        edits = (edit for move in moves for edit in move.edits)
        after = Changed.edited(self._number, self._document, [*cuts, *edits])
        antecedent = next(
            span for span in self._document.mentions if before.move(self._number, span) == right
        )
        link = ((antecedent, self._anaphor),)
        answer = yield from self._ask(after.document)
        for broken in find_breaks(self._number, self._document, link, after, answer):
            self.example = Excerpt(sentences, moves, before, after, broken)
            return True
        return False

    def _ask(self, document: Document) -> Asking[Clusters]:
        if document not in self._answers:
            self._answers[document] = yield document
        return self._answers[document]

    def _sentence(self, word: int) -> int:
        return bisect_right(self._starts, word) - 1

    def _lies_in(self, edit: Edit, sentences: set[int]) -> bool:
        return {self._sentence(edit.start), self._sentence(max(edit.start, edit.stop - 1))} <= sentences


def _smaller(current: Callable[[], Sequence[Item]]) -> Iterator[list[Item]]:
    """Copies of the current items with a part removed: each half, each quarter, and so on to single items."""
    size = len(current())
    while size > 1:
        size, start = (size + 1) // 2, 0
        while start < len(items := current()):
            yield [*items[:start], *items[start + size :]]
            start += size * (len(current()) == len(items))


def _distance(move: Move, spans: Sequence[Span]) -> int:
    return min(max(start - edit.start, edit.start - end, 0) for edit in move.edits for start, end in spans)
