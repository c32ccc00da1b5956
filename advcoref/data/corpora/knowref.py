"""KnowRef: sentences whose two candidates have one gender, so that only knowledge tells them apart."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..faults import Faults
from ..formats.gap import GapExample
from ..formats.jsonlines import records
from ..textfile import read_text
from .download import Source
from .entry import Entry

FILE = "Knowref_dataset/knowref_test.json"
PRONOUN = re.compile(r"\[(\w+)\]")


def read_knowref(paths: Sequence[Path], faults: Faults) -> list[GapExample]:
    """IDs are `knowref-1` and so on, by place in the file, since the file's own repeat."""
    examples = []
    for path in paths:
        with faults.reading(path):
            for number, (line, record) in enumerate(records(read_text(path, faults), faults), 1):
                try:
                    example = _example(f"knowref-{number}", record)
                except (LookupError, TypeError) as error:
                    faults.error(f"this is not one of KnowRef's records ({error!r}).", line)
                    continue
                if example:
                    examples.append(example)
                else:
                    faults.notice(
                        "left out a sentence that lacks its pronoun or two distinct candidates.", line
                    )
    return examples


def _example(name: str, record: dict[str, Any]) -> GapExample | None:
    # `correct_candidate_idx` contradicts the sentences in a quarter of the records.
    a, b, correct = (record[field][0] for field in ("candidate0", "candidate1", "correct_candidate"))
    marked = record["sentence_with_pronoun"]
    if not (pronoun := PRONOUN.search(marked)) or a == b or correct not in (a, b):
        return None
    text, at = PRONOUN.sub(r"\1", marked), pronoun.start()
    taken, offsets = set(range(at, at + len(pronoun[1]))), {}
    for candidate in sorted((a, b), key=len, reverse=True):  # one name may be part of the other
        occurrences = [match.span() for match in re.finditer(rf"(?<!\w){re.escape(candidate)}(?!\w)", text)]
        if not (free := [span for span in occurrences if taken.isdisjoint(range(*span))]):
            return None
        start, stop = min(free, key=lambda span: (span[0] > at, abs(span[0] - at)))
        offsets[candidate] = start
        taken.update(range(start, stop))
    return GapExample(name, text, pronoun[1], at, a, offsets[a], correct == a, b, offsets[b], correct == b)


KNOWREF = Entry(
    "Pronouns that gender and number do not settle",
    "CC BY-SA 3.0",
    "KnowRef: Emami, Trichelair, Trischler, Suleman, Schulz and Cheung (2019)",
    "knowref",
    lambda _: {"test": [FILE]},
    (
        Source(
            "aemami1/KnowRef/4446bacfcb4ad0ba972df87dbc8f02baeb0da919/",
            lambda _: [FILE],
            "64766d01d1f6fb33a1482557ef05a5f333a37661aaa5a970cac29dde66d588d2",
        ),
    ),
    kind="knowref",
    read_rows=read_knowref,
)
