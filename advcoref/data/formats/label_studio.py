"""Label Studio's JSON: a list of tasks, each a text with labelled spans and relations between them."""

import json
from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import Any

from ...document import Document
from ...errors import DataError
from ..faults import Faults, quoted
from ..offsets import (
    NOT_COREFERENCE,
    Marked,
    as_code_points,
    character_chains,
    from_offsets,
    linked_groups,
    text_of,
)
from ..validation import as_index


def is_task(record: Mapping[str, Any]) -> bool:
    return isinstance(record.get("data"), dict) and bool(
        {"annotations", "predictions", "completions"} & record.keys()
    )


def read_task(
    task: Mapping[str, Any], default_key: str, line: int, faults: Faults, language: str
) -> Document:
    try:
        result, data = _result(task, line, faults), task["data"]
        regions = {own["id"]: own for own in result if "start" in own.get("value", {})}
        text = _text(data, {own.get("to_name") for own in regions.values()})
        marked = [_marked(own["value"], line) for own in regions.values()]
        links = list(_links(result, line, faults))
    except (LookupError, TypeError, AttributeError) as error:
        raise DataError(f"this is not a task as Label Studio exports one ({error!r}).") from None
    if missing := [name for link in links for name in link if name not in regions]:
        raise DataError(f"a relation names {quoted(missing[0])}, which is no span of the task.")
    mentions = dict(zip(regions, as_code_points(text, marked, faults), strict=True))
    chains = [[mentions[name] for name in own] for own in linked_groups(mentions, links)]
    return from_offsets(
        str(data.get("doc_key") or task.get("id") or default_key), text, chains, faults, language
    )


def _result(task: Mapping[str, Any], line: int, faults: Faults) -> list[dict[str, Any]]:
    done = [
        own
        for own in task.get("annotations") or task.get("completions") or ()
        if not own.get("was_cancelled")
    ]
    if len(chosen := [own for own in done if own.get("ground_truth")] or done) > 1:
        faults.notice(
            "a task has several annotations. Read the last, since no one is marked as ground truth.", line
        )
    if not chosen:
        chosen = [own for own in task.get("predictions") or () if isinstance(own, dict)]
        faults.notice(
            f"a task has no annotation, so it was read with {'its prediction' if chosen else 'no chains'}.",
            line,
        )
    return list(chosen[-1]["result"]) if chosen else []


def _text(data: Mapping[str, Any], targets: set[str | None]) -> str:
    """The export does not hold the project's template, which says which field was shown."""
    strings = {name: own for name, own in data.items() if isinstance(own, str) and name != "doc_key"}
    names = (
        [name for name in strings if name in targets]
        or [name for name in strings if name == "text"]
        or list(strings)
    )
    if len(names) != 1:
        raise DataError(f"cannot tell which of {quoted(list(data))} is the text. Name it `text`.")
    return strings[names[0]]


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
    result: Iterable[Mapping[str, Any]], line: int, faults: Faults
) -> Iterator[tuple[Hashable, Hashable]]:
    for own in (own for own in result if own.get("type") == "relation"):
        if any(NOT_COREFERENCE.search(label) for label in own.get("labels") or ()):
            faults.notice("ignored a relation that is no identity, such as bridging.", line)
        else:
            yield own["from_id"], own["to_id"]


def render(documents: Iterable[Document], faults: Faults) -> Iterator[str]:
    """The chains are each task's prediction, which the tool offers as a start."""
    for document in documents:
        text, result = text_of(document).text, list[dict[str, Any]]()
        for number, chain in enumerate(character_chains(document), 1):
            for place, (start, end) in enumerate(chain):
                value = {"start": start, "end": end, "text": text[start:end], "labels": ["Mention"]}
                name = f"c{number}m{place}"
                result.append(
                    {"id": name, "from_name": "label", "to_name": "text", "type": "labels", "value": value}
                )
                link = {
                    "from_id": name,
                    "to_id": f"c{number}m{place - 1}",
                    "type": "relation",
                    "direction": "right",
                }
                result += [link] * bool(place)
        task = {"data": {"text": text, "doc_key": document.doc_key}, "predictions": [{"result": result}]}
        yield json.dumps(task, ensure_ascii=False)
