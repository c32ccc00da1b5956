"""Any corpus as a typed `datasets.DatasetDict`, and back to documents."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, fields
from os import PathLike
from typing import Any

from datasets import Dataset, DatasetDict, Features, List, Value

from .data.corpus import open_corpus
from .data.gap import GapExample
from .data.jsonlines import to_record
from .document import Document, Entity, MentionLabel, Span, Syntax, TypedLink

_TEXT, _INDEX, _LABEL = Value("string"), Value("int32"), Value("bool")
_SPAN = List(_INDEX, length=2)
DOCUMENT_FEATURES = Features(
    doc_key=_TEXT,
    sentences=List(List(_TEXT)),
    clusters=List(List(_SPAN)),
    genre=_TEXT,
    speakers=List(List(_TEXT)),
    entities=List({"start": _INDEX, "end": _INDEX, "type": _TEXT}),
    syntax=List({name: _INDEX if name == "head" else _TEXT for name in Syntax._fields}),
    turns=List(_INDEX),
    mention_labels=List({"start": _INDEX, "end": _INDEX, "name": _TEXT, "value": _TEXT}),
    links=List({"anaphor": _SPAN, "antecedent": _SPAN, "type": _TEXT}),
)
GAP_FEATURES = Features(
    {
        field.name: _INDEX
        if field.name.endswith("_offset")
        else _LABEL
        if field.name.endswith("_coref")
        else _TEXT
        for field in fields(GapExample)
    }
)


def load_corpus(name: str | PathLike[str] | None = None, *, split_seed: int | None = None) -> DatasetDict:
    """Load a named corpus, a CoNLL-2012 tree, a folder of splits or one file."""
    corpus = open_corpus(name, split_seed=split_seed)
    if corpus.kind == "gap":
        return DatasetDict(
            {
                split: _dataset([asdict(row) for row in corpus.gap_examples(split)], GAP_FEATURES)
                for split in corpus.splits
            }
        )
    return DatasetDict(
        {
            split: _dataset([_row(row) for row in corpus.documents(split)], DOCUMENT_FEATURES)
            for split in corpus.splits
        }
    )


def to_documents(dataset: Iterable[Mapping[str, Any]]) -> list[Document]:
    """The documents of one split of `load_corpus`, after any `map` or `filter`."""
    return [_document(row) for row in dataset]


def _dataset(rows: Sequence[Mapping[str, Any]], features: Features) -> Dataset:
    return Dataset.from_dict({name: [row[name] for row in rows] for name in features}, features=features)


def _row(document: Document) -> dict[str, Any]:
    row: dict[str, Any] = dict.fromkeys(DOCUMENT_FEATURES) | to_record(document)
    for name in ("entities", "syntax", "mention_labels", "links"):
        values = getattr(document, name)
        row[name] = None if values is None else [value._asdict() for value in values]
    return row


def _document(row: Mapping[str, Any]) -> Document:
    speakers, entities, syntax, turns = (
        row.get(name) for name in ("speakers", "entities", "syntax", "turns")
    )
    return Document(
        row["doc_key"],
        tuple(map(tuple, row["sentences"])),
        tuple(tuple(Span(*mention) for mention in cluster) for cluster in row.get("clusters") or ()),
        row.get("genre"),
        speakers=None
        if speakers is None
        else tuple(speaker for sentence in speakers for speaker in sentence),
        entities=None if entities is None else tuple(Entity(**name) for name in entities),
        syntax=None if syntax is None else tuple(Syntax(**word) for word in syntax),
        turns=None if turns is None else tuple(turns),
        mention_labels=tuple(MentionLabel(**label) for label in row.get("mention_labels") or ()),
        links=tuple(
            TypedLink(Span(*link["anaphor"]), Span(*link["antecedent"]), link["type"])
            for link in row.get("links") or ()
        ),
    )
