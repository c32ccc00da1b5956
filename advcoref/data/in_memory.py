"""Documents that are already in memory, as a corpus."""

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any, TypeAlias

from ..core.document import Document
from ..core.errors import AdvcorefError, unknown
from ..text.tokens import checked_language
from .corpora.layout import SPLIT_NAMES
from .corpus import Corpus
from .faults import quoted, reporting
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


def _checked(documents: Any) -> list[Document]:
    items = list(documents) if isinstance(documents, Iterable) else [documents]
    if items and all(isinstance(item, Mapping) and "sentences" in item for item in items):
        from ..loader import to_documents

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
