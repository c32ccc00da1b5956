"""JSON Lines of raw text: `text`, and `clusters` of [start, end] by character, with the end left out."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from ...document import Document
from ...errors import DataError
from ..faults import Faults, quoted
from ..offsets import Marked, as_code_points, from_offsets, with_speakers
from ..validation import as_index


def read_text_record(
    record: Mapping[str, Any], key: str, field: str, line: int, faults: Faults, language: str
) -> Document:
    """A mention may also be an object with `start` and `end`, as `predict --json` prints it."""
    text, given = record["text"], record.get(field) or []
    if not isinstance(text, str):
        raise DataError(f"`text` has {quoted(text)} where a string belongs.")
    if not isinstance(given, list) or not all(isinstance(chain, list) for chain in given):
        raise DataError(f"`{field}` has {quoted(given)} where a list of chains belongs.")
    marked = [[_marked(own, field, line) for own in chain] for chain in given]
    moved = iter(as_code_points(text, [own for chain in marked for own in chain], faults))
    chains = [[next(moved) for _ in chain] for chain in marked]
    _refuse_other_counting(text, [own for chain in chains for own in chain])
    document = from_offsets(key, text, chains, faults, language)
    return document if record.get("speakers") is None else with_speakers(document, record["speakers"])


def _marked(given: Any, field: str, line: int) -> Marked:
    ends = as_index([given.get("start"), given.get("end")] if isinstance(given, dict) else given)
    if not isinstance(ends, list) or list(map(type, ends)) != [int, int]:
        raise DataError(f"`{field}` has {quoted(given)} where [start, end] belongs.")
    quote = given.get("text") if isinstance(given, dict) else None
    return Marked(ends[0], ends[1], line, quote if isinstance(quote, str) else None)


def _refuse_other_counting(text: str, mentions: Sequence[Marked]) -> None:
    """Bare offsets quote nothing. But if they count words, or include their ends, most end inside a word."""
    inside = [
        own
        for own in mentions
        if own.quote is None and re.fullmatch("[A-Za-z]{2}", text[own.end - 1 : own.end + 1])
    ]
    if len(inside) > max(1, len(mentions) / 2):
        raise DataError(
            f"{len(inside)} of {len(mentions)} mentions end inside a word, such as "
            f"{quoted(text[inside[0].start : inside[0].end])}. Give them as `text[start:end]` in Python: "
            "by character and not by word or UTF-16 unit, and with the end left out."
        )
