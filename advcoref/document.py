"""Document and Span: the one typed value that every part passes around."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, chain, pairwise
from typing import NamedTuple


class Span(NamedTuple):
    """Words `start` to `end` of a document, both included."""

    start: int
    end: int


class Entity(NamedTuple):
    """A name, with its OntoNotes type: PERSON, GPE, ORG and so on."""

    start: int
    end: int
    type: str


class Syntax(NamedTuple):
    """What a treebank says of one word. A column that the file lacks is None."""

    lemma: str | None = None
    upos: str | None = None
    xpos: str | None = None
    morphology: str | None = None
    head: int | None = None  # a document-level word index, or -1 for a sentence's root
    relation: str | None = None


class MentionLabel(NamedTuple):
    """One of a corpus's own labels on a mention, such as its gender."""

    start: int
    end: int
    name: str
    value: str


class Markable(NamedTuple):
    """A phrase that refers to something, whether or not it is in a chain."""

    start: int
    end: int
    head: int  # counted from `start`
    type: str  # person, place, abstract...
    status: str  # its information status: new, given, accessible...


class TypedLink(NamedTuple):
    anaphor: Span
    antecedent: Span
    type: str


Cluster = tuple[Span, ...]
Clusters = tuple[Cluster, ...]


def sort_clusters(clusters: Iterable[Iterable[tuple[int, int]]]) -> Clusters:
    """Mentions in text order, and clusters in the order of their first mentions. Empty clusters go."""
    ordered = (tuple(sorted(Span(*mention) for mention in cluster)) for cluster in clusters)
    return tuple(sorted(cluster for cluster in ordered if cluster))


@dataclass(frozen=True)
class Document:
    """A tokenised text and its coreference chains. Every index counts words from the document's start."""

    doc_key: str
    sentences: tuple[tuple[str, ...], ...]
    clusters: Clusters = ()
    genre: str | None = None
    speakers: tuple[str | None, ...] | None = None  # one a word; None where nobody is known to speak
    entities: tuple[Entity, ...] | None = None  # None if names are not labelled, () if there are none
    syntax: tuple[Syntax, ...] | None = None  # one a word
    turns: tuple[int, ...] | None = None  # the first word of each speech turn
    mention_labels: tuple[MentionLabel, ...] = ()
    links: tuple[TypedLink, ...] = ()
    # What followed `#begin document`, if it is not what the key gives. The reference scorer pairs by it.
    conll_header: str | None = field(default=None, compare=False)
    # Further supervision from another layer of the corpus. It is never scored, hashed or written.
    markables: tuple[Markable, ...] | None = field(default=None, compare=False)

    @cached_property
    def words(self) -> tuple[str, ...]:
        return tuple(chain.from_iterable(self.sentences))

    @cached_property
    def sentence_spans(self) -> tuple[Span, ...]:
        bounds = accumulate(map(len, self.sentences), initial=0)
        return tuple(Span(start, stop - 1) for start, stop in pairwise(bounds))

    @property
    def mentions(self) -> list[Span]:
        return sorted({mention for cluster in self.clusters for mention in cluster})

    def text(self, span: tuple[int, int]) -> str:
        return " ".join(self.words[span[0] : span[1] + 1])
