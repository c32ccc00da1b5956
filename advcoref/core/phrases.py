"""New words that bring their own tree and labels, and how they are put into a document."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from .document import Clusters, Document, Entity, Markable, Span, Syntax, sort_clusters
from .edits import Edit, EditMap, apply_edits
from .trees import ROOT

_UNIVERSAL_TAGS = {"NNP": "PROPN", "NN": "NOUN", "PRP": "PRON", "PRP$": "PRON", "VBD": "VERB", "DT": "DET"}
_UNIVERSAL_TAGS |= {"IN": "ADP", "CC": "CCONJ", "JJ": "ADJ", "CD": "NUM"}


@dataclass(frozen=True)
class Phrase:
    """A head word with the phrases that depend on it."""

    word: str
    tag: str  # the Penn Treebank's
    relation: str = "root"  # to its own head, in Universal Dependencies
    before: tuple["Phrase", ...] = ()
    after: tuple["Phrase", ...] = ()
    markable: str | None = None  # its type, if it refers to something
    referent: Hashable = None  # phrases with the same one corefer. An int is a chain of the document
    is_name: bool = False  # its head and the `flat` words after it are a person's name
    opener: "Phrase | None" = None  # a preposition or conjunction, which is no part of the mention
    conjunct: "Phrase | None" = None  # the second half of `Ann and Bo`, which is no part of it either
    coordination: Hashable = None  # the referent of both halves together

    @property
    def words(self) -> tuple[str, ...]:
        left, right = self._dependents
        return (*_words(left), self.word, *_words(right))

    @property
    def _dependents(self) -> tuple[list["Phrase"], list["Phrase"]]:
        return [*filter(None, [self.opener]), *self.before], [*self.after, *filter(None, [self.conjunct])]

    def nodes(self, start: int, parent: int) -> Iterator["_Node"]:
        """This phrase and then those inside it, if its first word is at `start`."""
        left, right = self._dependents
        head, end = start + len(_words(left)), start + len(self.words) - 1
        first = head - len(_words(self.before))
        yield _Node(self, Span(first, head + len(_words(self.after))), head, parent)
        if self.conjunct:
            yield _Node(replace(self, referent=self.coordination), Span(first, end), head, parent)
        for position, dependents in ((start, left), (head + 1, right)):
            for phrase in dependents:
                yield from phrase.nodes(position, head)
                position += len(phrase.words)


def _words(phrases: Sequence[Phrase]) -> list[str]:
    return [word for phrase in phrases for word in phrase.words]


class _Node(NamedTuple):
    phrase: Phrase
    span: Span
    head: int
    parent: int


def put_phrases(document: Document, phrases: Mapping[Edit, Sequence[Phrase]], singletons: bool) -> Document:
    """Make edits whose new words are phrases, and label those words.

    Args:
        document: the text, with its labels.
        phrases: for each edit, the phrases whose words it puts in. One that replaces words takes over their
            place in the tree and their labels. An inserted one hangs on the word before it, or is a sentence.
        singletons: whether a new mention that corefers with nothing is labelled.

    Returns:
        The edited document, with the new mentions in its chains, and with whichever of trees, markables and
        names it had.
    """
    edit_map, edited = EditMap(phrases), apply_edits(document, phrases)
    nodes: list[_Node] = []
    new_heads: dict[int, int] = {}  # for each word of a replacement
    syntax = list(edited.syntax or ())
    for edit, start in zip(edit_map.edits, edit_map.starts(), strict=True):
        for phrase in phrases[edit]:
            top, *inner = phrase.nodes(start, ROOT if edit.is_sentence else start - 1)
            if edit.start < edit.stop:
                words = range(start, top.span.end + 1)
                new_heads |= dict.fromkeys(words, top.head)
                old = [word for word in syntax[start : words.stop] if word.head not in words] or [Syntax()]
                old.sort(key=lambda word: word.relation == "dep")  # which `apply_edits` calls a new word
                phrase = replace(phrase, relation=old[0].relation or "dep", markable=None, referent=None)
                top = top._replace(phrase=phrase, parent=ROOT if old[0].head is None else old[0].head)
            nodes += [top, *inner]
            start += len(phrase.words)
    sentence_starts = {span.start for span in edited.sentence_spans}
    sentence_starts |= {
        node.span.start for node in nodes if node.parent == ROOT and node.head not in new_heads
    }
    bounds = sorted({*sentence_starts, len(edited.words)})
    return replace(
        edited,
        sentences=tuple(edited.words[start:stop] for start, stop in pairwise(bounds)),
        clusters=_with_mentions(edited, nodes, singletons),
        syntax=_with_trees(syntax, nodes, new_heads) if syntax else None,
        markables=None if edited.markables is None else _with_markables(edited.markables, nodes, new_heads),
        entities=None if edited.entities is None else _with_names(edited.entities, nodes, new_heads),
    )


def _with_mentions(document: Document, nodes: Sequence[_Node], singletons: bool) -> Clusters:
    chains = defaultdict[Hashable, list[Span]](list, enumerate(map(list, document.clusters)))
    for node in nodes:
        if node.phrase.referent is not None:
            chains[node.phrase.referent].append(node.span)
    return sort_clusters(
        chain
        for referent, chain in chains.items()
        if singletons or len(chain) > 1 or isinstance(referent, int)
    )


def _with_trees(
    syntax: Sequence[Syntax], nodes: Sequence[_Node], new_heads: Mapping[int, int]
) -> tuple[Syntax, ...]:
    has_tags, has_trees = any(word.upos for word in syntax), any(word.head is not None for word in syntax)
    words = list(syntax)
    for phrase, _, head, parent in nodes:
        upos = "SCONJ" if phrase.relation == "mark" else _UNIVERSAL_TAGS.get(phrase.tag, "PUNCT")
        word = Syntax(upos=upos, xpos=phrase.tag) if has_tags else Syntax()
        words[head] = word._replace(head=parent, relation=phrase.relation) if has_trees else word
    return tuple(
        word._replace(head=new_heads[word.head]) if word.head is not None and word.head in new_heads else word
        for word in words
    )


def _with_markables(
    markables: Sequence[Markable], nodes: Sequence[_Node], new_heads: Mapping[int, int]
) -> tuple[Markable, ...]:
    by_span = {
        (old.start, old.end): old._replace(head=new_heads.get(head := old.start + old.head, head) - old.start)
        for old in markables
    }
    introduced: set[Hashable] = set()
    for phrase, span, head, _ in nodes:
        if phrase.markable:
            is_given = phrase.referent in introduced or isinstance(phrase.referent, int)
            status = "giv:act" if is_given else "new"
            by_span[span] = Markable(*span, head - span.start, phrase.markable, status)
            introduced |= {phrase.referent} - {None}
    return tuple(sorted(by_span.values()))


def _with_names(
    entities: Sequence[Entity], nodes: Sequence[_Node], new_heads: Mapping[int, int]
) -> tuple[Entity, ...]:
    kept = [name for name in entities if name.start not in new_heads and name.end not in new_heads]
    added = [
        Entity(head, head + sum(word.relation == "flat" for word in phrase.after), "PERSON")
        for phrase, _, head, _ in nodes
        if phrase.is_name
    ]
    return tuple(sorted({*kept, *added}))
