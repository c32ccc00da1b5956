"""OntoNotes as the Hub's `conll2012_ontonotesv5` has it: a row a document, and a dict a sentence."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby
from operator import index
from typing import Any

from ...core.document import Document, Entity, Span
from ...core.errors import DataError
from ..validation import as_index, genre_of, known
from .conll import ESCAPES

# The data set numbers its tags: O, and then B- and I- of each of these.
NAME_TYPES = """PERSON NORP FAC ORG GPE LOC PRODUCT DATE TIME PERCENT MONEY QUANTITY ORDINAL CARDINAL EVENT
    WORK_OF_ART LAW LANGUAGE"""
TAGS = dict(enumerate(["O", *(f"{prefix}-{kind}" for kind in NAME_TYPES.split() for prefix in "BI")]))


def is_row(record: Mapping[str, Any]) -> bool:
    sentences = record.get("sentences")
    return isinstance(sentences, list) and any(
        isinstance(sentence, dict) and "coref_spans" in sentence for sentence in sentences[:1]
    )


def read_row(row: Mapping[str, Any]) -> list[Document]:
    """A document for each part, since chains are numbered anew in each. Keys are as in CoNLL-2012."""
    try:
        parts = groupby(row["sentences"], key=lambda sentence: as_index(sentence["part_id"]))
        return [_document(f"{row['document_id']}_{part}", list(sentences)) for part, sentences in parts]
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise DataError(f"this is not a row of conll2012_ontonotesv5 ({error!r}).") from None


def _document(key: str, sentences: Sequence[Mapping[str, Any]]) -> Document:
    chains, names, speakers = defaultdict(list), list[Entity](), list[str | None]()
    for sentence in sentences:
        offset, size = len(speakers), len(sentence["words"])
        if not all(isinstance(word, str) for word in sentence["words"]):
            raise TypeError("words must be strings")
        for chain, start, end in as_index(sentence["coref_spans"]):
            if not 0 <= index(start) <= index(end) < size:
                raise ValueError(f"[{start}, {end}] is no span of a sentence of {size} words")
            chains[chain].append(Span(offset + start, offset + end))
        names += _names(as_index(sentence.get("named_entities") or []), offset)
        speakers += [known(sentence.get("speaker"))] * size
    return Document(
        key,
        tuple(tuple(ESCAPES.get(word, word) for word in sentence["words"]) for sentence in sentences),
        tuple(map(tuple, chains.values())),
        genre_of(key),
        tuple(speakers) if any(speakers) else None,
        tuple(names) if any(sentence.get("named_entities") for sentence in sentences) else None,
    )


def _names(tags: Sequence[int | str], offset: int) -> list[Entity]:
    names: list[Entity] = []
    for word, tag in enumerate(tags, offset):
        prefix, _, kind = (tag if isinstance(tag, str) else TAGS[tag]).partition("-")
        if prefix not in ("B", "I", "O"):
            raise ValueError(f"{tag!r} is no tag of a name")
        if prefix == "I" and names and (names[-1].end, names[-1].type) == (word - 1, kind):
            names[-1] = names[-1]._replace(end=word)
        elif kind:
            names.append(Entity(word, word, kind))
    return names
