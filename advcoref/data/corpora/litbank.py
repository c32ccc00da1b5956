"""LitBank: the openings of 100 English novels, in ten folds."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ...core.document import Document, Entity, Span
from ...core.errors import DataError
from ...text.languages import english
from ..faults import Faults
from ..formats.documents import read_files
from ..name_spans import grown, typed_name, without_overlaps
from ..textfile import read_lines, read_text
from .download import Source
from .entry import SPLITS, Entry, SplitFiles, every_file

LITBANK_FOLDS = 10


def litbank_lists(fold: int) -> dict[str, str]:
    return {split: f"litbank_tenfold_splits/{fold}/{split}.ids" for split in SPLITS}


def litbank_splits(folder: Path, fold: int = 0) -> SplitFiles:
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
                sentences = document.sentence_spans
                span = Span(sentences[first].start + start, sentences[last].start + end)
            except (ValueError, IndexError) as error:
                raise DataError(f"this mention is no span of {document.doc_key}.", path, number) from error
            names.append(_capitalised_name(document.words, span, row[-2]))
    return without_overlaps(name for name in names if name)


def _capitalised_name(words: Sequence[str], mention: Span, kind: str) -> Entity | None:
    """LitBank has no tags, so a name is the first run of capitalised words in a mention labelled proper."""
    inside = range(mention.start, min(mention.end + 1, len(words)))

    def capital(word: int) -> bool:
        text = words[word] if word in inside else ""
        return text[:1].isupper() and text.lower() not in english.NAME_DETERMINERS

    first = next(filter(capital, inside), None)
    if first is None:
        return None
    return typed_name(words, grown(words, first, capital), mention, "PERSON" if kind == "PER" else kind)


_FOLD_LISTS = [name for fold in range(LITBANK_FOLDS) for name in litbank_lists(fold).values()]


LITBANK = Entry(
    "100 English novels' openings, with singletons; litbank:N is fold N",
    "CC BY 4.0",
    "LitBank: Bamman, Lewke and Mansoor (2020)",
    "litbank",
    litbank_splits,
    (
        Source(
            "dbamman/lrec2020-coref/e30de53743d36d1ea2c9e7292c69477fa332713c/data/",
            lambda _: _FOLD_LISTS,
            "7f6d68b9031dde83abedb24e46b9a2fc02acf4e40db611e6009bbac9fb6507bc",
        ),
        Source(
            "dbamman/litbank/3e50db0ffc033d7ccbb94f4d88f6b99210328ed8/",
            every_file(litbank_splits, litbank_types),
            "db4b6732493b6bc0dce03769a563f199dff802dafd1281848793b8af9e4598f4",
        ),
    ),
    read_litbank,
    singletons=True,
    folds=LITBANK_FOLDS,
    model_licence="cc-by-4.0",
)
