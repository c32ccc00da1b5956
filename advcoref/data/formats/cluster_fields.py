"""Which field of a JSON Lines file holds its chains. One is chosen for the whole file."""

import re
from collections.abc import Sequence
from typing import Any

from ...errors import DataError
from ..faults import Faults, quoted

GOLD, PREDICTED = "clusters", "predicted_clusters"
NAMED_AS_PREDICTION = re.compile("pred(?!icat)", re.IGNORECASE)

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
    if not chosen and field == GOLD and (others := _possible_predictions(records)):
        raise DataError(
            f"{' and '.join(map(quoted, others))} may hold the predicted chains. "
            f"Say which field does, as in --response-field {others[0]}"
            + (f" or --response-field {GOLD}." if GOLD in fields else "."),
            faults.path,
            fields[others[0]],
        )
    for line in (line for line, record in records if record.get(field) is None):
        if field == GOLD:
            faults.notice(f"a record has no `{GOLD}`, and was scored as finding nothing.", line)
        else:
            raise DataError(
                f"this record's `{field}` is missing or null. Write [] for no chains.", faults.path, line
            )
    return field


def _possible_predictions(records: Records) -> list[str]:
    found = (
        name
        for _, record in records
        for name, value in record.items()
        if NAMED_AS_PREDICTION.search(name)
        or (_is_clusters(value) and not re.search("gold|^clusters$", name))
    )
    return list(dict.fromkeys(found))


def _is_clusters(value: Any) -> bool:
    """Whether it begins as a list of lists of [start, end] does."""
    for _ in range(2):
        value = value[0] if isinstance(value, list) and value else None
    return isinstance(value, list) and len(value) == 2 and all(isinstance(n, int | float) for n in value)
