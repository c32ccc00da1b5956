"""OntoGUM: GUM's English documents, with chains in OntoNotes' scheme."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ...core.document import Document
from ...core.errors import DataError
from ..faults import Faults
from ..formats.documents import read_files
from ..textfile import read_text
from .download import Source
from .entry import SPLITS, Entry, SplitFiles, every_file

ONTOGUM_CHAINS = "coref/ontogum/conllu"
NON_COMMERCIAL_GENRES = ("essay", "fiction", "letter", "podcast", "whow")


def ontogum_splits(folder: Path) -> SplitFiles:
    """Reddit's documents are left out, since GUM withholds their text."""
    sections = dict(re.findall(r"^## (\w+)\n([^#]*)", read_text(folder / "splits.md"), re.MULTILINE))
    return {
        split: [
            f"{ONTOGUM_CHAINS}/{name}.conllu" for name in re.findall(r"GUM_(?!reddit)\w+", sections[split])
        ]
        for split in SPLITS
        if split in sections
    }


def open_splits(folder: Path) -> SplitFiles:
    return {
        split: [file for file in files if Path(file).name.split("_")[1] not in NON_COMMERCIAL_GENRES]
        for split, files in ontogum_splits(folder).items()
    }


def ontogum_types(chains: str) -> str:
    return chains.replace(ONTOGUM_CHAINS, "dep")


def read_ontogum(paths: Sequence[Path], faults: Faults) -> list[Document]:
    """OntoGUM's chains, with the types, names and markables that GUM gives the same words."""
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
            documents.append(
                replace(document, entities=gum.entities, mention_labels=labels, markables=gum.markables)
            )
    return documents


_GUM = "amir-zeldes/gum/72ce5ac14978a324c2fd18d49484e65292cbe316/"


ONTOGUM = Entry(
    "English in many genres, in OntoNotes' scheme",
    "CC BY 4.0 (labels); the texts vary, and some are CC BY-NC-SA",
    "OntoGUM: Zhu, Pradhan and Zeldes (2021), from GUM (Zeldes 2017), labelled at Georgetown University",
    "ontogum",
    ontogum_splits,
    (
        Source(
            _GUM,
            lambda _: ["splits.md"],
            "ad53909232ece4b7f9551a8a6710934ca7ee6965b5d97c62d46638921e025923",
        ),
        Source(
            _GUM,
            every_file(ontogum_splits, ontogum_types),
            "41e7a84ae860e9aea519e68a7ec3636ccb5cf0dac6f0a11a4a8deb1f3a00b758",
        ),
    ),
    read_ontogum,
    model_licence="cc-by-nc-sa-4.0",
)

ONTOGUM_OPEN = replace(
    ONTOGUM,
    summary="OntoGUM's ten genres whose texts allow commercial use",
    licence="CC BY 4.0 (labels); the texts are under CC BY-SA 3.0 (biographies, travel guides), "
    "CC BY 2.5 (news, interviews), CC BY 4.0 (academic, court), "
    "and CC BY, CC BY-SA or no copyright (conversation, speech, textbook, vlog: see UD_English-GUM)",
    splits=open_splits,
    model_licence="cc-by-sa-4.0",
)
