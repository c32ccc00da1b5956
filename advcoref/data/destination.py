"""The one rule for every command's `--out`: nothing is replaced but that command's own, unchanged output.

`--overwrite` lifts the rule, except for the command's inputs. A command reserves its paths before the long
work, and writes them inside `writing`:

    output = reserve("attack", [out], overwrite=overwrite)   # for a corpus, `reserve_corpus`
    ...
    with output.writing():
        write_text(out, page)

To recognise its output later, `writing` leaves a receipt in the cache, with a hash of what was written.
"""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp

from ..core.errors import AdvcorefError, DataError
from ..core.files import PARTIAL, cache_dir, file_hash, json_hash, write_text
from .corpus import Corpus
from .formats.writing import BY_DOCUMENT, FOLDERS

RECEIPTS = "receipts"  # a folder of the cache


@dataclass(frozen=True)
class Output:
    """The files or folders that one call of a command may write."""

    command: str
    paths: tuple[Path, ...]
    overwrite: bool
    needs_vacancy: bool = (
        False  # the writer refuses to replace anything, so the old output is moved away first
    )

    def would_lose(self, path: Path) -> bool:
        """Whether `path` holds anything other than what this command last wrote there."""
        if not path.exists() or (not any(path.iterdir()) if path.is_dir() else not path.stat().st_size):
            return False
        try:
            return _receipt(path).read_bytes().decode() != self._fingerprint(path)
        except (OSError, ValueError):
            return True

    def check(self) -> None:
        for path in () if self.overwrite else filter(self.would_lose, self.paths):
            raise DataError(
                f"exists already, and is not known as the unchanged output of `advcoref {self.command}`. "
                "Choose another name, or give --overwrite to replace it.",
                path,
            )

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Write the paths in this block. If it succeeds, the same command may replace them later."""
        self.check()  # someone may have saved a file there during the long work
        with ExitStack() as stack:
            for path in self.paths if self.needs_vacancy else ():
                if path.is_file() or any(path.glob("*")):
                    stack.enter_context(_set_aside(path))
            yield
        self.leave_receipts()

    def leave_receipts(self) -> None:
        for path in filter(Path.exists, self.paths):
            with suppress(AdvcorefError, OSError):  # with no receipt, the next call asks for --overwrite
                write_text(_receipt(path), self._fingerprint(path))

    def _fingerprint(self, path: Path) -> str:
        files = filter(Path.is_file, path.rglob("*") if path.is_dir() else [path])
        return json_hash([self.command, {str(file.relative_to(path)): file_hash(file) for file in files}])


def reserve(
    command: str, paths: Iterable[Path], *, overwrite: bool, inputs: Iterable[Path] = (), folder: bool = False
) -> Output:
    """Refuse any of `paths` that cannot be written, is an input, or holds work. `folder` means folders."""
    output, sources = Output(command, tuple(paths), overwrite, needs_vacancy=folder), list(inputs)
    for path in output.paths:
        _check_place(path, sources, folder)
    output.check()
    return output


def reserve_corpus(
    command: str,
    out: Path,
    corpus: Corpus | None = None,
    *,
    overwrite: bool,
    documents: int | None = None,
    inputs: Iterable[Path] = (),
    side_files: Iterable[Path] = (),
) -> Output:
    """`reserve` for items like `corpus`'s, or else for documents. Its files count among the inputs."""
    sources = [*inputs, *corpus_files(corpus)]
    _check_place(out, sources, out.suffix.lower() in FOLDERS)
    format_name = (corpus or Corpus).output_format(out, documents)
    others = [*side_files, *([out.with_suffix(".txt")] if out.suffix.lower() == ".ann" else ())]
    for path in others:
        _check_place(path, sources, is_folder=False)
    output = Output(command, (out, *others), overwrite, needs_vacancy=format_name in BY_DOCUMENT)
    output.check()
    return output


def corpus_files(*corpora: Corpus | None) -> list[Path]:
    """Every file that the corpora are read from, as `inputs`."""
    members = (member for corpus in corpora if corpus for member in corpus.members or [corpus])
    paths = [path for member in members for files in member.parts.values() for path in files]
    return [*paths, *(path.with_suffix(".txt") for path in paths if path.suffix == ".ann")]


def _check_place(path: Path, inputs: Iterable[Path], is_folder: bool) -> None:
    if path.exists():
        if path.is_dir() != is_folder:
            found, wanted = ("file", "folder") if is_folder else ("folder", "file")
            raise DataError(f"is a {found}. Give the name of a {wanted}.", path)
        for source in filter(Path.exists, inputs):
            if any(map(path.samefile, [source, *source.resolve().parents])):
                verb = "holds" if is_folder else "is"
                raise DataError(
                    f"{verb} one of the inputs, which are never overwritten. Choose another name.", path
                )
    parent = next((parent for parent in path.absolute().parents if parent.exists()), path)
    if not (parent.is_dir() and os.access(parent, os.W_OK)):
        raise DataError(f"cannot be written, since {parent} is not a writable folder.", path)


def _receipt(path: Path) -> Path:
    return cache_dir(RECEIPTS, json_hash(str(path.resolve())))


@contextmanager
def _set_aside(path: Path) -> Iterator[None]:
    """Move `path` away for the block. It comes back if the block fails, and is deleted otherwise."""
    shelter = Path(mkdtemp(PARTIAL, ".", path.absolute().parent))
    try:
        moved = path.rename(shelter / path.name)
    except OSError as error:
        shelter.rmdir()
        raise DataError(f"cannot be replaced: {error.strerror}.", path) from error
    try:
        yield
    except BaseException:
        if path.is_dir():
            shutil.rmtree(path)
        moved.replace(path)
        shelter.rmdir()
        raise
    shutil.rmtree(shelter, ignore_errors=True)
