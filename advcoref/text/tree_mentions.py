"""A document's chains as CorefUD sees them: each mention a set of nodes, with a head."""

from bisect import bisect_left
from collections.abc import Sequence

from ..core.document import Clusters, Document, Node, Span, TreeChains, TreeMention
from .heads import Tree


def tree_mentions(document: Document, clusters: Clusters, language: str = "en") -> list[list[TreeMention]]:
    """Each span, with the empty nodes inside it and a head: from the document's trees, or else by rule."""
    tree = Tree.of(document, language)
    empty: Sequence[Node] = document.conllu.empty_nodes if document.conllu else ()

    def mention(span: Span) -> TreeMention:
        words = [(word, 0) for word in range(span.start, span.end + 1)]
        inside = empty[bisect_left(empty, words[0]) : bisect_left(empty, words[-1])]
        return TreeMention(tuple(sorted([*words, *inside])), (tree.root(span), 0))

    return [list(map(mention, cluster)) for cluster in clusters]


def with_tree_heads(document: Document, chains: TreeChains, language: str) -> TreeChains:
    """`chains` with heads from the document's trees, or else by rule. A zero mention keeps its own."""
    tree = Tree.of(document, language)

    def with_head(mention: TreeMention) -> TreeMention:
        words = [word for word, steps in mention.nodes if not steps]
        if not words:
            return mention
        head = (tree.root((words[0], words[-1])), 0)
        return TreeMention(mention.nodes, head if head in mention.nodes else (words[0], 0))  # not in a gap

    return tuple(tuple(map(with_head, chain)) for chain in chains)
