"""The fields of a record that no command reads, which a conversion carries over."""

from collections.abc import Container, Mapping
from typing import Any

WORD_OFFSETS = "word_offsets"
# What a record of words is read from.
READ_FIELDS = frozenset(
    {"doc_key", "sentences", "clusters", "genre", "speakers", "entities", "syntax", "turns"}
    | {"mention_labels", "links", "conll_header", "format_version"}
)
# Those, and the other names that have a fixed meaning in a record with `sentences`.
BY_WORD = READ_FIELDS | {"text", WORD_OFFSETS, "predicted_clusters", "ner", "mentions", "subtoken_map"}


def other_fields(
    record: Mapping[str, Any], read: Container[str | None] = (), taken: Container[str] = BY_WORD
) -> dict[str, Any]:
    """The fields that were not `read`. One whose name is `taken` becomes `original_NAME`."""
    fields = {}
    for name, value in record.items():
        if name not in read:
            free = name
            while free in taken or (free != name and free in record):
                free = f"original_{free}"
            fields[free] = value
    return fields
