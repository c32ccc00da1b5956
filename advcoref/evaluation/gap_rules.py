"""Turns GAP's rows into documents, and a resolver's clusters into answers for the candidates A and B."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Literal, NamedTuple

from ..core.document import Cluster, Clusters, Document, Entity, Span, sort_clusters
from ..data.formats.gap import GapExample
from ..data.name_spans import without_overlaps
from ..perturbations.contract import Changed
from ..text.heads import Tree
from ..text.tokens import tokenize

GapRule = Literal["head", "containment"]


class Snippet(NamedTuple):
    document: Document  # its three spans are mentions, so that a perturbation keeps them
    pronoun: Span
    a: Span
    b: Span
    offsets: Sequence[tuple[int, int]] = ()  # each word's characters


def make_snippet(example: GapExample) -> Snippet:
    tokens = tokenize(example.text, doc_key=example.id)
    phrases = (
        (example.pronoun_offset, example.pronoun),
        (example.a_offset, example.a),
        (example.b_offset, example.b),
    )
    pronoun, a, b = (tokens.span_at(start, start + len(text)) for start, text in phrases)
    chain = {pronoun, *(span for span, corefers in ((a, example.a_coref), (b, example.b_coref)) if corefers)}
    names = (
        span for span, text in ((a, example.a), (b, example.b)) if text[:1].isupper() and text != "Someone"
    )
    labelled = replace(
        tokens.document,
        clusters=sort_clusters([chain, *([span] for span in {a, b} - chain)]),
        entities=tuple(sorted(without_overlaps([Entity(*span, "PERSON") for span in names]))),
    )
    return Snippet(labelled, pronoun, a, b, tokens.offsets)


def changed_examples(
    changed: Changed, examples: Sequence[GapExample], snippets: Sequence[Snippet]
) -> Iterator[tuple[int, GapExample]]:
    """Turn a changed snippet back into numbered rows. Neighbouring words keep their spacing."""
    sources, text, offsets = changed.sources(), "", []
    for position, word in enumerate(changed.document.words):
        number, old = sources.get(position, (0, 0))
        if old and sources.get(position - 1) == (number, old - 1):
            bounds = snippets[number].offsets
            text += examples[number].text[bounds[old - 1][1] : bounds[old][0]]
        else:
            text += " " * bool(position)
        offsets.append((len(text), len(text) + len(word)))
        text += word
    for number in changed.word_maps:
        example, moved = examples[number], dict[str, Any]()
        for name in ("pronoun", "a", "b"):
            first, last = changed.move(number, getattr(snippets[number], name))
            moved |= {name: text[offsets[first][0] : offsets[last][1]], f"{name}_offset": offsets[first][0]}
        yield number, replace(example, text=text, stated_gender=example.gender, **moved)


def answer(snippet: Snippet, clusters: Clusters, tree: Tree | None) -> tuple[bool, bool]:
    """A and B are decided apart, so both can be TRUE."""
    chain = next((cluster for cluster in clusters if snippet.pronoun in cluster), ())
    if tree is None:
        return _nests_with(snippet.a, chain), _nests_with(snippet.b, chain)
    return _mention_of(snippet.a, clusters, tree) in chain, _mention_of(snippet.b, clusters, tree) in chain


def _mention_of(name: Span, clusters: Clusters, tree: Tree) -> Span | None:
    """The last mention whose root is the name's root, or that root's parent (an apposition or a title)."""
    root = tree.root(name)
    heads = (root, tree.parent(root))
    return max((span for cluster in clusters for span in cluster if tree.root(span) in heads), default=None)


def _nests_with(name: Span, chain: Cluster) -> bool:
    return any(
        (start <= name.start and name.end <= end) or (name.start <= start and end <= name.end)
        for start, end in chain
    )
