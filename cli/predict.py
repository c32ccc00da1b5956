import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from advcoref.errors import AdvcorefError, DataError, printable
from advcoref.heartbeat import Heartbeat

from .model_options import Device, Int8, Model
from .output import console, print_json, say

if TYPE_CHECKING:
    from advcoref.model.coref import CorefModel
    from advcoref.model.input_files import Input
    from advcoref.model.prediction import Prediction

TEXTS_AT_ONCE = 256


def command(
    model: Model,
    files: Annotated[
        list[Path] | None,
        Argument(metavar="[FILE]...", help="Raw text, JSON Lines or CoNLL. With none, or -, reads stdin."),
    ] = None,
    threshold: Annotated[
        float | None, Option(help="Higher gives fewer and surer links.  [default: the model's own]")
    ] = None,
    int8: Int8 = False,
    device: Device = None,
    resolved: Annotated[bool, Option("--resolved", help="Replace pronouns by what they refer to.")] = False,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write words and clusters: .jsonl, .conll or .conllu.")
    ] = None,
    as_json: Annotated[
        bool, Option("--json", help="Print a line of JSON for each document, with character offsets.")
    ] = False,
) -> None:
    """Find who and what is meant in your own text.

    \b
    Example:
      echo "Ann lost her keys. She found them." | advcoref predict en-base
      advcoref predict en-base story.txt --json
    """
    from advcoref.data.formats import write_documents

    inputs = _read(files or [Path("-")])
    if out:
        _check_destination(out, inputs)

    from advcoref.model.placement import load_model  # slow to import, so a mistyped file is refused first

    loaded, documents = load_model(model, int8=int8, device=device, cache_features=False), []
    for given, prediction in _predictions(loaded, inputs, threshold):
        if out:
            documents.append(replace(prediction.document, doc_key=given.doc_key))
        if as_json:
            extra = {"resolved_text": prediction.resolved_text()} if resolved else {}
            print_json({"file": given.file, "doc_key": given.doc_key, **prediction.to_json(), **extra})
        elif resolved or not out:
            _show(prediction, given.doc_key if len(inputs) > 1 else None, resolved)
    if out:
        write_documents(documents, out)
        console(stderr=True).print(f"Wrote {len(documents):,} document(s) to {out}.", soft_wrap=True)


def _read(files: Sequence[Path]) -> list["Input"]:
    from advcoref.model.input_files import read_file, read_stdin

    inputs = []
    for path in files:
        if str(path) != "-":
            inputs += read_file(path)
            continue
        if sys.stdin.isatty():
            console(stderr=True).print("Type or paste a text, and end it with Ctrl-D.")
        inputs += read_stdin(sys.stdin.buffer.read())
    return inputs


def _check_destination(out: Path, inputs: Sequence["Input"]) -> None:
    from advcoref.data.formats.documents import check_writable

    check_writable(out)
    for file in {given.file for given in inputs}:
        if out.resolve().is_relative_to(Path(file).resolve()):
            raise AdvcorefError(f"--out {out} would change the input {file}. Choose another.")
    for key, count in Counter(given.doc_key for given in inputs).most_common(1):
        if count > 1:
            raise AdvcorefError(f"{count} inputs are named {key!r}, and one file's must differ. Rename them.")


def _predictions(
    model: "CorefModel", inputs: Sequence["Input"], threshold: float | None
) -> Iterator[tuple["Input", "Prediction"]]:
    from advcoref.model.inputs import UnreadableText

    heartbeat = Heartbeat("Texts")
    for start in range(0, len(inputs), TEXTS_AT_ONCE):
        heartbeat(start, len(inputs))
        batch = inputs[start : start + TEXTS_AT_ONCE]
        try:
            predictions = model.predict(
                [own.content for own in batch],
                speakers=[own.speakers for own in batch],
                mentions=[own.mentions for own in batch],
                threshold=threshold,
            )
        except UnreadableText as error:
            given = batch[error.position]
            raise DataError(f"in {given.doc_key!r}: {error.__cause__}", given.file) from error
        yield from zip(batch, predictions, strict=True)


def _show(prediction: "Prediction", title: str | None, resolved: bool) -> None:
    from advcoref.reports.terminal import draw_prediction

    if title:
        console().print(title, style="bold", soft_wrap=True)
    if resolved:
        text = prediction.resolved_text()
        print(printable(text) if sys.stdout.isatty() else text, end="" if text.endswith("\n") else "\n")
    else:
        console().print(draw_prediction(prediction), soft_wrap=True, end="")
    if title:
        say()
