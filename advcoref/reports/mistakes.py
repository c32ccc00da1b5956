"""What became of each gold anaphor, by its kind: a right link, a wrong one, or none."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..document import Document, Span
from ..model.coref import CorefModel
from ..pairs.attributes import find_attributes
from ..text.heads import find_heads_without_parser

KINDS = ("pronoun", "name", "nominal")

Antecedents = Mapping[Span, Span]  # a document's predicted links, by anaphor


class Outcomes(NamedTuple):
    right: int  # linked to an earlier mention of its own gold chain
    wrong: int  # linked to anything else
    missed: int  # not linked, or not found
    spurious: int  # links from a span that has no antecedent in the gold chains


def predict_links(model: CorefModel, documents: Sequence[Document]) -> list[Antecedents]:
    threshold = model.config.link_threshold
    return [
        {link.mention: link.antecedent for link in links if link.antecedent and link.score > threshold}
        for links in model.link(documents)
    ]


def gold_antecedents(document: Document) -> dict[Span, tuple[Span, ...]]:
    """Each mention but a chain's first, with its whole chain."""
    return {mention: chain for chain in document.clusters for mention in sorted(chain)[1:]}


def count_outcomes(
    documents: Sequence[Document], predicted: Sequence[Antecedents], language: str
) -> dict[str, Outcomes]:
    counts = Counter[tuple[str, str]]()
    trees, _ = find_heads_without_parser(documents, language)
    for document, links, tree in zip(documents, predicted, trees, strict=True):
        gold = gold_antecedents(document)
        spans = sorted({*gold, *links})
        attributes = find_attributes(document, spans, [tree.root(span) for span in spans], language)
        for span, own in zip(spans, attributes, strict=True):
            kind = {"name": "name", "noun": "nominal"}.get(own["category"], "pronoun")
            counts[kind, _outcome(links.get(span), gold.get(span))] += 1
    return {kind: Outcomes(*(counts[kind, outcome] for outcome in Outcomes._fields)) for kind in KINDS}


def _outcome(antecedent: Span | None, chain: Sequence[Span] | None) -> str:
    if chain is None:
        return "spurious"
    if antecedent is None:
        return "missed"
    return "right" if antecedent in chain else "wrong"
