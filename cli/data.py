"""`advcoref data`: what corpora exist, whether files are sound, and the same data in another format."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from advcoref.core.errors import AdvcorefError
from advcoref.core.tables import Table

from .options import Repeated
from .output import JsonFlag, Overwrite, print_json, say, show

if TYPE_CHECKING:
    from advcoref.data.check import Report

Identity = Annotated[
    Repeated,
    Option(
        metavar="LABEL",
        help="A relation that joins mentions of one entity, in an annotation tool's files. Repeat it for "
        "several; '' stands for links with no label.",
    ),
]

command = Typer(
    help="List the corpora, or check or convert files.\n\n\b\nExample:\n  advcoref data check starter",
    rich_markup_mode=None,
    no_args_is_help=True,
)


@command.command("list")
def list_corpora(as_json: JsonFlag = False) -> None:
    """List the corpora that --data knows by name, and where each is. Nothing is downloaded.

    \b
    Example:
      advcoref data list
    """
    from advcoref.data.corpora.entry import on_disk
    from advcoref.evaluation.catalogue import named_corpora

    corpora = named_corpora()
    folders = {name: on_disk(entry.folder, entry.sources) for name, entry in corpora.items()}
    if as_json:
        fields = ("summary", "kind", "language", "singletons", "licence", "credit")
        listed = {name: {field: getattr(entry, field) for field in fields} for name, entry in corpora.items()}
        print_json({name: listed[name] | {"path": path and str(path)} for name, path in folders.items()})
        return
    for name, entry in corpora.items():
        folder = folders[name] or "downloaded on first use"
        say(f"{name:<13}{entry.summary}")
        for line in (entry.credit, entry.licence, folder if entry.sources else "in the package"):
            say(f"{'':<13}{line}")
        say()


@command.command("check")
def check_data(
    data: Annotated[list[str], Argument(help="Corpus names, folders or files.", show_default=False)],
    identity: Identity = None,
    as_json: JsonFlag = False,
) -> None:
    """List every fault in some data, count what it holds, and warn where its splits overlap.

    The exit status is 2 if anything cannot be read, and 0 if there are only notices.

    \b
    Example:
      advcoref data check train.jsonl test.conll
    """
    from advcoref.data.check import check
    from advcoref.data.conversion import with_reading
    from advcoref.data.corpus import open_corpus

    report = check([with_reading(open_corpus(source), identity=identity or ()) for source in data])
    if as_json:
        print_json(report.to_json())
    else:
        _show(report)
    if errors := len(report.faults.errors):
        raise AdvcorefError(f"The data cannot be read until its {errors} error(s) are mended.")


def _show(report: "Report") -> None:
    for header in dict.fromkeys(tuple(sizes) for sizes in report.sizes.values()):
        rows = [(name, *sizes.values()) for name, sizes in report.sizes.items() if tuple(sizes) == header]
        show([Table("", ("", *(name.replace("_", " ") for name in header)), rows)])
    for notice in report.faults.notices:
        say(f"notice: {notice}")
    for error in report.faults.errors:
        say(f"error: {error}")
    say(f"{len(report.faults.errors):,} error(s), {len(report.faults.notices):,} notice(s).")


@command.command("convert")
def convert(
    data: Annotated[str, Argument(help="A corpus name, a folder or a file.", show_default=False)],
    out: Annotated[
        Path, Argument(help="Ends in .jsonl, .conll, .conllu, .brat, .webanno or .ls.json; for GAP, in .tsv.")
    ],
    split: Annotated[str | None, Option(help="Which split, if the data has several.")] = None,
    language: Annotated[str | None, Option(metavar="CODE", help="The tokeniser's, for raw text.")] = None,
    identity: Identity = None,
    overwrite: Overwrite = False,
) -> None:
    """Write some data in the format that OUT's extension names. Add .gz to compress it.

    All that the format can hold is kept, and a notice names the rest.

    \b
    Example:
      advcoref data convert starter dev.conll --split dev
    """
    from advcoref.data import conversion
    from advcoref.data.corpus import open_corpus

    corpus = open_corpus(data, language=language)
    count = conversion.convert(corpus, split, out, identity=identity or (), overwrite=overwrite)
    say(f"Wrote {count:,} {corpus.noun}(s) to {out}")
