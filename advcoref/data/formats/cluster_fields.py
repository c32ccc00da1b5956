"""Which field of a JSON Lines file holds its chains. One is chosen for the whole file."""

import re
from collections.abc import Sequence
from typing import Any

from ...core.errors import DataError
from ..faults import Faults, quoted
from .text_records import tool_of

GOLD, PREDICTED, PRECO = "clusters", "predicted_clusters", "mention_clusters"
NAMED_AS_PREDICTION = re.compile("pred(?!icat)", re.IGNORECASE)
NAMED_AS_CHAINS = re.compile("cluster|chain|coref", re.IGNORECASE)
NAMED_AS_OUTPUT = re.compile("sys|resp|out|answer|result|hyp|model|auto|guess", re.IGNORECASE)

Records = Sequence[tuple[int, dict[str, Any]]]  # each after its line


def key_field(records: Records, faults: Faults) -> str:
    """For labelled data: `clusters`, unless the file has only `predicted_clusters`."""
    predicted = [line for line, record in records if record.get(PREDICTED) is not None]
    if predicted and not any(GOLD in record for _, record in records):
        return PREDICTED
    for line in predicted:
        faults.notice(f"read `{GOLD}`, and ignored `{PREDICTED}`.", line)
    return GOLD


def response_field(records: Records, faults: Faults, chosen: str | None) -> str:
    """For a system's output, which may still carry the gold `clusters` beside its own."""
    fields = {name: line for line, record in reversed(records) for name in record}
    field = chosen or (PREDICTED if PREDICTED in fields else GOLD)
    if chosen and records and chosen not in fields:
        raise DataError(
            f"no record has {quoted(chosen)}. The fields are {quoted(list(fields))}.", faults.path
        )
    if not chosen and field == GOLD and (others := possible_predictions(records)):
        raise DataError(
            f"{' and '.join(map(quoted, others))} may hold the predicted chains. "
            f"Say which field does, as in --response-field {others[0]}"
            + (f" or --response-field {GOLD}." if GOLD in fields else "."),
            faults.path,
            fields[others[0]],
        )
    for line, record in records:
        if record.get(field) is not None or (field == GOLD and (PRECO in record or tool_of(record))):
            continue
        if field == GOLD:
            faults.notice(f"a record has no `{GOLD}`, and was scored as finding nothing.", line)
        else:
            raise DataError(
                f"this record's `{field}` is missing or null. Write [] for no chains.", faults.path, line
            )
    return field


def possible_predictions(records: Records) -> list[str]:
    """The fields, other than `clusters`, that may hold a system's chains."""
    fields: dict[str, list[Any]] = {}
    for _, record in records:
        for name, value in record.items():
            fields.setdefault(name, []).append(value)
    has_chains = any(fields.get(GOLD, ()))

    def may_predict(name: str, values: list[Any]) -> bool:
        if name == GOLD or "gold" in name.lower():
            return False
        # If a system found nothing, its field is empty, and only the name shows what it is.
        hints = [bool(pattern.search(name)) for pattern in (NAMED_AS_CHAINS, NAMED_AS_OUTPUT)]
        is_empty = all(value in (None, "[]") or _is_empty_list(value) for value in values)
        has_lists = all(hints) and any(str(value).startswith(("[", "{")) for value in values)
        if has_chains and ((any(hints) and is_empty) or has_lists):
            return True
        return any(map(_is_clusters, values))

    return [name for name in fields if NAMED_AS_PREDICTION.search(name) or may_predict(name, fields[name])]


def _is_empty_list(value: Any) -> bool:
    return isinstance(value, list) and all(item == [] for item in value)


def _is_clusters(value: Any) -> bool:
    """Whether its first chain with mentions begins with a [start, end]."""
    for _ in range(2):
        value = next(filter(None, value), None) if isinstance(value, list) else None
    return isinstance(value, list) and len(value) == 2 and all(isinstance(n, int | float) for n in value)
