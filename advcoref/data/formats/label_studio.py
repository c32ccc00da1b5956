"""Label Studio's JSON: a list of tasks, each a text with labelled spans and relations between them."""

import json
import re
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import filterfalse
from typing import Any

from ...core.document import Document
from ...core.errors import DataError
from ..counting import as_code_points
from ..faults import Faults, quoted
from ..offsets import Marked, character_chains, from_offsets, text_of
from ..relations import Relations, with_links
from ..validation import as_index
from .other_fields import other_fields

# An uploaded file, one in local storage, a URL, or any other path of a text file.
ADDRESS = re.compile(
    r"/data/(upload|local-files)/.*|[a-z][a-z0-9+-]*://(\S+|.*\.txt)|\S+\.txt", re.IGNORECASE
)
LABELS_TAG = {"from_name": "label", "to_name": "text", "type": "labels"}  # of the template


def is_task(record: Mapping[str, Any]) -> bool:
    return isinstance(record.get("data"), dict) and bool(
        {"annotations", "predictions", "completions"} & record.keys()
    )


def is_json_min(record: Mapping[str, Any]) -> bool:
    """JSON-MIN has a task's data, and beside it a list of spans under the name of the template's tag."""
    spans = (value[0] for value in record.values() if isinstance(value, list) and value)
    return (
        {"annotation_id", "annotator"} <= record.keys()
        or {"annotation_id", "label"} <= record.keys()
        or any(isinstance(span, dict) and {"start", "end", "labels"} <= span.keys() for span in spans)
    )


def unlabelled_tasks(records: Sequence[Mapping[str, Any]]) -> set[int]:
    """The tasks to leave out. Predictions count as labels only in a file that has no annotations."""
    tasks = {position: record for position, record in enumerate(records) if is_task(record)}
    if any(map(_annotations, tasks.values())):
        return {position for position, task in tasks.items() if not _submitted(task)}
    return {position for position, task in tasks.items() if not _predictions(task)}


def read_task(
    task: Mapping[str, Any], default_key: str, line: int, faults: Faults, language: str, relations: Relations
) -> Document:
    try:
        result, data = _result(task, line, faults), task["data"]
        regions = {item["id"]: item for item in result if "start" in item.get("value", {})}
        text_name = _text_name(data, {region.get("to_name") for region in regions.values()})
        marked = [_marked(region["value"], line) for region in regions.values()]
        links = list(_links(result, line, relations))
        unread = tuple(_unread(task, result))
        missing = [name for link in links for name in link if name not in regions]
    except (LookupError, TypeError, AttributeError) as error:
        raise DataError(f"this is not a task as Label Studio exports one ({error!r}).") from None
    if missing:
        raise DataError(f"a relation names {quoted(missing[0])}, which is no span of the task.")
    if ADDRESS.fullmatch(text := data[text_name]):
        raise DataError(
            f"the export holds the path {quoted(text)}, and not the text. Put that file's text in its place "
            f'in `data.{text_name}`, or make the project with valueType="text".'
        )
    key = str(data.get("doc_key") or task.get("id") or default_key)
    singletons = [[mention] for mention in as_code_points(text, marked, faults)]
    document = with_links(from_offsets(key, text, singletons, faults, language), regions, links)
    return replace(document, other_fields=other_fields(data, (text_name, "doc_key")), unread=unread)


def _annotations(task: Mapping[str, Any]) -> list[Any]:
    annotations = task.get("annotations") or task.get("completions") or []
    return annotations if isinstance(annotations, list) else [annotations]


def _submitted(task: Mapping[str, Any]) -> list[Any]:
    """The task's annotations, less those that were cancelled or skipped."""

    def is_withdrawn(annotation: Any) -> bool:
        return isinstance(annotation, dict) and any(map(annotation.get, ("was_cancelled", "skipped")))

    return list(filterfalse(is_withdrawn, _annotations(task)))


def _predictions(task: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The task's predictions. The usual export holds only their ids, and so gives none."""
    predictions = task["predictions"] if isinstance(task.get("predictions"), list) else []
    return [entry for entry in predictions if isinstance(entry, dict)]


def _result(task: Mapping[str, Any], line: int, faults: Faults) -> list[dict[str, Any]]:
    done = _submitted(task)
    if len(chosen := [annotation for annotation in done if annotation.get("ground_truth")] or done) > 1:
        faults.notice(
            "a task has several annotations. Read the last, since no one is marked as ground truth.", line
        )
    if not chosen and (chosen := _predictions(task)):
        faults.notice("a task has no annotation, so it was read with its prediction.", line)
    return list(chosen[-1]["result"]) if chosen else []


def _unread(task: Mapping[str, Any], result: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    values = [item["value"] for item in result if "value" in item]
    if any(value.get("labels") != ["Mention"] for value in values):
        yield "labels other than Mention"
    if task.get("meta") or any("completed_by" in annotation for annotation in _submitted(task)):
        yield "the tasks' annotators, times and metadata"


def _text_name(data: Mapping[str, Any], targets: set[str | None]) -> str:
    """The field of `data` that was labelled. The export does not say, so it is inferred."""
    strings = [name for name, value in data.items() if isinstance(value, str) and name != "doc_key"]
    labelled = [name for name in strings if name in targets]
    names = labelled or (["text"] if "text" in strings else strings)
    if len(names) != 1:
        raise DataError(f"cannot tell which of {quoted(list(data))} is the text. Name it `text`.")
    return names[0]


def _marked(value: Mapping[str, Any], line: int) -> Marked:
    start, end = as_index([value["start"], value["end"]])
    if not type(start) is type(end) is int:
        raise DataError(
            "a span has no plain offsets. Label with the Text tag, and not HyperText or Paragraphs."
        )
    quote = value.get("text")
    is_plain = isinstance(quote, str) and "\\n" not in quote  # it writes a new line as a backslash and an n
    return Marked(start, end, line, quote if is_plain else None)


def _links(
    result: Iterable[Mapping[str, Any]], line: int, relations: Relations
) -> Iterator[tuple[Hashable, Hashable]]:
    for link in (item for item in result if item.get("type") == "relation"):
        labels = link.get("labels") or []
        if relations.is_identity([labels] if isinstance(labels, str) else list(map(str, labels)), line):
            yield link["from_id"], link["to_id"]


def render(documents: Iterable[Document], faults: Faults) -> Iterator[str]:
    """The chains are each task's prediction, which the tool offers as a start."""
    for document in documents:
        text, result = text_of(document).text, list[dict[str, Any]]()
        for number, chain in enumerate(character_chains(document), 1):
            for position, (start, end) in enumerate(chain):
                value = {"start": start, "end": end, "text": text[start:end], "labels": ["Mention"]}
                name = f"c{number}m{position}"
                result.append({"id": name, **LABELS_TAG, "value": value})
                if position:
                    earlier = f"c{number}m{position - 1}"
                    result.append(
                        {"from_id": name, "to_id": earlier, "type": "relation", "direction": "right"}
                    )
        data = {"text": text, "doc_key": document.doc_key}
        data |= other_fields(document.other_fields or {}, taken=data)
        task = {"data": data, "predictions": [{"result": result}]}
        yield json.dumps(task, ensure_ascii=False)
