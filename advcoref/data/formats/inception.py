"""An INCEpTION project's export: `annotation/DOC/USER.tsv` for each annotator, and `curation/DOC/`."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from ...core.errors import DataError
from ..textfile import extension

log = logging.getLogger(__name__)

STAGES = ("annotation", "curation")
UNTOUCHED, CURATED = "INITIAL_CAS.tsv", "CURATION_USER.tsv"


def document_folder(path: Path) -> Path | None:
    """The folder that is named for the document, if `path` is one person's copy of it in a project."""
    folder = path.absolute().parent
    if extension(path) != ".tsv" or folder.parent.name not in STAGES:
        return None
    # Someone's own `annotation/train/`, with a file for each document, is no project.
    is_document = folder.suffix or any((folder / name).exists() for name in (UNTOUCHED, CURATED))
    return folder if is_document or all(other.name == path.name for other in folder.glob("*.tsv")) else None


def one_file_each(files: Sequence[Path]) -> list[Path]:
    """`files`, with one copy of each project's documents, and without the rest of those projects."""
    copies: defaultdict[tuple[Path, str], list[Path]] = defaultdict(list)
    for file in files:
        if folder := document_folder(file):
            copies[folder.parents[1], folder.name].append(file)
    projects = {project for project, _ in copies}
    for file in filter(_is_description, files):
        if file.absolute().parent not in projects:
            raise DataError(
                "is an INCEpTION project with no WebAnno TSV in it. Export it again, with WebAnno TSV v3 "
                "as the secondary format.",
                file.parent,
            )
    described = {file.absolute().parent for file in files if _is_description(file)}
    # A document keeps its place in the order when it is curated.
    first_copy = {file: versions[0] for versions in copies.values() for file in versions}
    others = [
        file
        for file in files
        if file not in first_copy
        and not described.intersection(file.absolute().parents)
        and not any(file.absolute().is_relative_to(project / "source") for project in projects)
    ]
    return sorted([*others, *_chosen(list(copies.values()))], key=lambda file: first_copy.get(file, file))


def _is_description(file: Path) -> bool:
    return file.match("exportedproject*.json")


def _chosen(documents: Sequence[Sequence[Path]]) -> list[Path]:
    """Each document's curated copy, or else its largest, since merely opening one makes a copy."""
    chosen, unopened, disputed = [], [], []
    for copies in documents:
        curated = [file for file in copies if file.absolute().parents[1].name == "curation"]
        if not (done := [file for file in curated or copies if file.name != UNTOUCHED]):
            unopened.append(copies[0].parent)
            continue
        chosen.append(max(done, key=lambda file: file.stat().st_size))
        if len(done) > 1:
            disputed.append(chosen[-1])
    if unopened:
        log.warning("Left out %d document(s) that nobody has opened, such as %s.", len(unopened), unopened[0])
    if disputed:
        log.warning(
            "%d document(s) have several annotators and no curation. Read the largest file of each, such as "
            "%s. To choose otherwise, curate them, or remove the other files.",
            len(disputed),
            disputed[0],
        )
    return chosen
