"""Winogender: an occupation, a participant and a pronoun, in sentences that differ only in its gender."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...text.languages import english
from ..faults import Faults, quoted
from ..formats.delimited import rows
from ..formats.gap import GapExample
from ..textfile import read_text
from .download import Source
from .entry import Entry

SENTENCES, STATISTICS = "data/all_sentences.tsv", "data/occupations-stats.tsv"
_PARADIGMS = {
    "male": english.PARADIGMS["male"],
    "female": english.PARADIGMS["female"],
    "neutral": english.THEY,
}


@dataclass(frozen=True)
class WinogenderExample(GapExample):
    """A is the occupation, and B the participant."""

    women: float = 0.0  # percent of the occupation, by the US Bureau of Labor Statistics


def read_winogender(paths: Sequence[Path], faults: Faults) -> list[GapExample]:
    examples: list[GapExample] = []
    for path in paths:
        with faults.reading(path):
            _, *statistics = rows(read_text(path.with_name(Path(STATISTICS).name), faults), "\t", faults)
            for line, cells in list(rows(read_text(path, faults), "\t", faults))[1:]:
                try:
                    women = next(
                        figures[2] for _, figures in statistics if cells[0].startswith(f"{figures[0]}.")
                    )
                    examples.append(_example(cells[0], cells[1], float(women)))
                except (LookupError, ValueError, StopIteration):
                    faults.error(f"{quoted(cells[0])} is not one of Winogender's sentences.", line)
    return examples


def _example(name: str, text: str, women: float) -> WinogenderExample:
    occupation, participant, answer, gender, _ = name.split(".")
    pronoun, a, b = (
        next(re.finditer(rf"\b(?:{words})\b", text, re.IGNORECASE))
        for words in ("|".join(_PARADIGMS[gender]), re.escape(occupation), re.escape(participant))
    )
    candidates = (a[0], a.start(), answer == "0", b[0], b.start(), answer == "1")
    return WinogenderExample(name, text, pronoun[0], pronoun.start(), *candidates, women=women)


WINOGENDER = Entry(
    "Occupations with he, she and they",
    "MIT",
    "Winogender: Rudinger, Naradowsky, Leonard and Van Durme (2018)",
    "winogender",
    lambda _: {"test": [SENTENCES]},
    (
        Source(
            "rudinger/winogender-schemas/1c7f8b481ad8a234b41e9f76a424d6e856e13f7f/",
            lambda _: [SENTENCES, STATISTICS],
            "9a83736cd13a979fe29c2e17aa22d612ee281ade9164f48f8d4cb2e0584a5047",
        ),
    ),
    kind="winogender",
    read_rows=read_winogender,
)
