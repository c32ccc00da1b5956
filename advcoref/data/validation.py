"""The checks and repairs that a document gets, whatever format it came in."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from ..core.document import Clusters, Document, Span, sort_clusters
from . import limits
from .faults import Faults, quoted

Located = tuple[int | None, Document]  # a document, after the line on which it begins

GENRE_IN_KEY = re.compile(r"([^/]+)/|(?:GUM|GENTLE)_([a-z]+)_")


def genre_of(doc_key: str) -> str | None:
    """The genre that a key begins with, as in `nw/wsj/00/wsj_0001_0` and `GUM_bio_byron`."""
    match = GENRE_IN_KEY.match(doc_key)
    return (match[1] or match[2]) if match else None


def default_key(file_name: str, position: int) -> str:
    """The key of a document that has none: its file's name, numbered from the second document on."""
    return f"{file_name}-{position + 1}" if position else file_name


def known(cell: str | None) -> str | None:
    """None for the placeholders that files put where they have no value."""
    return None if cell in ("", "-", "_") else cell


def as_index(value: Any) -> Any:
    """12 for `12.0` and `"12"`, as R and pandas write it, also within lists. Anything else stays as it is."""
    if isinstance(value, list):
        return list(map(as_index, value))
    is_whole = isinstance(value, float) and value.is_integer()
    is_digits = isinstance(value, str) and value.isdecimal() and len(value) < 10
    return int(value) if is_whole or is_digits else value


def is_list_of(value: Any, *kinds: type) -> bool:
    """Whether `value` is a list with one item of exactly each of `kinds`, in order."""
    return isinstance(value, list) and tuple(map(type, value)) == kinds


def size_fault(words: Sequence[str]) -> str | None:
    """Why a text is beyond the limits, if it is."""
    if len(words) > limits.DOCUMENT_WORDS:
        return f"has {len(words):,} words, and the limit is {limits.DOCUMENT_WORDS:,}. Split it."
    longest = max(words, key=len, default="")
    if len(longest) > limits.WORD_CHARACTERS:
        return (
            f"has a word of {len(longest):,} characters, {quoted(longest)}, "
            f"and the limit is {limits.WORD_CHARACTERS:,}."
        )
    return None


def validated(document: Document, faults: Faults, line: int | None, *, repair: bool) -> Document:
    for problem in _problems(document):
        faults.error(f"document {quoted(document.doc_key)} {problem}", line)
    for sentence in document.sentences:
        if not sentence:
            faults.notice("dropped a sentence with no words.", line)
    for cluster in document.clusters:
        if not cluster:
            faults.notice("dropped a chain with no mentions.", line)
    if repair:
        clusters = _without_repeats(document, faults, line)
    else:
        clusters = tuple(tuple(sorted(cluster)) for cluster in document.clusters if cluster)
    checked = replace(document, sentences=tuple(filter(None, document.sentences)), clusters=clusters)
    source = document.conllu_source
    return replace(checked, conllu_source=source._replace(read_as=checked)) if source else checked


def _problems(document: Document) -> Iterator[str]:
    size = len(document.words)
    if fault := size_fault(document.words):
        yield fault
    for name, column in (("speakers", document.speakers), ("syntax entries", document.syntax)):
        if column is not None and len(column) != size:
            yield f"has {size} words but {len(column)} {name}. Give one for each word."
    for kind, start, end in _spans(document):
        if not 0 <= start <= end < size:
            yield (
                f"has the {kind} [{start}, {end}], which is no span of its {size} words. "
                "Count from 0 across the whole document, and include the end."
            )
    if any(not -1 <= (word.head or 0) < size for word in document.syntax or ()):
        yield "has a syntactic head outside the document."


def _spans(document: Document) -> Iterator[tuple[str, int, int]]:
    yield from (("mention", *span) for cluster in document.clusters for span in cluster)
    yield from (("entity", name.start, name.end) for name in document.entities or ())
    yield from (("mention label", label.start, label.end) for label in document.mention_labels)
    yield from (("link end", *span) for link in document.links for span in (link.anaphor, link.antecedent))
    yield from (("turn", word, word) for word in document.turns or ())


def _without_repeats(document: Document, faults: Faults, line: int | None) -> Clusters:
    """Keep each mention only in the first chain that has it, as the reference scorer does."""
    first_seen: dict[Span, int] = {}
    kept: list[list[Span]] = [[] for _ in document.clusters]
    for chain, cluster in enumerate(document.clusters):
        for mention in cluster:
            if mention not in first_seen:
                first_seen[mention] = chain
                kept[chain].append(mention)
            else:
                message = "kept only the first of a mention's two chains:"
                if first_seen[mention] == chain:
                    message = "dropped a mention's second copy in its chain:"
                faults.notice(message, line, describe(document, mention))
    return sort_clusters(kept)


def describe(document: Document, span: Span) -> str:
    words = document.text((span.start, min(span.end, span.start + 20)))
    return f"{quoted(words)}, words {span.start} to {span.end} of {document.doc_key}."
