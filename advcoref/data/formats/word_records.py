"""JSON Lines of words and spans by word: e2e-coref's records, and PreCo's."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

from ...core.document import Document, Entity, MentionLabel, RawText, Span, Syntax, TypedLink
from ...core.errors import DataError
from ..faults import quoted
from ..validation import as_index, is_list_of, known
from .cluster_fields import PRECO
from .other_fields import WORD_OFFSETS

_TEXT, _INDEX = (str, type(None)), (int, type(None))
_WORDING = {int: "a whole number", str: "a string", list: "a list"}


def read_word_record(record: dict[str, Any], key: str, words_field: str, field: str) -> Document:
    """`words_field` holds the words, in sentences or in one list, and `field` the chains."""

    def table(kind: Any, value: Any, name: str, *types: Any) -> tuple[Any, ...] | None:
        return None if value is None else tuple(kind(*row) for row in _rows(value, types, name))

    labels = _rows(record.get("mention_labels") or [], (int, int, str, str), "mention_labels")
    links = _rows(record.get("links") or [], (list, list, str), "links")
    sentences, is_preco = _sentences(record, words_field), field not in record and PRECO in record
    turns = typed(record.get("turns"), (list, type(None)), "turns")
    document = Document(
        key,
        sentences,
        _preco_clusters(record[PRECO], sentences) if is_preco else _clusters(record, field),
        speakers=_speakers(record),
        entities=table(Entity, _names(record), "entities", int, int, str),
        syntax=table(Syntax, record.get("syntax"), "syntax", _TEXT, _TEXT, _TEXT, _TEXT, _INDEX, _TEXT),
        turns=None if turns is None else tuple(typed(word, int, "turns") for word in turns),
        mention_labels=tuple(MentionLabel(*row) for row in labels),
        links=tuple(TypedLink._make((*_spans(row[:2], "links"), row[2])) for row in links),
        conll_header=typed(record.get("conll_header"), _TEXT, "conll_header"),
    )
    return replace(document, raw_source=_raw_text(record, document.words))


def _raw_text(record: dict[str, Any], words: Sequence[str]) -> RawText | None:
    """The record's text and offsets, or None if they are missing or no longer match its words."""
    text, offsets = record.get("text"), as_index(record.get(WORD_OFFSETS))
    if not (isinstance(text, str) and isinstance(offsets, list) and len(offsets) == len(words)):
        return None
    if not all(is_list_of(pair, int, int) for pair in offsets):
        return None
    bounds = [0, *(at for pair in offsets for at in pair), len(text)]
    fits = bounds == sorted(bounds) and tuple(text[start:end] for start, end in offsets) == tuple(words)
    return RawText(text, tuple(map(tuple, offsets))) if fits else None


def _names(record: dict[str, Any]) -> Any:
    """The record's names. e2e-coref calls them `ner`, and some of its forks have a list for each sentence."""
    names = record.get("ner")
    if record.get("entities") is not None or not isinstance(names, list):
        return record.get("entities")
    if all(
        isinstance(sentence, list) and all(isinstance(row, list) for row in sentence) for sentence in names
    ):
        names = [row for sentence in names for row in sentence]
    return names if all(is_list_of(name, int, int, str) for name in names) else None


def _sentences(record: dict[str, Any], name: str) -> tuple[tuple[str, ...], ...]:
    sentences = typed(record[name], list, name)
    if sentences and all(isinstance(word, str) for word in sentences):
        if name == "sentences":
            raise DataError(
                '`sentences` must be lists of words, such as [["It", "works", "."]], not strings.'
            )
        sentences = [sentences]
    words = tuple(tuple(typed(word, str, name) for word in typed(words, list, name)) for words in sentences)
    pieces, size = record.get("subtoken_map"), sum(map(len, words))
    if isinstance(pieces, list) and len(pieces) == size and pieces != list(range(size)):
        raise DataError("`subtoken_map` shows that these are subwords. Give the file that has whole words.")
    return words


def _clusters(record: dict[str, Any], field: str) -> tuple[tuple[Span, ...], ...]:
    chains = () if record.get(field) is None else typed(record[field], list, field)
    return tuple(_spans(chain, field) for chain in chains)


def _preco_clusters(chains: Any, sentences: Sequence[Sequence[str]]) -> tuple[tuple[Span, ...], ...]:
    """PreCo's mentions are [sentence, start, end], with the end left out."""
    openings = list(accumulate(map(len, sentences), initial=0))

    def span(mention: Any) -> Span:
        if not is_list_of(mention, int, int, int):
            raise DataError(f"`{PRECO}` has {quoted(mention)} where PreCo's [sentence, start, end] belongs.")
        sentence, start, end = mention
        if not (0 <= sentence < len(sentences) and 0 <= start < end <= len(sentences[sentence])):
            raise DataError(
                f"`{PRECO}` has {mention}, which is no span of a sentence. "
                "Count sentences and their words from 0, and leave the end out."
            )
        return Span(openings[sentence] + start, openings[sentence] + end - 1)

    return tuple(
        tuple(map(span, typed(chain, list, PRECO))) for chain in as_index(typed(chains, list, PRECO))
    )


def _speakers(record: dict[str, Any]) -> tuple[str | None, ...] | None:
    if record.get("speakers") in (None, []):
        return None
    speakers = typed(record["speakers"], list, "speakers")
    if all(isinstance(sentence, list) for sentence in speakers):
        speakers = [speaker for sentence in speakers for speaker in sentence]
    return tuple(None if speaker is None else known(as_label(speaker, "speakers")) for speaker in speakers)


def _spans(value: Any, name: str) -> tuple[Span, ...]:
    return tuple(Span(*row) for row in _rows(value, (int, int), name))


def _rows(value: Any, kinds: tuple[Any, ...], name: str) -> list[list[Any]]:
    for row in typed(value, list, name):
        if not isinstance(row, list) or len(row) != len(kinds):
            raise DataError(f"`{name}` has {quoted(row)} where a list of {len(kinds)} values belongs.")
        row[:] = [typed(cell, kind, name) for cell, kind in zip(row, kinds, strict=True)]
    return value  # type: ignore[no-any-return]


def typed(value: Any, kind: Any, name: str) -> Any:
    """`value`, if it is of that kind. Otherwise an error names its field."""
    if isinstance(value, kind) and not isinstance(value, bool):
        return value
    wanted = kind[0] if isinstance(kind, tuple) else kind
    if wanted is int and type(number := as_index(value)) is int:
        return number
    raise DataError(f"`{name}` has {quoted(value)} where {_WORDING[wanted]} belongs.")


def as_label(value: Any, name: str) -> str:
    return str(typed(as_index(value) if isinstance(value, float) else value, (str, int), name))
