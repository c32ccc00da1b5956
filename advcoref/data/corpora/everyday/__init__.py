"""Everyday: short made-up texts that any reader gets right, by the capability that each needs.

In the files, a line `# capability` heads its texts, one to a line. `[words]a` marks a mention, and those with
one letter corefer. Annotation schemes differ on whether a mention includes the words in `{braces}`, or its
title, so either span counts. Every text has a link to make and one to avoid.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ....core.document import Document, MentionLabel, Span, sort_clusters
from ....text.languages import english
from ....text.tokens import tokenize
from ...faults import Faults
from ...textfile import read_lines
from ..entry import Entry

CAPABILITIES = {
    "coordination": "Coordination",
    "surnames": "Shared surnames",
    "titles": "Titles",
    "appositives": "Appositives, dates",
    "reflexives": "Reflexives",
    "number": "Number",
    "speech": "Quoted speech",
    "capitals": "Capitals",
}
_CORE = "core"  # a mention's label: how many words at its start and at its end are optional
_MARK = re.compile(r"(\[|\][a-z]|[{}])")
_OPTIONAL_OPENERS = english.TITLES | {"executive", "nurse"}


def read_everyday(paths: Sequence[Path], faults: Faults) -> list[Document]:
    """A document for each text. Its genre is its capability."""
    documents, counts = [], Counter[str]()
    for path in paths:
        capability = ""
        for line in filter(None, map(str.strip, read_lines(path))):
            if line.startswith("#"):
                capability = line.removeprefix("#").strip()
                continue
            counts[capability] += 1
            key = f"{path.stem}-{capability}-{counts[capability]}"
            documents.append(replace(_document(line, key), genre=capability))
    return documents


def _document(marked: str, key: str) -> Document:
    text, opened = "", list[int]()
    characters = defaultdict[str, list[tuple[int, int]]](list)  # by letter, and those in braces under }
    for piece in _MARK.split(marked):
        if piece in ("[", "{"):
            opened.append(len(text))
        elif _MARK.fullmatch(piece):
            characters[piece[-1]].append((opened.pop(), len(text)))
        else:
            text += piece
    tokens = tokenize(text, key)
    spans = {letter: [tokens.span_at(*bounds) for bounds in listed] for letter, listed in characters.items()}
    in_braces = spans.pop("}", [])
    document = replace(tokens.document, clusters=sort_clusters(spans.values()))
    labels = []
    for start, end in document.mentions:
        optional = [span for span in in_braces if not span.start <= start <= end <= span.end]
        core = [at for at in range(start, end + 1) if not any(a <= at <= b for a, b in optional)]
        while len(core) > 1 and document.words[core[0]].lower().removesuffix(".") in _OPTIONAL_OPENERS:
            del core[0]
        labels.append(MentionLabel(start, end, _CORE, f"{core[0] - start} {end - core[-1]}"))
    return replace(document, mention_labels=tuple(labels))


def cores(document: Document) -> dict[Span, Span]:
    """For each mention, the words that a span must include to stand for it."""
    margins = {Span(*label[:2]): label.value.split() for label in document.mention_labels}
    return {
        span: Span(span.start + int(left), span.end - int(right)) for span, (left, right) in margins.items()
    }


EVERYDAY = Entry(
    "Short model-written texts that any reader gets right, by capability",
    "Apache-2.0",
    "Written and labelled by a language model for advcoref. Its people and events are invented.",
    "everyday",
    lambda _: {"dev": ["dev.txt"], "test": ["test.txt"]},
    read=read_everyday,
    kind="everyday",
    singletons=True,
)
