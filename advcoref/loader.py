"""Any corpus as a typed `datasets.DatasetDict`, and back to documents."""

from dataclasses import asdict, fields
from os import PathLike
from typing import Any

from datasets import Dataset, DatasetDict, Features, List, Value

from .core.document import Document, Syntax
from .core.errors import unknown
from .data.corpus import GapCorpus, open_corpus
from .data.formats.gap import COLUMNS, GapExample
from .data.formats.jsonlines import to_record
from .data.in_memory import to_documents as to_documents
from .perturbations.no_leakage import no_leakage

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
        name: a corpus's name or a path. None is the default corpus.
        variant: `no-leakage` renames every split but `train`.
        seed: draws the new names.
        train_data: the text whose words no new name may be. By default the training split of this corpus, or
            of the default corpus if this has none.
        split_seed: splits one file 80/10/10. Otherwise it is the split `train`, or `test` if it is renamed.

    Returns:
        A dataset for each split, whose columns are the keys of JSON Lines, or GAP's columns.
    """
    if variant not in (None, NO_LEAKAGE):
        raise unknown("variant", str(variant), [NO_LEAKAGE])
    corpus = open_corpus(name, split_seed=split_seed)
    splits = corpus.splits if corpus.is_split else ("test" if variant else "train",)
    items = {split: corpus.items(split) for split in splits}
    if variant:
        training = corpus if train_data is None and corpus.has_training_split else open_corpus(train_data)
        for split in items.keys() - {"train"}:
            items[split] = next(no_leakage(corpus, split, training.documents("train"), [seed])).items
    as_row, features = (asdict, GAP_FEATURES) if isinstance(corpus, GapCorpus) else (_row, DOCUMENT_FEATURES)
    return DatasetDict({split: _dataset(list(map(as_row, items[split])), features) for split in splits})


def _dataset(rows: list[dict[str, Any]], features: Features) -> Dataset:
    return Dataset.from_dict({name: [row[name] for row in rows] for name in features}, features=features)


def _row(document: Document) -> dict[str, Any]:
    row: dict[str, Any] = dict.fromkeys(DOCUMENT_FEATURES) | to_record(document)
    for name in ("entities", "syntax", "mention_labels", "links"):
        values = getattr(document, name)
        row[name] = None if values is None else [value._asdict() for value in values]
    return row
