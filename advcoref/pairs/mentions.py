"""The mentions of some documents as columns of numbers, so that pairs are compared by indexing."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, count

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ..core.document import Document, Span
from ..text.categories import fold
from ..text.heads import Tree
from .attributes import VALUES, find_attributes

Ints = NDArray[np.int64]

_POSITIONS = ("document", "rank", "start", "end", "first_character", "last_character", "turn")
_IDENTITIES = ("chain", "speaker", "text", "head", "left", "right")


@dataclass(frozen=True, eq=False)
class Mentions:
    """A row for each mention, in text order. In a column of identities, 0 stands for none."""

    documents: Sequence[Document]
    spans: Sequence[Span]
    columns: dict[str, Ints]
    words: csr_array  # [mentions, vocabulary]: 1 where the mention has the word
    trigrams: csr_array  # likewise for runs of three characters

    def __len__(self) -> int:
        return len(self.spans)

    def __getitem__(self, column: str) -> Ints:
        return self.columns[column]


@dataclass(frozen=True, eq=False)
class Pairs:
    """Rows of a `Mentions`: each antecedent comes before its anaphor, in the same document."""

    antecedents: Ints
    anaphors: Ints

    def __len__(self) -> int:
        return len(self.anaphors)

    def __getitem__(self, rows: Ints | NDArray[np.bool_] | slice) -> "Pairs":
        return Pairs(self.antecedents[rows], self.anaphors[rows])

    @property
    def distances(self) -> Ints:
        return self.anaphors - self.antecedents


def tabulate(documents: Sequence[Document], spans: Sequence[Sequence[Span]], language: str) -> Mentions:
    """Describe `spans`, a sorted list for each document. Only the `chain` column reads the gold clusters."""
    identities: defaultdict[object, int] = defaultdict(count(1).__next__, {None: 0})
    rows: list[list[int]] = []
    texts: list[list[str]] = []
    for number, (document, mentions) in enumerate(zip(documents, spans, strict=True)):
        words = list(map(fold, document.words))
        rows += _rows(number, document, words, mentions, Tree.of(document, language), identities)
        texts += (words[start : end + 1] for start, end in mentions)
    names = (*_POSITIONS, *_IDENTITIES, *VALUES)
    table = np.array(rows, dtype=np.int64).reshape(len(rows), len(names))
    return Mentions(
        documents,
        [span for mentions in spans for span in mentions],
        dict(zip(names, table.T.copy(), strict=True)),
        _bags(texts),
        _bags(map(_trigrams, texts)),
    )


def _rows(
    number: int,
    document: Document,
    words: list[str],
    spans: Sequence[Span],
    tree: Tree,
    identities: defaultdict[object, int],
) -> Iterator[list[int]]:
    chains = {span: index for index, cluster in enumerate(document.clusters) for span in cluster}
    offsets = list(accumulate((len(word) + 1 for word in words), initial=0))
    turns = document.turns or [sentence.start for sentence in document.sentence_spans]
    heads = [tree.root(span) for span in spans]
    attributes = find_attributes(document, spans, heads, tree.language)
    for rank, (span, head, values) in enumerate(zip(spans, heads, attributes, strict=True)):
        start, end = span
        named = (
            (number, chains.get(span, span)),
            document.speakers[start] if document.speakers else None,
            " ".join(words[start : end + 1]),
            words[head],
            words[start - 1] if start else None,
            words[end + 1] if end + 1 < len(words) else None,
        )
        yield [
            *(number, rank, start, end, offsets[start], offsets[end + 1] - 2, bisect_right(turns, start)),
            *(identities[name] for name in named),
            *(choices.index(values[attribute]) for attribute, choices in VALUES.items()),
        ]


def _trigrams(words: list[str]) -> list[str]:
    text = f" {' '.join(words)} "
    return [text[index : index + 3] for index in range(len(text) - 2)]


def _bags(texts: Iterable[Iterable[str]]) -> csr_array:
    vocabulary: defaultdict[str, int] = defaultdict(count().__next__)
    bags = [sorted({vocabulary[item] for item in text}) for text in texts]
    items = np.array([item for bag in bags for item in bag], dtype=np.int32)
    bounds = np.array(list(accumulate(map(len, bags), initial=0)), dtype=np.int32)
    return csr_array((np.ones(len(items), dtype=np.int8), items, bounds), shape=(len(bags), len(vocabulary)))
