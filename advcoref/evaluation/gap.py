"""Runs a resolver on GAP's snippets, and turns its clusters into answers for the candidates A and B."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from typing import Literal, NamedTuple, get_args

from ..data.gap import GapExample
from ..document import Cluster, Clusters, Document, Span
from ..errors import unknown
from ..files import json_hash
from ..scoring.gap import require_labels, score_gap
from ..text.heads import Tree, find_heads
from ..text.tokens import tokenize
from .result import Resolver, Result, resolve

GapRule = Literal["head", "containment"]


class Snippet(NamedTuple):
    document: Document
    pronoun: Span
    a: Span
    b: Span


@dataclass(frozen=True)
class PreparedGap:
    """Examples that are tokenised and parsed once, to score any number of resolvers."""

    examples: Sequence[GapExample]
    snippets: Sequence[Snippet]
    trees: Sequence[Tree] | None = None  # None for the containment rule, which needs none
    heads: str | None = None  # where the trees came from

    def __call__(self, resolver: Resolver) -> Result:
        predicted = resolve(resolver, [snippet.document for snippet in self.snippets])
        trees: Sequence[Tree | None] = self.trees or [None] * len(predicted)
        answers = {
            example.id: _answer(snippet, clusters, tree)
            for example, snippet, clusters, tree in zip(
                self.examples, self.snippets, predicted, trees, strict=True
            )
        }
        tally = score_gap(self.examples, answers)
        rule = "head" if self.trees else "containment"
        return Result(
            json_hash([astuple(example) for example in self.examples]),
            tally.scores(),
            (tally,),
            answers,
            settings={} if self.trees else {"rule": rule},
            details={"rule": rule, "heads": self.heads},
        )


def prepare_gap(examples: Sequence[GapExample], *, rule: GapRule = "head") -> PreparedGap:
    if rule not in get_args(GapRule):
        raise unknown("GAP rule", rule, get_args(GapRule))
    require_labels(examples)
    snippets = [_snippet(example) for example in examples]
    if rule == "containment":
        return PreparedGap(examples, snippets)
    documents = [snippet.document for snippet in snippets]
    return PreparedGap(examples, snippets, *find_heads(documents, spans=[(s.a, s.b) for s in snippets]))


def evaluate_gap(resolver: Resolver, examples: Sequence[GapExample], *, rule: GapRule = "head") -> Result:
    return prepare_gap(examples, rule=rule)(resolver)


def _snippet(example: GapExample) -> Snippet:
    tokens = tokenize(example.text, doc_key=example.id)
    places = (
        (example.pronoun_offset, example.pronoun),
        (example.a_offset, example.a),
        (example.b_offset, example.b),
    )
    return Snippet(tokens.document, *(tokens.span_at(start, start + len(text)) for start, text in places))


def _answer(snippet: Snippet, clusters: Clusters, tree: Tree | None) -> tuple[bool, bool]:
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
