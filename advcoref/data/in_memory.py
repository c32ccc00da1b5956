"""Documents that are already in memory, as a corpus."""

from collections.abc import Iterable, Mapping
from itertools import chain
from os import PathLike
from typing import Any, TypeAlias

from ..core.document import Document, Entity, MentionLabel, Span, Syntax, TypedLink
from ..core.errors import AdvcorefError, unknown
from ..text.tokens import checked_language
from .corpora.layout import SPLIT_NAMES
from .corpus import Corpus
from .faults import quoted, reporting
from .formats.ontonotes_rows import is_row, read_row
from .validation import validated

NAME = "documents"

Documents: TypeAlias = Iterable[Document] | Iterable[Mapping[str, Any]]  # or the rows of a `Dataset`
Data: TypeAlias = str | PathLike[str] | Corpus | Documents | Mapping[str, Documents]


def as_corpus(
    data: Corpus | Documents | Mapping[str, Documents],
    language: str | None = None,
    *,
    split_seed: int | None = None,
) -> Corpus:
    """Check documents as a file's would be checked, and make a corpus of them.

    Args:
        data: documents or a `Dataset` of them; or those by split, as in a `DatasetDict`. A corpus is kept.
        language: the code of their language. The default is English.
        split_seed: splits unsplit documents 80/10/10. Without it, every split is all of them.

    Returns:
        A corpus called `documents`, with no files and no `source`.
    """
    if isinstance(data, Corpus):
        return data
    if isinstance(data, Mapping):
        for split in data.keys() - SPLIT_NAMES.keys():
            raise unknown("split", str(split), SPLIT_NAMES)
        parts = {SPLIT_NAMES[split]: _checked(documents) for split, documents in data.items()}
    else:
        parts = {"all": _checked(data)}
    if not any(parts.values()):
        raise AdvcorefError("The data holds no documents.")
    code = checked_language(language or "en")
    return Corpus(NAME, "", dict.fromkeys(parts, ()), language=code, split_seed=split_seed, _items=parts)


def to_documents(dataset: Iterable[Mapping[str, Any]]) -> list[Document]:
    """Turn a dataset's rows into documents.

    Args:
        dataset: a split of `load_corpus`, after any `map` or `filter`, or of the Hub's OntoNotes.

    Returns:
        A document for each row, or for each part of a row of OntoNotes.
    """
    return [document for row in dataset for document in (read_row(row) if is_row(row) else [_document(row)])]


def _document(row: Mapping[str, Any]) -> Document:
    speakers, entities, syntax, turns = map(row.get, ("speakers", "entities", "syntax", "turns"))
    return Document(
        row["doc_key"],
        tuple(map(tuple, row["sentences"])),
        tuple(tuple(Span(*mention) for mention in cluster) for cluster in row.get("clusters") or ()),
        row.get("genre"),
        speakers=None if speakers is None else tuple(chain.from_iterable(speakers)),
        entities=None if entities is None else tuple(Entity(**name) for name in entities),
        syntax=None if syntax is None else tuple(Syntax(**word) for word in syntax),
        turns=None if turns is None else tuple(turns),
        mention_labels=tuple(MentionLabel(**label) for label in row.get("mention_labels") or ()),
        links=tuple(
            TypedLink(Span(*link["anaphor"]), Span(*link["antecedent"]), link["type"])
            for link in row.get("links") or ()
        ),
        conll_header=row.get("conll_header"),
    )


def _checked(documents: Any) -> list[Document]:
    items = list(documents) if isinstance(documents, Iterable) else [documents]
    if items and all(isinstance(item, Mapping) and "sentences" in item for item in items):
        items = to_documents(items)
    for item in items:
        if not isinstance(item, Document):
            raise AdvcorefError(
                f"The data holds {quoted(item)}, which is no document. Give a corpus's name, a path, "
                "a list of advcoref.Document, or a dataset from advcoref.load_corpus."
            )
    if len({document.doc_key for document in items}) < len(items):
        raise AdvcorefError("Two of the documents have the same doc_key. Give each its own.")
    with reporting() as faults:
        return [validated(document, faults, None, repair=True) for document in items]
