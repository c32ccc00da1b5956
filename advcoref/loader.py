"""Any corpus as a typed `datasets.DatasetDict`, and back to documents."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, fields
from os import PathLike
from typing import Any

from datasets import Dataset, DatasetDict, Features, List, Value

from .data.corpus import Corpus, open_corpus
from .data.gap import GapExample
from .data.jsonlines import to_record
from .document import Document, Entity, MentionLabel, Span, Syntax, TypedLink
from .errors import unknown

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


def load_corpus(
    name: str | PathLike[str] | None = None,
    variant: str | None = None,
    *,
    seed: int = 0,
    train_data: str | PathLike[str] | None = None,
    split_seed: int | None = None,
) -> DatasetDict:
    """Load a named corpus, a CoNLL-2012 tree, a folder of splits or one file.

    One file is the split `train`, as in `datasets.load_dataset`, unless `split_seed` parts it 80/10/10.
    The variant `no-leakage` renames every split but `train` with names, drawn by `seed`, that the training
    text lacks. That text is `train_data`'s, or else the corpus's own, or else the default corpus's.
    One file that is renamed is the split `test`.
    """
    if variant not in (None, NO_LEAKAGE):
        raise unknown("variant", str(variant), [NO_LEAKAGE])
    corpus = open_corpus(name, split_seed=split_seed)
    return to_datasets(corpus, _training_text(corpus, train_data) if variant else None, seed)


def to_datasets(corpus: Corpus, train: list[Document] | None = None, seed: int = 0) -> DatasetDict:
    """`load_corpus` for a corpus that is open already. Given `train`, the held-out splits are renamed."""
    splits = corpus.splits if corpus.is_split else ("train" if train is None else "test",)
    load = _gap_split if corpus.kind == "gap" else _document_split
    return DatasetDict(
        {split: load(corpus, split, None if split == "train" else train, seed) for split in splits}
    )


def _training_text(corpus: Corpus, train_data: str | PathLike[str] | None) -> list[Document]:
    if train_data is None and corpus.kind == "clusters" and corpus.is_split and "train" in corpus.splits:
        return corpus.documents("train")
    return open_corpus(train_data).documents("train")


def _gap_split(corpus: Corpus, split: str, train: list[Document] | None, seed: int) -> Dataset:
    examples: Sequence[GapExample] = corpus.gap_examples(split)
    if train is not None:
        from .leakage import rename_gap

        examples = rename_gap(examples, train, seed=seed).examples
    return _dataset([asdict(example) for example in examples], GAP_FEATURES)


def _document_split(corpus: Corpus, split: str, train: list[Document] | None, seed: int) -> Dataset:
    documents: Sequence[Document] = corpus.documents(split)
    if train is not None:
        from .leakage import rename_documents

        documents = rename_documents(documents, train, seed=seed).documents
    return _dataset([_row(document) for document in documents], DOCUMENT_FEATURES)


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
