"""A document's chains as CorefUD sees them: each mention a set of nodes, with a head."""

from bisect import bisect_left
from collections.abc import Sequence

from ..core.document import Clusters, Document, Node, Span, TreeMention
from .heads import find_heads_without_parser


def tree_mentions(document: Document, clusters: Clusters, language: str = "en") -> list[list[TreeMention]]:
    """Each span, with the empty nodes inside it and a head: from the document's trees, or else by rule."""
    (tree,), _ = find_heads_without_parser([document], language)
    empty: Sequence[Node] = document.conllu.empty_nodes if document.conllu else ()

    def mention(span: Span) -> TreeMention:
        words = [(word, 0) for word in range(span.start, span.end + 1)]
        inside = empty[bisect_left(empty, words[0]) : bisect_left(empty, words[-1])]
        return TreeMention(tuple(sorted([*words, *inside])), (tree.root(span), 0))

    return [list(map(mention, cluster)) for cluster in clusters]
