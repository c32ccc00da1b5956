"""GICoref: texts by and about trans and non-binary people. Only mentions of people are labelled."""

import re
from collections.abc import Sequence
from pathlib import Path

from ...core.document import Document
from ..faults import Faults
from ..formats import conll
from ..textfile import bare_name, read_text
from ..validation import validated
from .download import Source
from .entry import Entry

FILE = "GICoref/coref.combo.conll"
STAR = re.compile(r"(?<=\d)\*(?=[^\t\n]*$)", re.MULTILINE)  # follows a few chains' numbers, as in `(1*)`


def read_gicoref(paths: Sequence[Path], faults: Faults) -> list[Document]:
    documents = []
    for path in paths:
        with faults.reading(path):
            parsed = conll.parse(STAR.sub("", read_text(path, faults)), bare_name(path), faults)
            documents += [validated(document, faults, line, repair=True) for line, document in parsed]
    return documents


GICOREF = Entry(
    "Texts by and about trans and non-binary people",
    "BSD-3-Clause",
    "GICoref: Cao and Daumé III (2020)",
    "gicoref",
    lambda _: {"test": [FILE]},
    (
        Source(
            "TristaCao/into_inclusivecoref/1121bef66c84f28caca0e171caa47873c92a7005/",
            lambda _: [FILE],
            "2c5e37f67d8928f6303efc9215bfb36cad40d1d2e756058463a7f8849b49ead8",
        ),
    ),
    read_gicoref,
    kind="gicoref",
    singletons=True,
)
