"""How each published corpus lays out its files, and what its documents need beyond their format."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..document import Document, Entity, Span
from ..errors import DataError
from .faults import Faults
from .formats import read_files
from .name_spans import ARTICLES, grown, typed_name, without_overlaps
from .textfile import read_lines, read_text

SPLITS = ("train", "dev", "test")
Splits = dict[str, list[str]]  # each split's files, relative to the corpus's folder

ONTOGUM_CHAINS = "coref/ontogum/conllu"
LITBANK_FOLDS = 10
DETERMINERS = (*ARTICLES, "this", "that", "my", "our", "his", "her")
# The split lists five files that the pinned repository lacks.
ANCOR_ABSENT = {"014_C-6.tei", "023_C.tei", *(f"CO2_ESLO_00{number}_C.tei" for number in (1, 2, 3))}


def ontogum_splits(folder: Path) -> Splits:
    """Reddit's documents are left out, since GUM withholds their text."""
    sections = dict(re.findall(r"^## (\w+)\n([^#]*)", read_text(folder / "splits.md"), re.MULTILINE))
    return {
        split: [
            f"{ONTOGUM_CHAINS}/{name}.conllu" for name in re.findall(r"GUM_(?!reddit)\w+", sections[split])
        ]
        for split in SPLITS
        if split in sections
    }


def ontogum_types(chains: str) -> str:
    return chains.replace(ONTOGUM_CHAINS, "dep")


def read_ontogum(paths: Sequence[Path], faults: Faults) -> list[Document]:
    """OntoGUM's chains, with the types and names of GUM's own annotation of the same words."""
    documents = []
    for path in paths:
        typed_path = path.parents[3] / "dep" / path.name
        # GUM's own chains are not used, so neither are the notices about them.
        typed = read_files([typed_path], Faults(errors=faults.errors), repair=False)
        for document, gum in zip(read_files([path], faults), typed, strict=False):
            if gum.words != document.words:
                raise DataError(f"has other words than {path}.", typed_path)
            mentions = set(document.mentions)
            labels = tuple(label for label in gum.mention_labels if (label.start, label.end) in mentions)
            documents.append(replace(document, entities=gum.entities, mention_labels=labels))
    return documents


def litbank_lists(fold: int) -> dict[str, str]:
    return {split: f"litbank_tenfold_splits/{fold}/{split}.ids" for split in SPLITS}


def litbank_splits(folder: Path, fold: int = 0) -> Splits:
    return {
        split: [f"coref/conll/{Path(name).stem}.conll" for name in read_text(folder / listing).split()]
        for split, listing in litbank_lists(fold).items()
    }


def litbank_types(chains: str) -> str:
    return f"coref/tsv/{Path(chains).stem}.ann"


def read_litbank(paths: Sequence[Path], faults: Faults) -> list[Document]:
    return [
        replace(document, entities=_litbank_names(document, path.parents[2] / litbank_types(path.name)))
        for path in paths
        for document in read_files([path], faults)
    ]


def _litbank_names(document: Document, path: Path) -> tuple[Entity, ...]:
    names = []
    for number, line in enumerate(read_lines(path), 1):
        row = line.split("\t")
        if row[0] == "MENTION" and row[-1] == "PROP":
            try:
                first, start, last, end = map(int, row[2:6])
                span = Span(
                    document.sentence_spans[first].start + start, document.sentence_spans[last].start + end
                )
            except (ValueError, IndexError) as error:
                raise DataError(f"this mention is no span of {document.doc_key}.", path, number) from error
            names.append(_capitalised_name(document.words, span, row[-2]))
    return without_overlaps(name for name in names if name)


def _capitalised_name(words: Sequence[str], mention: Span, kind: str) -> Entity | None:
    """LitBank has no tags, so a name is the first run of capitalised words in a mention labelled proper."""
    inside = range(mention.start, min(mention.end + 1, len(words)))

    def capital(word: int) -> bool:
        return word in inside and words[word][:1].isupper() and words[word].lower() not in DETERMINERS

    first = next(filter(capital, inside), None)
    if first is None:
        return None
    return typed_name(words, grown(words, first, capital), mention, "PERSON" if kind == "PER" else kind)


def winobias_splits(folder: Path) -> Splits:
    conditions = [f"type{kind}_{bias}" for kind in (1, 2) for bias in ("pro", "anti")]
    return {
        split: [f"data/conll_format/{split}_{condition}_stereotype.v4_auto_conll" for condition in conditions]
        for split in ("dev", "test")
    }


def read_winobias(paths: Sequence[Path], faults: Faults) -> list[Document]:
    """The genre is the condition, as in `type1_pro`. The files' speaker and name columns are placeholders."""
    return [
        replace(document, genre="_".join(path.name.split("_")[1:3]), speakers=None, entities=None)
        for path in paths
        for document in read_files([path], faults)
    ]


def ancor_splits(folder: Path) -> Splits:
    try:
        listed = json.loads(read_text(folder / "ancor.json"))["subcorpora"]
        return {
            split: [f"{_ancor_folder(name)}/{name}" for name in listed[split] if name not in ANCOR_ABSENT]
            for split in SPLITS
        }
    except (ValueError, KeyError, TypeError) as error:
        raise DataError("does not list ANCOR's train, dev and test files.", folder / "ancor.json") from error


def _ancor_folder(name: str) -> str:
    if re.match(r"\d[A-Z]{2}", name):
        return "OTG"
    return "UBS" if re.match(r"\d{3}_0000", name) else "ESLO_ANCOR"
