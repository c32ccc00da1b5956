"""The one rule for every command's `--out`: nothing is replaced but that command's own, unchanged output.

`--overwrite` lifts the rule, except for the command's inputs. A command reserves its paths before the long
work, and writes them inside `writing`:

    output = reserve("attack", [out], overwrite=overwrite, inputs=[model, corpus])   # or `reserve_corpus`
    ...
    with output.writing():
        write_text(out, page)

To recognise its output later, `writing` leaves a receipt in the cache, with a hash of what was written.
"""

import logging
import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from tempfile import mkdtemp

from ..core.errors import AdvcorefError, DataError
from ..core.files import PARTIAL, cache_dir, copy_permissions, file_hash, json_hash, write_text
from .corpus import Corpus
from .formats.documents import files_under
from .formats.writing import BY_DOCUMENT, FOLDERS

log = logging.getLogger(__name__)

RECEIPTS = "receipts"  # a folder of the cache
SPEC_SEPARATOR = re.compile(r"""[:,=+\s"'<>|;]""")
LONGEST_PATH = 12  # in a spec, counted in the pieces between separators
MODEL_FILES = (".json", ".txt", ".safetensors", ".model", ".py")  # in a run's folder; the rest is the user's


@dataclass(frozen=True)
class Output:
    """The files or folders that one call of a command may write."""

    command: str
    paths: tuple[Path, ...]
    overwrite: bool
    needs_vacancy: bool = False  # the writer replaces nothing, so the old output is moved away first

    def would_lose(self, path: Path) -> bool:
        """Whether `path` holds anything other than what this command last wrote there."""
        path = _without_detours(path)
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
    command: str,
    paths: Iterable[Path],
    *,
    overwrite: bool,
    inputs: Iterable[object] = (),
    folder: bool = False,
) -> Output:
    """Refuse any of `paths` that cannot be written, is an input, or holds someone's work.

    Args:
        command: the name under which it knows its own output.
        overwrite: True lets it replace anything but an input.
        inputs: all that the command was given to read: paths of files or folders, corpora, and specs such as
            `predictions:answers.jsonl`, in which every path counts. Lists are searched, and other objects
            are ignored. A file on standard input always counts.
        folder: True if `paths` are folders.

    Returns:
        The `Output`, in whose `writing` block the paths are written.
    """
    output, inputs = Output(command, tuple(paths), overwrite, needs_vacancy=folder), list(inputs)
    for path in output.paths:
        _check_target(output, path, inputs, folder)
    output.check()
    return output


def reserve_corpus(
    command: str,
    out: Path,
    corpus: Corpus | None = None,
    *,
    overwrite: bool,
    documents: int | None = None,
    inputs: Iterable[object] = (),
    side_files: Iterable[Path] = (),
) -> Output:
    """`reserve` for items like `corpus`'s, or else for documents. Its files count among the inputs."""
    inputs = [*inputs, corpus]
    _check_target(Output(command, (out,), overwrite), out, inputs, out.suffix.lower() in FOLDERS)
    format_name = (corpus or Corpus).output_format(out, documents)
    others = [*side_files, *([out.with_suffix(".txt")] if out.suffix.lower() == ".ann" else ())]
    output = Output(command, (out, *others), overwrite, needs_vacancy=format_name in BY_DOCUMENT)
    for path in others:
        _check_target(output, path, inputs, is_folder=False)
    output.check()
    return output


@contextmanager
def sparing_edits(command: str, paths: Iterable[Path]) -> Iterator[None]:
    """Write `paths` in this block, for a command that must not stop. An edited file is first copied."""
    output = Output(command, tuple(paths), overwrite=True)
    earlier = {path: _copy_beside(path) for path in filter(output.would_lose, output.paths)}
    with output.writing():
        yield
    for path, copy in earlier.items():
        if path.is_file() and file_hash(path) == file_hash(copy):
            copy.unlink()
        else:
            log.warning("%s may have been edited, so it was kept as %s.", path, copy.name)


def _copy_beside(path: Path) -> Path:
    names = (path.with_stem(f"{path.stem}.edited-{number}") for number in count(1))
    return Path(shutil.copy2(path, next(name for name in names if not name.exists())))


def _check_target(output: Output, path: Path, inputs: Iterable[object], is_folder: bool) -> None:
    path = _without_detours(path)
    if path.exists():
        if path.is_dir() != is_folder:
            actual, wanted = ("file", "folder") if is_folder else ("folder", "file")
            raise DataError(f"is a {actual}. Give the name of a {wanted}.", path)
        # What the command itself left in a folder that it reads, such as a run's, is no input.
        sources = _input_paths(inputs, within_folders=output.would_lose(path))
        if _is_standard_input(path) or any(_is_or_holds(path, source) for source in sources):
            verb = "holds" if is_folder else "is"
            raise DataError(
                f"{verb} one of the inputs, which are never overwritten. Choose another name.", path
            )
    parent = next((parent for parent in path.absolute().parents if parent.exists()), path)
    if not (parent.is_dir() and os.access(parent, os.W_OK)):
        raise DataError(f"cannot be written, since {parent} is not a writable folder.", path)


def _input_paths(inputs: Iterable[object], within_folders: bool) -> Iterator[Path]:
    for source in inputs:
        if isinstance(source, list | tuple):
            yield from _input_paths(source, within_folders)
        elif isinstance(source, Corpus):
            yield from _input_paths([*source.members, *source.parts.values()], within_folders)
        elif isinstance(source, str):
            yield from _input_paths(_paths_in_spec(source), within_folders)
        elif isinstance(source, os.PathLike):
            yield (path := Path(os.path.expanduser(source)))  # noqa: PTH111 (Path's raises on `~nobody`)
            files = files_under(path) if within_folders and path.is_dir() else [path]
            if any((path / name).is_file() for name in ("config.json", "run.json", "ablation.json")):
                files = [file for file in files if file.suffix in MODEL_FILES]
            yield from files
            yield from (file.with_suffix(".txt") for file in files if file.suffix == ".ann")


def _paths_in_spec(spec: str) -> Iterator[Path]:
    """The parts of a spec that name something on disk. Of a command line's words, only files count."""
    cuts = [-1, *(separator.start() for separator in SPEC_SEPARATOR.finditer(spec)), len(spec)]
    for number, before in enumerate(cuts):
        for end in cuts[number + 1 : number + 1 + LONGEST_PATH]:
            name, is_word = spec[before + 1 : end], " " in spec[: before + 1] + spec[end:]
            exists = os.path.isfile if is_word else os.path.exists
            if name and exists(os.path.expanduser(name)):  # noqa: PTH111
                yield Path(name)


def _is_or_holds(path: Path, source: Path) -> bool:
    """By identity, so that links and other spellings count. A link belongs to two folders."""
    if not source.exists():
        return False
    folders = {*source.resolve().parents, *(source.parent.resolve() / source.name).parents}
    return any(map(path.samefile, [source, *folders]))


def _is_standard_input(path: Path) -> bool:
    try:
        return os.path.samestat(path.stat(), os.fstat(sys.stdin.fileno()))
    except (AttributeError, OSError, ValueError):  # there is none, or it is no file
        return False


def _without_detours(path: Path) -> Path:
    """`new/../a` does not exist, but is `a` as soon as writing it has made the folder `new`."""
    return path.resolve() if ".." in path.parts and not path.exists() else path


def has_receipt(path: Path) -> bool:
    """Whether a command on this machine has written `path`."""
    return _receipt(path).exists()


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
    for old in (*moved.rglob("*"), moved):
        if (new := path / old.relative_to(moved)).exists():
            copy_permissions(old, new)
    shutil.rmtree(shelter, ignore_errors=True)
