import logging
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from advcoref.core.errors import AdvcorefError, DataError, printable
from advcoref.core.heartbeat import Heartbeat
from advcoref.core.tables import Table

from .model_options import Device, Int8, Language, Model
from .output import Overwrite, console, print_json, say, show

if TYPE_CHECKING:
    from advcoref.data.destination import Output
    from advcoref.model.coref import CorefModel
    from advcoref.prediction.input_files import Input, OnError
    from advcoref.prediction.prediction import Prediction

log = logging.getLogger("advcoref")

TEXTS_AT_ONCE = 256


def command(
    model: Model,
    files: Annotated[
        list[Path] | None,
        Argument(
            metavar="[FILE]...",
            help="Raw text, JSON Lines, a corpus or a folder. With none, or -, reads stdin.",
        ),
    ] = None,
    threshold: Annotated[
        float | None, Option(help="Higher gives fewer and surer links.  [default: the model's own]")
    ] = None,
    int8: Int8 = False,
    device: Device = None,
    language: Language = None,
    resolved: Annotated[bool, Option("--resolved", help="Replace pronouns by what they refer to.")] = False,
    entities: Annotated[
        bool, Option("--entities", help="A row for each entity, with its best name.")
    ] = False,
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write .html, .jsonl, .conll, .conllu, .brat, .webanno or .ls.json."),
    ] = None,
    overwrite: Overwrite = False,
    skip_errors: Annotated[
        bool, Option("--skip-errors", help="Name a bad record or file, and carry on.")
    ] = False,
    as_json: Annotated[
        bool, Option("--json", help="Print a line of JSON for each document, with character offsets.")
    ] = False,
) -> None:
    """Find who and what is meant in your own text.

    \b
    Example:
      echo "Ann lost her keys. She found them." | advcoref predict en-base
      advcoref predict en-base story.txt --out story.html
    """
    from advcoref.model.placement import load_model
    from advcoref.reports.predictions import write_predictions
    from advcoref.text.tokens import checked_language

    skipped: list[DataError] = []

    def on_error(error: DataError) -> None:
        if not skip_errors:
            raise error
        log.warning("skipped %s", error)
        skipped.append(error)

    # Loading is slow, so a mistyped file is refused first.
    for path in (path for path in files or () if str(path) != "-" and not path.exists()):
        raise DataError("cannot be read: there is no such file or folder.", path)
    if out:
        _reserve(out, files or (), overwrite, keys=[""])
    loaded, found, count = load_model(model, int8=int8, device=device, cache_features=False), [], 0
    loaded.config.language = checked_language(language) if language else loaded.config.language
    inputs = list(_read(files or [Path("-")], loaded.config.language, on_error))
    if out:
        output = _reserve(out, files or (), overwrite, keys=[given.doc_key for given in inputs])
    for given, prediction in _predictions(loaded, inputs, threshold, on_error):
        count += 1
        if out:
            found.append((given, prediction))
        if as_json:
            print_json(_record(given, prediction, resolved, entities))
        elif resolved or entities or not out:
            _show(prediction, given.doc_key if len(inputs) > 1 else None, resolved, entities)
    if skipped and not count:
        raise AdvcorefError("Every input was skipped.")
    if skipped:
        log.warning("Skipped %s of the inputs, and read %s.", f"{len(skipped):,}", f"{count:,}")
    if out:
        with output.writing():
            write_predictions(found, out, model)
        console(stderr=True).print(f"Wrote {count:,} document(s) to {out}.", soft_wrap=True)


def _reserve(out: Path, files: Sequence[Path], overwrite: bool, keys: Sequence[str]) -> "Output":
    """Refuse a name that cannot hold the documents of these `keys`, or that would change one of `files`."""
    from advcoref.data.destination import reserve, reserve_corpus
    from advcoref.reports.predictions import PAGES

    for path in files:
        if out.resolve().is_relative_to(path.resolve()):
            raise AdvcorefError(f"--out {out} would change the input {path}. Choose another.")
    if out.suffix.lower() in PAGES:
        return reserve("predict", [out], overwrite=overwrite, inputs=files)
    for key, count in Counter(keys).most_common(1):
        if count > 1:
            raise AdvcorefError(f"{count} inputs are named {key!r}, and one file's must differ. Rename them.")
    return reserve_corpus("predict", out, overwrite=overwrite, documents=len(keys), inputs=files)


def _read(files: Sequence[Path], language: str, on_error: "OnError") -> Iterator["Input"]:
    from advcoref.prediction.input_files import read_file, read_stdin

    for path in files:
        if str(path) != "-":
            yield from read_file(path, language, on_error)
            continue
        if sys.stdin.isatty():
            console(stderr=True).print("Type or paste a text, and end it with Ctrl-D.")
        yield from read_stdin(sys.stdin.buffer.read(), language, on_error)


def _predictions(
    model: "CorefModel", inputs: Sequence["Input"], threshold: float | None, on_error: "OnError"
) -> Iterator[tuple["Input", "Prediction"]]:
    from advcoref.prediction.inputs import UnreadableText

    heartbeat = Heartbeat("Texts")
    for start in range(0, len(inputs), TEXTS_AT_ONCE):
        heartbeat(start, len(inputs))
        batch = list(inputs[start : start + TEXTS_AT_ONCE])
        while batch:
            try:
                predictions = model.predict(
                    [given.content for given in batch],
                    speakers=[given.speakers for given in batch],
                    mentions=[given.mentions for given in batch],
                    threshold=threshold,
                )
            except UnreadableText as error:
                given = batch.pop(error.position)
                on_error(DataError(f"in {given.doc_key!r}: {error.__cause__}", given.file, given.line))
            else:
                yield from zip(batch, predictions, strict=True)
                break


def _record(given: "Input", prediction: "Prediction", resolved: bool, entities: bool) -> dict[str, Any]:
    record = {**given.others, "file": given.file, "doc_key": given.doc_key, **prediction.to_json()}
    if resolved:
        record["resolved_text"] = prediction.resolved_text()
    if entities:
        record["entities"] = [entity._asdict() for entity in prediction.entities()]
    return record


def _show(prediction: "Prediction", title: str | None, resolved: bool, entities: bool) -> None:
    from advcoref.reports.terminal import draw_prediction

    if title:
        console().print(title, style="bold", soft_wrap=True)
    if resolved:
        text = prediction.resolved_text()
        print(printable(text) if sys.stdout.isatty() else text, end="" if text.endswith("\n") else "\n")
    if entities:
        rows = sorted(prediction.entities(), key=lambda entity: -entity.mentions)
        show([Table("", ("Entity", "Mentions", "Names", "Nouns", "Pronouns"), rows)])
    if not (resolved or entities):
        console().print(draw_prediction(prediction), soft_wrap=True, end="")
    if title:
        say()
