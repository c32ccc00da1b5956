import json
import logging
import sqlite3
import sys
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice, tee
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from advcoref.core.errors import AdvcorefError, DataError, printable
from advcoref.core.tables import Table

from .model_options import Device, Int8, Language, Model
from .output import Overwrite, console, print_json, say, show

if TYPE_CHECKING:
    from advcoref.data.destination import Output
    from advcoref.prediction.input_files import Input, Reader
    from advcoref.prediction.record_streams import OnError
    from advcoref.reports.predictions import Answer

log = logging.getLogger("advcoref")

PROGRESS_TEXTS = 10_000


def command(
    model: Model,
    files: Annotated[
        list[Path] | None,
        Argument(
            metavar="[FILE]...",
            help="Text, Markdown, HTML, JSON Lines, CSV, a corpus or a folder. With none, or -, reads stdin.",
        ),
    ] = None,
    text_column: Annotated[
        str | None, Option(metavar="NAME", help="The column or field that has the texts.  [default: text]")
    ] = None,
    context_column: Annotated[
        str | None, Option(metavar="NAME", help="One with earlier text, which is read but not returned.")
    ] = None,
    ignore_field: Annotated[
        list[str] | None, Option(metavar="NAME", help="A field of your own, such as `mentions`. Repeatable.")
    ] = None,
    markup: Annotated[
        str, Option(metavar="KIND", help="html, markdown or none. auto goes by name and content.")
    ] = "auto",
    names: Annotated[
        Path | None, Option(metavar="FILE", help='Known entities, as JSON: {"Ann Lee": ["Dr. Lee"]}.')
    ] = None,
    threshold: Annotated[
        float | None, Option(help="Higher gives fewer and surer links.  [default: the model's own]")
    ] = None,
    int8: Int8 = False,
    device: Device = None,
    language: Language = None,
    batch_size: Annotated[
        int | None, Option(min=1, help="How many texts are read and run at once.  [default: 256]")
    ] = None,
    resolved: Annotated[
        bool, Option("--resolved", help="Replace pronouns where the model is sure. The next four imply it.")
    ] = False,
    min_probability: Annotated[
        float | None, Option(metavar="P", help="How sure it must be. Lower replaces more.  [default: 0.93]")
    ] = None,
    noun_phrases: Annotated[bool, Option("--noun-phrases", help='Also replace "the surgeon".')] = False,
    first_person: Annotated[bool, Option("--first-person", help='Also replace "I", "we" and "you".')] = False,
    brackets: Annotated[bool, Option("--brackets", help="Keep each word, and add [the name].")] = False,
    entities: Annotated[
        bool, Option("--entities", help="A row for each entity, with its best name.")
    ] = False,
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write .html, .jsonl, .conll, .conllu, .brat, .webanno or .ls.json."),
    ] = None,
    overwrite: Overwrite = False,
    skip_errors: Annotated[
        bool, Option("--skip-errors", help="Exit with 0 even if bad records or files were skipped.")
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
    from advcoref.prediction.choosing import Options
    from advcoref.prediction.input_files import Reader
    from advcoref.prediction.inputs import checked_markup
    from advcoref.reports.predictions import PAGES, Answer, is_streamed, write_predictions
    from advcoref.text.tokens import checked_language

    options: dict[str, Any] = {
        "noun_phrases": noun_phrases,
        "first_person": first_person,
        "brackets": brackets,
    }
    resolved = resolved or any(options.values()) or min_probability is not None
    if min_probability is not None:
        options["min_probability"] = min_probability
    skipped = count = 0

    def on_error(error: DataError) -> None:
        nonlocal skipped
        log.warning("skipped %s", error)
        skipped += 1

    # Loading is slow, so a mistyped option or file is refused first.
    Options(**options)
    checked_markup(markup)
    known = _read_names(names) if names else None
    for path in (path for path in files or () if str(path) != "-" and not path.exists()):
        raise DataError("cannot be read: there is no such file or folder.", path)
    if out:
        output = _reserve(out, files or (), [model, names], overwrite, documents=1)
    loaded = load_model(model, int8=int8, device=device, cache_features=False)
    loaded.config.language = checked_language(language) if language else loaded.config.language
    if resolved and not loaded.config.calibration:
        log.warning("%s was saved without a calibration, so its probabilities are raw.", model)
    reader = Reader(loaded.config.language, on_error, markup, text_column, context_column, ignore_field or ())
    inputs: Iterable[Input] = _read(files or [Path("-")], reader)
    if out and out.suffix.lower() not in PAGES:
        inputs = _with_distinct_keys(inputs, on_error)
    if out and not is_streamed(out):
        inputs = list(inputs)
        output = _reserve(out, files or (), [model, names], overwrite, documents=len(inputs))

    def answers() -> Iterator[Answer]:
        """Each is printed as it comes."""
        nonlocal count
        opening = list(islice(remaining := iter(inputs), 2))
        records, to_predict = tee(chain(opening, remaining))
        texts = (source.located for source in to_predict)
        predictions = loaded.predict(texts, names=known, threshold=threshold, batch_size=batch_size)
        for source, prediction in zip(records, predictions, strict=True):
            resolution = prediction.resolved(**options) if resolved else None
            answer = Answer(source, prediction, resolution, entities)
            if as_json:
                print_json(answer.to_json())
            elif resolved or entities or not out:
                _show(answer, with_title=len(opening) > 1)
            sys.stdout.flush()
            yield answer
            if not (count := count + 1) % PROGRESS_TEXTS:
                log.info("Read %s texts.", f"{count:,}")
        if skipped and not count:
            raise AdvcorefError("Every input was skipped.")

    if out:
        try:
            with output.writing():
                write_predictions(answers(), out, model)
        except BaseException:
            if count and is_streamed(out):
                output.leave_receipts()
                log.warning("Stopped early. %s holds the first %s document(s).", out, f"{count:,}")
            raise
        console(stderr=True).print(f"Wrote {count:,} document(s) to {out}.", soft_wrap=True)
    else:
        deque(answers(), maxlen=0)
    if skipped:
        summary = f"Skipped {skipped:,} of the inputs, and read {count:,}."
        if not skip_errors:
            raise AdvcorefError(f"{summary} Mend them, or give --skip-errors to accept that.")
        log.warning(summary)


def _reserve(
    out: Path, files: Sequence[Path], others: list[object], overwrite: bool, documents: int
) -> "Output":
    """Refuse a name that cannot hold so many documents, or that would change one of `files`."""
    from advcoref.data.destination import reserve, reserve_corpus
    from advcoref.reports.predictions import PAGES

    for path in files:
        if out.resolve().is_relative_to(path.resolve()):
            raise AdvcorefError(f"--out {out} would change the input {path}. Choose another.")
    if out.suffix.lower() in PAGES:
        return reserve("predict", [out], overwrite=overwrite, inputs=[files, others])
    return reserve_corpus("predict", out, overwrite=overwrite, documents=documents, inputs=[files, others])


def _read_names(path: Path) -> Any:
    from advcoref.data.textfile import read_text

    try:
        return json.loads(read_text(path))
    except json.JSONDecodeError as error:
        advice = 'Write names with their aliases, as in {"Ann Lee": ["Dr. Lee"]}.'
        raise DataError(f"is not JSON: {error.msg}. {advice}", path, error.lineno) from error


def _read(files: Sequence[Path], reader: "Reader") -> Iterator["Input"]:
    for path in files:
        if str(path) != "-":
            yield from reader.read(path)
            continue
        if sys.stdin.isatty():
            console(stderr=True).print("Type or paste a text, and end it with Ctrl-D.")
        yield from reader.read_stdin(sys.stdin.buffer)


def _with_distinct_keys(inputs: Iterable["Input"], on_error: "OnError") -> Iterator["Input"]:
    with closing(sqlite3.connect("")) as seen:  # a temporary file, since a set would grow with the input
        seen.execute("CREATE TABLE keys (key BLOB PRIMARY KEY)")
        for source in inputs:
            if seen.execute("INSERT OR IGNORE INTO keys VALUES (?)", [ascii(source.doc_key)]).rowcount:
                yield source
            else:
                message = (
                    f"2 inputs are named {source.doc_key!r}, and one file's must differ. Rename this one."
                )
                on_error(DataError(message, source.file, source.line))


def _show(answer: "Answer", with_title: bool) -> None:
    from advcoref.reports.terminal import draw_prediction

    source, prediction, resolution, entities = answer
    if with_title:
        console().print(source.doc_key, style="bold", soft_wrap=True)
    if resolution:
        text = resolution.text
        print(printable(text) if sys.stdout.isatty() else text, end="" if text.endswith("\n") else "\n")
    if entities:
        rows = sorted(prediction.entities(), key=lambda entity: -entity.mentions)
        show([Table("", ("Entity", "Mentions", "Names", "Nouns", "Pronouns"), rows)])
    if not (resolution or entities):
        console().print(draw_prediction(prediction), soft_wrap=True, end="")
    if with_title:
        say()
