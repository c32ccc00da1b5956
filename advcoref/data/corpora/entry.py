"""What the catalogue knows of a corpus, and where its files are found."""

import logging
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...core.files import cache_dir
from ..faults import Faults
from ..formats.documents import read_files
from .download import Source, Unreachable, fetch, is_intact

log = logging.getLogger(__name__)

SPLITS = ("train", "dev", "test")
SHIPPED = Path(__file__).parent / "starter"

SplitFiles = dict[str, list[str]]  # each split's files, relative to the corpus's folder
Reader = Callable[[Sequence[Path], Faults], list[Any]]  # gives documents, or rows like GAP's


@dataclass(frozen=True)
class Entry:
    """A named corpus: its description, its files and how they are read."""

    summary: str
    licence: str
    credit: str
    folder: str  # under $ADVCOREF_DATA or the cache
    splits: Callable[..., SplitFiles]  # from that folder, and a fold's number if it has folds
    sources: tuple[Source, ...] = ()  # none for what ships in the package
    read: Reader = read_files
    kind: str = "clusters"  # names the task that scores it
    language: str = "en"
    singletons: bool = False
    folds: int = 0
    model_licence: str = "unknown"  # the strictest terms of its texts and labels, as the Hub writes them
    read_rows: Reader | None = None  # in place of `read`, if it holds pronouns with two candidates


def every_file(
    splits: Callable[[Path], SplitFiles], *beside: Callable[[str], str]
) -> Callable[[Path], list[str]]:
    """For a `Source`: lists the files of all splits, and the companions that `beside` names for each."""

    def files(folder: Path) -> list[str]:
        names = [name for split in splits(folder).values() for name in split]
        return [*names, *(companion(name) for companion in beside for name in names)]

    return files


def on_disk(folder: str, sources: Sequence[Source]) -> Path | None:
    """Where the files already are, if anywhere. Nothing is verified or downloaded."""
    if not sources:
        return SHIPPED.with_name(folder)
    candidates = [cache_dir("corpora", folder)]
    if data_folder := os.environ.get("ADVCOREF_DATA"):
        candidates.insert(0, Path(data_folder).expanduser() / folder)
    return next((path for path in candidates if path.is_dir()), None)


def locate(folder: str, sources: Sequence[Source]) -> Path:
    """Look in `$ADVCOREF_DATA`, then in the cache, then download."""
    existing, cached = on_disk(folder, sources), cache_dir("corpora", folder)
    if existing and existing != cached:
        if not is_intact(sources, existing):
            log.warning(
                "%s differs from the pinned release, so its scores may not compare with others'.", existing
            )
        return existing
    try:
        return fetch(sources, cached)
    except Unreachable as error:
        state = f"in {cached} is damaged" if existing else "is not on disk"
        raise Unreachable(
            f"{folder} {state}, and {error} Without a network, put its files in $ADVCOREF_DATA/{folder}."
        ) from error
