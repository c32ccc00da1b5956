"""Train, dev and test, ready for any learner: features are computed once, and sliced for each setting."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from ..core.document import Document, Span
from ..core.errors import AdvcorefError
from ..data.corpora.entry import SPLITS
from ..data.corpus import Corpus
from ..evaluation import Resolver
from ..text.pipelines import install_hint, load_pipeline
from .features import Matrix, extract
from .linking import WINDOWS
from .mentions import Mentions, Pairs, tabulate
from .sampling import candidates, training_pairs
from .tagging import noun_phrases, tag

Detector = Callable[[Sequence[Document]], Sequence[Sequence[Span]]]


class Example(NamedTuple):
    """A document as the corpus has it, and as the system may see it, with the mentions to link."""

    key: Document
    seen: Document
    spans: Sequence[Span]


@dataclass(frozen=True, eq=False)
class Split:
    key: Sequence[Document]
    mentions: Mentions
    widest: int

    @cached_property
    def _candidates(self) -> tuple[Pairs, Matrix]:
        pairs = candidates(self.mentions, self.widest)
        return pairs, extract(self.mentions, pairs)

    def within(self, window: int) -> tuple[Pairs, Matrix]:
        pairs, matrix = self._candidates
        rows = slice(int(np.minimum(self.mentions["rank"], window).sum()))
        return pairs[rows], matrix[rows]


@dataclass(frozen=True, eq=False)
class PairData:
    train: Split
    dev: Split
    test: Split
    windows: Sequence[int]  # the choices, from the narrowest
    singletons: bool  # whether the corpus marks them
    _training_sets: dict[tuple[str, int], tuple[Pairs, Matrix]] = field(default_factory=dict)

    def training_set(self, size: str, seed: int) -> tuple[Pairs, Matrix]:
        if (size, seed) not in self._training_sets:
            pairs = training_pairs(self.train.mentions, size, self.windows[-1], seed)
            self._training_sets[size, seed] = pairs, extract(self.train.mentions, pairs)
        return self._training_sets[size, seed]


def make_pair_data(
    corpus: Corpus, splits: Sequence[Sequence[Example]], window: int | None = None
) -> PairData:
    """`splits` is train, dev and test. Without a `window`, dev will choose one."""
    windows = WINDOWS if window is None else (window,)

    def prepared(examples: Sequence[Example]) -> Split:
        seen, spans = [example.seen for example in examples], [example.spans for example in examples]
        return Split(
            [example.key for example in examples], tabulate(seen, spans, corpus.language), windows[-1]
        )

    train, dev, test = map(prepared, splits)
    if not dev.mentions["rank"].any():
        raise AdvcorefError(
            f"No dev document of {corpus.name} has two mentions, so no threshold can be chosen."
        )
    return PairData(train, dev, test, windows, corpus.singletons)


def open_pair_data(
    corpus: Corpus, detector: Detector | None = None, window: int | None = None
) -> tuple[PairData, str]:
    """The corpus's own split, and where the mentions' attributes come from."""
    documents = [corpus.documents(split) for split in SPLITS]
    examples, source = describe(list(chain(*documents)), corpus.language, detector)
    remaining = iter(examples)
    return make_pair_data(corpus, [[next(remaining) for _ in split] for split in documents], window), source


def describe(
    documents: Sequence[Document], language: str, detector: Detector | None
) -> tuple[list[Example], str]:
    """With a `detector`, the gold mentions go, and so does every label that would reveal them."""
    if detector is None:
        seen, source = tag(documents, language)
        spans: Sequence[Sequence[Span]] = [document.mentions for document in documents]
    else:
        bare = [replace(document, entities=None, syntax=None, mention_labels=()) for document in documents]
        seen, source = tag(bare, language)
        spans = detector([replace(document, clusters=(), links=()) for document in seen])
    return list(map(Example, documents, seen, spans)), source


def spacy_detector(language: str) -> Detector:
    if load_pipeline(language) is None:
        raise AdvcorefError(f"Finding mentions needs spaCy's parser. {install_hint(language)}")
    return lambda documents: list(map(noun_phrases, documents))


def resolver_detector(resolver: Resolver) -> Detector:
    """The mentions of another system, without its links."""
    return lambda documents: [
        sorted({span for cluster in clusters for span in cluster}) for clusters in resolver(documents)
    ]
