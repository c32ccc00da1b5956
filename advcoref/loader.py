"""Any corpus as a typed `datasets.DatasetDict`, and back to documents."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, fields
from os import PathLike
from typing import Any

from datasets import Dataset, DatasetDict, Features, List, Value

from .core.document import Document, Entity, MentionLabel, Span, Syntax, TypedLink
from .core.errors import unknown
from .data.corpus import Corpus, open_corpus
from .data.formats.gap import COLUMNS, GapExample
from .data.formats.jsonlines import to_record
from .data.formats.ontonotes_rows import is_row, read_row
from .leakage import rename_documents, rename_gap

NO_LEAKAGE = "no-leakage"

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
    conll_header=_TEXT,
)
_GAP_TYPES = {"offset": _INDEX, "coref": _LABEL}
GAP_FEATURES = Features(
    {
        column.name: _GAP_TYPES.get(column.name.partition("_")[2], _TEXT)
        for column in fields(GapExample)[: len(COLUMNS)]
    }
)


def load_corpus(
    name: str | PathLike[str] | None = None,
    variant: str | None = None,
    *,
    seed: int = 0,
    train_data: str | PathLike[str] | None = None,
    split_seed: int | None = None,
) -> DatasetDict:
    """Load a named corpus, a CoNLL-2012 tree, a folder of splits or one file.

    Args:
        variant: `no-leakage` renames every split but `train`, with names that `seed` draws.
        train_data: the text that lacks those names. By default the corpus's own, or the default corpus's.
        split_seed: parts one file 80/10/10. Otherwise it is the split `train`, or `test` if it is renamed.
    """
    if variant not in (None, NO_LEAKAGE):
        raise unknown("variant", str(variant), [NO_LEAKAGE])
    corpus = open_corpus(name, split_seed=split_seed)
    train = _training_text(corpus, train_data) if variant else None
    splits = corpus.splits if corpus.is_split else ("test" if variant else "train",)
    return DatasetDict(
        {name: _split(corpus, name, None if name == "train" else train, seed) for name in splits}
    )


def _split(corpus: Corpus, split: str, train: list[Document] | None, seed: int) -> Dataset:
    """Given `train`, the split is renamed."""
    if corpus.is_gap:
        examples = corpus.gap_examples(split)
        examples = examples if train is None else rename_gap(examples, train, seed=seed).examples
        return _dataset(list(map(asdict, examples)), GAP_FEATURES)
    documents = corpus.documents(split)
    documents = documents if train is None else rename_documents(documents, train, seed=seed).documents
    return _dataset(list(map(_row, documents)), DOCUMENT_FEATURES)


def _training_text(corpus: Corpus, train_data: str | PathLike[str] | None) -> list[Document]:
    if train_data is None and not corpus.is_gap and corpus.is_split and "train" in corpus.splits:
        return corpus.documents("train")
    return open_corpus(train_data).documents("train")


def to_documents(dataset: Iterable[Mapping[str, Any]]) -> list[Document]:
    """The documents of a split of `load_corpus`, after any `map` or `filter`, or of the Hub's OntoNotes."""
    return [document for row in dataset for document in (read_row(row) if is_row(row) else [_document(row)])]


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
        conll_header=row.get("conll_header"),
    )
