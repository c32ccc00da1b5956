"""spaCy's `.spacy` files. A chain is a group in `doc.spans`, named as spaCy's own resolver names it."""

import re
import zlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from ...core.document import Document, Entity
from ...core.errors import DataError
from ...text.tokens import Tokenized
from .. import limits
from ..faults import Faults, quoted
from ..offsets import Marked, from_offsets, tokenize_within_limit
from ..textfile import bare_name, opened
from ..validation import Located, default_key
from .cluster_fields import NAMED_AS_CHAINS

CHAIN = re.compile(r"coref_clusters_\d+")


def read_docbin(path: Path, faults: Faults, language: str) -> Iterator[Located]:
    """A document's key is its `user_data["doc_key"]`, or else the file's name and its number."""
    for position, doc in enumerate(_docs(path)):
        key = str(doc.user_data.get("doc_key") or default_key(bare_name(path), position))
        groups = [group for name, group in doc.spans.items() if CHAIN.fullmatch(name)]
        for name in () if groups else filter(NAMED_AS_CHAINS.search, doc.spans):
            raise DataError(
                f"document {quoted(key)} has the span group {quoted(name)}. "
                "Name each chain's group coref_clusters_1, coref_clusters_2 and so on."
            )
        text, tokens = doc.text, _tokens(doc, key, language)
        chains = [[Marked(span.start_char, span.end_char) for span in group] for group in groups]
        names = tuple(
            Entity(*tokens.span_at(name.start_char, name.end_char), name.label_)
            for name in doc.ents
            if name.text.strip()
        )
        document = from_offsets(key, text, chains, faults, language, tokens)
        document = replace(document, entities=names if doc.has_annotation("ENT_IOB") else None)
        yield None, replace(document, unread=("spaCy's tags, trees and other span groups",))


def _docs(path: Path) -> Iterator[Any]:
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    with opened(path) as stream:
        packed = stream.read(limits.FILE_BYTES)
    most = min(limits.FILE_BYTES, max(limits.EXPANSION * len(packed), limits.EXPANSION_FLOOR_BYTES))
    try:
        if len(zlib.decompressobj().decompress(packed, most)) == most:
            raise DataError(f"expands to more than {most:,} bytes. Split it into several files.")
        yield from DocBin().from_bytes(packed).get_docs(Vocab())
    except (zlib.error, ValueError, LookupError, TypeError) as error:
        raise DataError("is damaged, or was not written by spaCy's `DocBin.to_disk`.") from error


def _tokens(doc: Any, key: str, language: str) -> Tokenized:
    """The file's own words, less whitespace. If it marks no sentences, they are found in its text."""
    if doc.has_annotation("SENT_START") and sum(token.is_sent_start is not None for token in doc) > 1:
        openings = {
            next((token.idx for token in sentence if token.text.strip()), 0) for sentence in doc.sents
        }
    else:
        cut = tokenize_within_limit(doc.text, key, language)
        openings = {cut.offsets[span.start][0] for span in cut.document.sentence_spans}
    words = [token for token in doc if token.text.strip()]
    bounds = sorted({0, len(words), *(at for at, word in enumerate(words) if word.idx in openings)})
    sentences = tuple(tuple(word.text for word in words[start:stop]) for start, stop in pairwise(bounds))
    return Tokenized(Document(key, sentences), tuple((word.idx, word.idx + len(word)) for word in words))
