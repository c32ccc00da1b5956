"""What `predict --out` writes: a page, or documents in any format."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..core.document import Document
from ..core.files import write_text
from ..data.formats import jsonlines, write_documents
from ..data.formats.writing import check_writable
from ..data.textfile import extension, write_lines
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


def write_predictions(found: Sequence[tuple[Input, Prediction]], out: Path, model: str) -> None:
    documents = [replace(prediction.document, doc_key=given.doc_key) for given, prediction in found]
    if out.suffix.lower() in PAGES:
        write_text(out, _page(found, model))
    elif check_writable(out, len(documents)) == "jsonl" and extension(out) != ".json":
        write_lines(
            out, (_record(given, document) for (given, _), document in zip(found, documents, strict=True))
        )
    else:
        write_documents(documents, out)


def _record(given: Input, document: Document) -> str:
    others = {name: value for name, value in given.others.items() if name not in RESERVED}
    return json.dumps(others | jsonlines.to_record(document), ensure_ascii=False)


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
