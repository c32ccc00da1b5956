"""What `predict --out` writes: a page, or documents in any format."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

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
        others = (
            {name: own for name, own in given.others.items() if name not in RESERVED} for given, _ in found
        )
        records = (
            {**own, **jsonlines.to_record(document)} for own, document in zip(others, documents, strict=True)
        )
        write_lines(out, (json.dumps(record, ensure_ascii=False) for record in records))
    else:
        write_documents(documents, out)


def _page(found: Sequence[tuple[Input, Prediction]], model: str) -> str:
    values = {
        "kind": "prediction",
        "title": found[0][0].doc_key if len(found) == 1 else f"{len(found):,} texts",
        "facts": {"Model": Path(model).name, "Words": f"{sum(len(own.offsets) for _, own in found):,}"},
        "caveats": [],
        "style": STYLE,
        "texts": [
            (given.doc_key, highlight(own.pieces(), own.entities(), own.language)) for given, own in found
        ],
    }
    return render_page("prediction", values)
