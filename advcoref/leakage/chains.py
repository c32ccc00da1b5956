"""Which mentions are headed by the name of a person or a place."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..core.document import Cluster, Document, Entity, Span
from ..core.errors import AdvcorefError
from ..text.heads import Tree, find_heads, find_heads_without_parser
from ..text.languages.english import PRONOUN_GENDERS, TITLES, Gender
from ..text.pipelines import annotate_around, install_hint, load_pipeline, pipeline_name
from ..text.spans import covered
from .orthography import key

log = logging.getLogger(__name__)

PERSON, PLACE = "PERSON", "GPE"


class HeadName(NamedTuple):
    """A name that heads a mention. In `Ann and Bo` it is `coordinated`, and names only part of the chain."""

    name: Entity
    coordinated: bool


@dataclass(frozen=True)
class NamedChain:
    index: int  # among the document's clusters
    head_names: tuple[HeadName, ...]
    pronouns: frozenset[Gender]


def label_names(documents: Sequence[Document]) -> tuple[list[Document], str]:
    """The documents with entity labels, spaCy's where they had none, and where the labels came from."""
    unlabelled = {n: text for n, text in enumerate(documents) if text.entities is None and text.clusters}
    if not unlabelled:
        return list(documents), "the file's own labels"
    pipeline = load_pipeline("en")
    if pipeline is None:
        raise AdvcorefError(
            f"Document {documents[min(unlabelled)].doc_key!r} has no entity labels, and spaCy's English "
            f"model, which would find its names, is missing. {install_hint('en')}"
        )
    log.warning("%d documents have no entity labels, so spaCy finds their names.", len(unlabelled))
    mentions = [text.mentions if n in unlabelled else () for n, text in enumerate(documents)]
    entities: dict[int, list[Entity]] = {n: [] for n in unlabelled}
    for n, start, tagged in annotate_around(pipeline, documents, mentions, {"ner"}):
        entities[n] += [Entity(start + name.start, start + name.end - 1, name.label_) for name in tagged.ents]
    labelled = list(documents)
    for n, text in unlabelled.items():
        labelled[n] = replace(text, entities=tuple(entities[n]))
    return labelled, pipeline_name(pipeline)


def find_chains(documents: Sequence[Document], *, parse: bool) -> tuple[list[list[NamedChain]], str]:
    """Each document's named chains, and where the heads came from."""
    names = [names_by_word(document) for document in documents]
    if parse:
        unclear = [
            [mention for mention in document.mentions if _needs_a_tree(mention, named)]
            for document, named in zip(documents, names, strict=True)
        ]
        trees, source = find_heads(documents, spans=unclear)
    else:
        trees, source = find_heads_without_parser(documents)
    return [_chains(*arguments) for arguments in zip(documents, trees, names, strict=True)], source


def names_by_word(document: Document) -> dict[int, Entity]:
    """The name of a person or a place that each word lies in; of nested ones, the widest."""
    names = sorted(document.entities or (), key=lambda name: name.end - name.start)
    return {word: name for name in names if name.type in (PERSON, PLACE) for word in covered([name])}


def _needs_a_tree(mention: Span, names: dict[int, Entity]) -> bool:
    """Whether the head matters. It does not if the mention lies inside one name, or touches none."""
    return len({names.get(word) for word in range(mention.start, mention.end + 1)}) > 1


def _chains(document: Document, tree: Tree, names: dict[int, Entity]) -> list[NamedChain]:
    chains = []
    for index, cluster in enumerate(document.clusters if names else ()):
        head_names = tuple(filter(None, (_head_name(mention, tree, names) for mention in cluster)))
        if head_names:
            chains.append(NamedChain(index, head_names, pronoun_genders(document, cluster)))
    return chains


def _head_name(mention: Span, tree: Tree, names: dict[int, Entity]) -> HeadName | None:
    head = tree.root(mention)
    # Some treebanks make the title the head of `President Lincoln`.
    while head not in names and head < mention.end and key(tree.words[head]) in TITLES:
        head += 1
    if head not in names:
        return None
    others = (word for word in range(mention.start, mention.end + 1) if names.get(word) != names[head])
    return HeadName(names[head], any(tree.words[word].lower() in ("and", "or", "&") for word in others))


def pronoun_genders(document: Document, cluster: Cluster) -> frozenset[Gender]:
    """The genders of the pronouns in a chain."""
    return frozenset(filter(None, (PRONOUN_GENDERS.get(document.text(span).lower()) for span in cluster)))
