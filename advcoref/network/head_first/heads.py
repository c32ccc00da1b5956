"""The head word of each gold mention, which is where training puts its labels."""

from collections.abc import Iterable
from typing import NamedTuple

from ...core.document import Document, Span
from ...text.heads import Tree
from ...text.languages import find_language

BEFORE, AFTER = 12, 30  # how many words of a mention may stand before its head, and after it


class Head(NamedTuple):
    """What the corpus says of the phrase that one word heads."""

    span: Span
    chain: int = 0  # counted from 1; 0 for a markable that is in none
    type: str | None = None  # of a markable


def label_heads(document: Document, language: str) -> dict[int, Head]:
    """The labels by head word. Of two mentions with one head, the wider keeps it."""
    chains = {mention: number for number, cluster in enumerate(document.clusters, 1) for mention in cluster}
    types = {Span(markable.start, markable.end): markable.type for markable in document.markables or ()}
    head_of = find_heads(document, {*chains, *types}, language)
    labels = {head_of[span]: Head(span, 0, types[span]) for span in _narrowest_first(types)}
    for span in _narrowest_first(chains):
        markable = labels.get(head_of[span])
        labels[head_of[span]] = Head(span, chains[span], markable.type if markable else None)
    return labels


def find_heads(document: Document, spans: Iterable[Span], language: str) -> dict[Span, int]:
    """Each span's head, by the document's trees or else by rule.

    A coordination's head is its conjunction, so that "Ann and Bob" and "Ann" differ (D'Oosterlinck et al.,
    2023).
    """
    syntax, by_rule = document.syntax, Tree(document.words, language=language)
    return {
        span: _tree_head(document, span)
        if syntax and syntax[span.start].head is not None
        else _rule_head(by_rule, span)
        for span in spans
    }


def is_reachable(head: int, span: Span, document: Document) -> bool:
    """Whether the network could predict these bounds from that head."""
    is_near = head - span.start <= BEFORE and span.end - head <= AFTER
    return is_near and not any(span.start <= last < span.end for _, last in document.sentence_spans)


def _tree_head(document: Document, span: Span) -> int:
    syntax, inside = document.syntax or (), range(span.start, span.end + 1)
    tops = (word for word in inside if syntax[word].head not in inside and syntax[word].upos != "PUNCT")
    head = next(tops, span.end)
    members = {word for word in inside if syntax[word].head == head and syntax[word].relation == "conj"}
    return next((w for w in inside if syntax[w].head in members and syntax[w].relation == "cc"), head)


def _rule_head(tree: Tree, span: Span) -> int:
    """The last word of the phrase's core, or a conjunction that follows the core or a list of such cores."""
    language = find_language(tree.language)
    conjunctions = language.conjunctions
    head = word = tree.root(span)
    while word + 1 < span.end:
        following = tree.words[word + 1].lower()
        if following in conjunctions:
            head = word + 1
            break
        if following != "," or tree.words[word + 2].lower() in language.modifier_openers - conjunctions:
            break
        is_last = tree.words[word + 2].lower() in conjunctions
        word = word + 1 if is_last else tree.root((word + 2, span.end))
    return min(head, span.start + BEFORE)


def _narrowest_first(spans: Iterable[Span]) -> list[Span]:
    return sorted(spans, key=lambda span: (span.end - span.start, span))
