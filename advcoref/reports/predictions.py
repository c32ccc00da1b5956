"""What `predict --out` writes: a page, or documents in any format."""

import gzip
import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import starmap
from pathlib import Path

from ..core.document import Document
from ..core.files import replacing, write_text
from ..data.formats import jsonlines, write_documents
from ..data.formats.documents import format_of
from ..data.textfile import extension
from ..prediction.input_files import Input
from ..prediction.prediction import Prediction
from .highlighting import STYLE, highlight
from .html import render_page

PAGES = (".html", ".htm")
# These mean something else in a record of words than they may have meant in the input.
RESERVED = {
    *jsonlines.WORDS_NAMES,
    *("speakers", "mentions", "turns", "entities", "syntax", "links", "mention_labels", "format_version"),
}


def is_streamed(out: Path) -> bool:
    """Whether `out` is JSON Lines, which is written a record at a time."""
    return format_of(out) == "jsonl" and extension(out) != ".json"


def write_predictions(found: Iterable[tuple[Input, Prediction]], out: Path, model: str) -> None:
    if out.suffix.lower() in PAGES:
        write_text(out, _page(list(found), model))
    elif is_streamed(out):
        with replacing(out) as scratch, scratch.open("wb") as file:
            is_packed = out.suffix.lower() == ".gz"
            with gzip.GzipFile("", "wb", 6, file, mtime=0) if is_packed else file as stream:
                stream.writelines(starmap(_line, found))
    else:
        write_documents(list(starmap(_document, found)), out)


def _document(given: Input, prediction: Prediction) -> Document:
    return replace(prediction.document, doc_key=given.doc_key)


def _line(given: Input, prediction: Prediction) -> bytes:
    others = {name: value for name, value in given.others.items() if name not in RESERVED}
    record = others | jsonlines.to_record(_document(given, prediction))
    return f"{json.dumps(record, ensure_ascii=False)}\n".encode()


def _page(found: Sequence[tuple[Input, Prediction]], model: str) -> str:
    words = sum(len(prediction.offsets) for _, prediction in found)
    values = {
        "kind": "prediction",
        "title": found[0][0].doc_key if len(found) == 1 else f"{len(found):,} texts",
        "facts": {"Model": Path(model).name, "Words": f"{words:,}"},
        "caveats": [],
        "style": STYLE,
        "texts": [(given.doc_key, highlight(prediction)) for given, prediction in found],
    }
    return render_page("prediction", values)
