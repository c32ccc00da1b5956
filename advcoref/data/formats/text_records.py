"""JSON Lines of raw text: `text`, and `clusters` of [start, end] by character, with the end left out."""

from collections.abc import Mapping
from typing import Any

from ...core.document import Document
from ...core.errors import DataError
from ..counting import find_counting
from ..faults import Faults, quoted
from ..offsets import Marked, from_offsets, with_speakers
from ..validation import as_index


def read_text_record(
    record: Mapping[str, Any], key: str, field: str, line: int, faults: Faults, language: str
) -> Document:
    """A mention may also be an object with `start` and `end`, as `predict --json` prints it."""
    text, given = record["text"], record.get(field) or []
    if not isinstance(given, list) or not all(isinstance(chain, list) for chain in given):
        raise DataError(f"`{field}` has {quoted(given)} where a list of chains belongs.")
    marked = [[_marked(mention, field, line) for mention in chain] for chain in given]
    counting = find_counting(text, [mention for chain in marked for mention in chain], faults)
    chains = [list(map(counting.move, chain)) for chain in marked]
    document, speakers = from_offsets(key, text, chains, faults, language), record.get("speakers")
    return document if speakers is None else with_speakers(document, speakers, counting.move)


def _marked(given: Any, field: str, line: int) -> Marked:
    ends = as_index([given.get("start"), given.get("end")] if isinstance(given, dict) else given)
    if not isinstance(ends, list) or list(map(type, ends)) != [int, int]:
        raise DataError(f"`{field}` has {quoted(given)} where [start, end] belongs.")
    quote = given.get("text") if isinstance(given, dict) else None
    return Marked(ends[0], ends[1], line, quote if isinstance(quote, str) else None)
