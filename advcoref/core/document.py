"""Document and Span: the one typed value that every part passes around."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, chain, pairwise
from typing import Any, NamedTuple, Self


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


Node = tuple[int, int]  # a word is (its index, 0). An empty node is (a word beside it, its offset from it)


class TreeMention(NamedTuple):
    """A mention as CorefUD has it. It may have gaps and empty nodes, which a Span cannot show."""

    nodes: tuple[Node, ...]
    head: Node
    parents: frozenset[tuple[str, str]] = frozenset()  # an empty head's (parent, relation) pairs


TreeChains = tuple[tuple[TreeMention, ...], ...]


class TreeClusters(Clusters):
    """A system's clusters, with the `chains` that its CoNLL-U has. Only those show zeros, gaps and heads."""

    chains: TreeChains

    def __new__(cls, clusters: Iterable[Cluster], chains: Iterable[tuple[TreeMention, ...]] = ()) -> Self:
        instance = super().__new__(cls, clusters)
        instance.chains = tuple(chains)
        return instance


class ConlluSource(NamedTuple):
    """A document's own lines of CoNLL-U, so that it can be written again with only its chains changed."""

    text: str
    entity_fields: str | None  # its `global.Entity`, which may stand in an earlier document
    empty_nodes: tuple[Node, ...]
    chains: TreeChains | None  # None if the chains have been replaced
    read_as: "Document | None" = None  # shows whether the document has changed since


class RawText(NamedTuple):
    """The text that a document's words were cut from."""

    text: str
    offsets: tuple[tuple[int, int], ...]  # `text[start:end]` is the word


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
    # The text after `#begin document`, if `doc_key` does not give it. CoNLL's scorer pairs documents by it.
    conll_header: str | None = field(default=None, compare=False)
    # Further supervision from another layer of the corpus. It is never scored, hashed or written.
    markables: tuple[Markable, ...] | None = field(default=None, compare=False)
    # The words of each multiword token of CoNLL-U, such as Spanish "del", which is "de" and "el".
    multiword_tokens: tuple[Span, ...] = field(default=(), compare=False)
    # In a mixture, the position of its corpus, whose labelling scheme its chains follow.
    scheme: int = field(default=0, compare=False)
    # Read these two through `conllu` and `raw_text`, which check that they still match the words.
    conllu_source: ConlluSource | None = field(default=None, compare=False, repr=False)
    raw_source: RawText | None = field(default=None, compare=False, repr=False)
    # Writes an edited text's CoNLL-U when `conllu` is first read, since that is slow and seldom needed.
    conllu_later: Callable[[], ConlluSource] | None = field(default=None, compare=False, repr=False)
    # Only `read_documents(whole=True)` keeps these two, for a conversion. They are never scored or hashed.
    other_fields: Mapping[str, Any] | None = field(default=None, compare=False, repr=False)  # as JSON values
    unread: tuple[str, ...] = field(default=(), compare=False, repr=False)  # what else its file holds, named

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

    @cached_property
    def conllu(self) -> ConlluSource | None:
        """Its source CoNLL-U: without chains if those were edited, and None if anything else was."""
        source = self.conllu_later() if self.conllu_later else self.conllu_source
        if not (source and (read := source.read_as)) or any(
            getattr(self, name) != getattr(read, name)
            for name in ("doc_key", "sentences", "genre", "speakers", "syntax")
        ):
            return None
        is_same = sort_clusters(self.clusters) == sort_clusters(read.clusters)
        return source if is_same else source._replace(chains=None)

    @cached_property
    def raw_text(self) -> RawText | None:
        """The text that it was tokenised from, or None if its words have been edited since."""
        source = self.raw_source
        return source if source and tuple(source.text[a:b] for a, b in source.offsets) == self.words else None

    def text(self, span: tuple[int, int]) -> str:
        """The words of `span`, both ends included, joined by spaces."""
        return " ".join(self.words[span[0] : span[1] + 1])
