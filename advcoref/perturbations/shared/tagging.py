"""Parts of speech for English perturbations. A file's own are better than a tagger's, and cost nothing."""

from collections.abc import Iterable

from ...core.document import Document, Span
from ...text.heads import sentences_holding
from ...text.tags import find_tags

_PENN_TAGS = frozenset(("NNP", "NNS", "PRP", "PRP$", "VBD", "VBZ"))  # that no other common scheme shares


def penn_tags(document: Document, spans: Iterable[Span]) -> dict[int, str]:
    """The Penn Treebank tag of each word in the sentences that hold `spans`, by the word's index."""
    given = [syntax.xpos or "" for syntax in document.syntax or ()]
    if _PENN_TAGS.isdisjoint(given) or "" in given:
        return find_tags(document, spans)
    sentences = sentences_holding(document, spans)
    return {at: given[at] for start, end in sentences for at in range(start, end + 1)}
