"""JSON Lines of raw text and spans by character: in `clusters`, or as doccano and Prodigy export them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ...core.document import Document
from ...core.errors import DataError
from ..counting import find_counting
from ..faults import Faults, quoted
from ..offsets import Marked, from_offsets, with_speakers
from ..relations import Relations, with_links
from ..validation import as_index, is_list_of

Record = Mapping[str, Any]
Link = tuple[Marked, Marked, Any]  # two spans, and the relation's label
EXPORTED_FIELDS = ("text", "entities", "relations", "spans", "tokens")


def read_text_record(
    record: Record, key: str, field: str, line: int, faults: Faults, language: str
) -> Document:
    """A mention is [start, end], or an object with `start` and `end`, as `predict --json` prints it."""
    text, clusters = record["text"], record.get(field) or []
    if not isinstance(clusters, list) or not all(isinstance(chain, list) for chain in clusters):
        raise DataError(f"`{field}` has {quoted(clusters)} where a list of chains belongs.")
    marked = [[_marked(mention, line, field) for mention in chain] for chain in clusters]
    counting = find_counting(text, [mention for chain in marked for mention in chain], faults)
    chains = [list(map(counting.move, chain)) for chain in marked]
    document, speakers = from_offsets(key, text, chains, faults, language), record.get("speakers")
    return document if speakers is None else with_speakers(document, speakers, counting.move)


def tool_of(record: Record) -> str | None:
    """The tool that exported a record, if either did. One that has `clusters` is read by those."""
    if {"clusters", "predicted_clusters", "sentences"} & record.keys():
        return None
    if _has(record, "entities", "start_offset") or record.get("entities") == record.get("relations") == []:
        return "doccano"
    is_task = has_token_objects(record) or _has(record, "relations", "head_span") or "_input_hash" in record
    return "Prodigy" if is_task else None


def has_token_objects(record: Record) -> bool:
    """Prodigy's `tokens` only describe the `text`, by which its spans count."""
    return _has(record, "tokens", "start")


def left_out(records: Sequence[Record]) -> dict[int, str]:
    """Why a record is no labelled data, by its position."""
    reasons, latest = {}, dict[str, int]()
    for position, record in enumerate(records):
        if (tool := tool_of(record)) == "doccano" and not record["entities"]:
            reasons[position] = "a text in which nothing was marked"
        elif tool == "Prodigy" and record.get("answer") in ("reject", "ignore"):
            reasons[position] = "a task that was rejected or ignored"
        elif tool == "Prodigy" and "_input_hash" in record:
            if (text := str(record["_input_hash"])) in latest:
                reasons[latest[text]] = "an annotation of a text that was annotated again later"
            latest[text] = position
    return reasons


def read_export(
    record: Record, key: str, line: int, faults: Faults, language: str, relations: Relations
) -> Document:
    """A span that is linked to nothing is a singleton."""
    tool, text = tool_of(record), record["text"]
    try:
        spans, links = (_doccano if tool == "doccano" else _prodigy)(record, line)
        quoting = record["tokens"] if has_token_objects(record) else ()
        tokens = [_marked(token, line, "tokens") for token in quoting]
    except (LookupError, TypeError, AttributeError) as error:
        raise DataError(f"this is not a record as {tool} exports one ({error!r}).") from None
    pairs = [(a, b) for a, b, label in links if relations.is_identity([str(label)] * bool(label), line)]
    mentions = list(dict.fromkeys([*spans, *(span for pair in pairs for span in pair)]))
    counting = find_counting(text, [*mentions, *tokens], faults)
    document = from_offsets(key, text, [[counting.move(mention)] for mention in mentions], faults, language)
    return replace(with_links(document, mentions, pairs), unread=("the labels of spans and relations",))


def _doccano(record: Record, line: int) -> tuple[list[Marked], list[Link]]:
    spans = {
        as_index(entity["id"]): _marked(entity, line, "entities", ("start_offset", "end_offset"))
        for entity in record["entities"]
    }

    def end(name: Any) -> Marked:
        if (name := as_index(name)) not in spans:
            raise DataError(f"a relation names {quoted(name)}, which is no entity of this text.")
        return spans[name]

    relations = record.get("relations") or ()
    links = [(end(link["from_id"]), end(link["to_id"]), link.get("type")) for link in relations]
    return list(spans.values()), links


def _prodigy(record: Record, line: int) -> tuple[list[Marked], list[Link]]:
    spans = [_marked(span, line, "spans") for span in record.get("spans") or ()]

    def end(relation: Record, side: str) -> Marked:
        if relation.get(f"{side}_span"):
            return _marked(relation[f"{side}_span"], line, "relations")
        token = _marked(record["tokens"][as_index(relation[side])], line, "tokens")  # it stands for its span
        return next((span for span in spans if span.start <= token.start < span.end), token)

    relations = record.get("relations") or ()
    return spans, [(end(link, "head"), end(link, "child"), link.get("label")) for link in relations]


def _marked(span: Any, line: int, field: str, names: Sequence[str] = ("start", "end")) -> Marked:
    ends = as_index([*map(span.get, names)] if isinstance(span, dict) else span)
    if not is_list_of(ends, int, int):
        raise DataError(f"`{field}` has {quoted(span)} where [{', '.join(names)}] belongs.")
    quote = span.get("text") if isinstance(span, dict) else None
    return Marked(ends[0], ends[1], line, quote if isinstance(quote, str) else None)


def _has(record: Record, field: str, name: str) -> bool:
    """Whether `field` is a list whose first object has `name`."""
    items = record.get(field)
    return isinstance(items, list) and any(isinstance(item, dict) and name in item for item in items[:1])
