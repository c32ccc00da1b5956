"""What `predict` gives for `--json` and `--out`: records, a page, or documents in any format."""

import gzip
import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from ..core.document import Document
from ..core.errors import AdvcorefError
from ..core.files import write_text
from ..data.formats import jsonlines, write_documents
from ..data.formats.documents import format_of
from ..data.formats.other_fields import BY_WORD, WORD_OFFSETS, other_fields
from ..data.formats.writing import check_writable
from ..data.textfile import extension, write_lines
from ..prediction.highlighting import STYLE, highlight
from ..prediction.input_files import Input
from ..prediction.prediction import Prediction
from ..prediction.resolved import ResolvedText
from .html import render_page

PAGES = (".html", ".htm")
# In a record of words, `clusters` and `entities` count words, so those of `--json` take other names there.
NAMES_IN_FILE = {"clusters": "chains", "entities": "entity_summaries"}


class Answer(NamedTuple):
    """A prediction, with all else that the command was asked for."""

    source: Input
    prediction: Prediction
    resolved: ResolvedText | None = None
    with_entities: bool = False

    @property
    def document(self) -> Document:
        return replace(self.prediction.document, doc_key=self.source.doc_key)

    def to_json(self) -> dict[str, Any]:
        """What `--json` prints."""
        return self._beside_fields(self._values(), ())

    def to_record(self) -> dict[str, Any]:
        """The same, within a record of words that `score` reads."""
        values = {NAMES_IN_FILE.get(name, name): value for name, value in self._values().items()}
        values |= jsonlines.to_record(self.document) | {WORD_OFFSETS: self.prediction.offsets}
        return self._beside_fields(values, {*BY_WORD, *jsonlines.WORDS_NAMES} - {"genre"})

    def _values(self) -> dict[str, Any]:
        values = {"doc_key": self.source.doc_key, **self.prediction.to_json(with_fields=False)}
        if resolved := self.resolved:
            values |= {"resolved_text": resolved.text, "edits": [edit._asdict() for edit in resolved.edits]}
            values |= {"resolved_parts": resolved.parts} if resolved.parts else {}
        if self.with_entities:
            values["entities"] = [entity._asdict() for entity in self.prediction.entities()]
        return values

    def _beside_fields(self, values: dict[str, Any], reserved: Iterable[str]) -> dict[str, Any]:
        """A field of the user's whose name is taken becomes `original_NAME`, unless it says the same."""
        fields = self.prediction.fields
        shared = fields.keys() & values.keys()
        same = {name for name in shared if json.dumps(fields[name]) == json.dumps(values[name])}
        return {"file": self.source.file} | other_fields(fields, same, {*values, *reserved}) | values


def is_streamed(out: Path) -> bool:
    """Whether `out` is JSON Lines, which is written a record at a time."""
    return format_of(out) == "jsonl" and extension(out) != ".json"


def write_predictions(answers: Iterable[Answer], out: Path, model: str) -> None:
    if out.suffix.lower() in PAGES:
        write_text(out, _page(list(answers), model))
    elif is_streamed(out):
        _stream(answers, out)
    elif check_writable(out, 1) == "jsonl":  # one array, as `.json`
        write_lines(out, ["[", ",\n".join(json.dumps(answer.to_record()) for answer in answers), "]"])
    else:
        write_documents([answer.document for answer in answers], out)


def _stream(answers: Iterable[Answer], out: Path) -> None:
    """Each record goes straight into `out`, to outlive the process. An older file lasts until the first."""
    first = list(islice(remaining := iter(answers), 1))
    write_text(out, "")  # as a new file, so that no hard link to the old one changes
    is_packed = out.suffix.lower() == ".gz"
    with out.open("wb") as file, gzip.GzipFile("", "wb", 6, file, mtime=0) if is_packed else file as stream:
        for answer in chain(first, remaining):
            line = json.dumps(answer.to_record(), ensure_ascii=False)
            try:
                stream.write(f"{line}\n".encode(errors="backslashreplace"))
                stream.flush()
            except OSError as error:
                raise AdvcorefError(f"Could not write {out}: {error.strerror or error}.") from error


def _page(answers: Sequence[Answer], model: str) -> str:
    words = sum(len(answer.prediction.offsets) for answer in answers)
    texts = [
        (source.doc_key, highlight(prediction.pieces(), prediction.entities(), prediction.reading.language))
        for source, prediction, *_ in answers
    ]
    values = {
        "kind": "prediction",
        "title": answers[0].source.doc_key if len(answers) == 1 else f"{len(answers):,} texts",
        "facts": {"Model": Path(model).name, "Words": f"{words:,}"},
        "caveats": [],
        "style": STYLE,
        "texts": texts,
    }
    return render_page("prediction", values)
