"""WinoBias: sentences about occupations, with and against gender stereotypes."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ...core.document import Document
from ..faults import Faults
from ..formats.documents import read_files
from .download import Source
from .entry import Entry, SplitFiles, every_file


def winobias_splits(folder: Path) -> SplitFiles:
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


WINOBIAS = Entry(
    "Occupations with and against gender stereotypes",
    "MIT",
    "WinoBias: Zhao, Wang, Yatskar, Ordonez and Chang (2018)",
    "winobias",
    winobias_splits,
    (
        Source(
            "uclanlp/corefBias/0bce984dd081bbc10b0622f326727a024c607895/WinoBias/wino/",
            every_file(winobias_splits),
            "041a0aec4f3dc6a603c95ca88647f22b841568095db5b30099419c094a922286",
        ),
    ),
    read_winobias,
    kind="winobias",
)
