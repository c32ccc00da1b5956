"""Mixtures such as `ontogum+litbank`: the first corpus, with the others' training documents added."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from ..core.document import Document

log = logging.getLogger(__name__)

JOINER = "+"


def split_mixture(source: str, is_corpus: Callable[[str], bool]) -> list[str]:
    """The members of `a+b`. A plus sign stays in a path of which it is part, as in `c++/notes.jsonl`."""
    pieces, members = source.split(JOINER), []
    while pieces:
        joined = (JOINER.join(pieces[:count]) for count in range(len(pieces), 0, -1))
        members.append(member := next(filter(is_corpus, joined), pieces[0]))
        pieces = pieces[member.count(JOINER) + 1 :]
    return members


def added_documents(others: Mapping[str, Sequence[Document]], taken: Iterable[Document]) -> list[Document]:
    """The `others`' documents, each under its corpus's name and scheme, less the texts in `taken`."""
    texts, added = {document.words for document in taken}, []
    for scheme, (name, documents) in enumerate(others.items(), 1):
        new = [document for document in documents if document.words not in texts]
        if len(new) < len(documents):
            log.info(
                "Left out %d document(s) of %s that the first corpus has.", len(documents) - len(new), name
            )
        added += [replace(document, doc_key=f"{name}/{document.doc_key}", scheme=scheme) for document in new]
    return added
