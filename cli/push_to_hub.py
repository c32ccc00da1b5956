import logging
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from advcoref.core.errors import AdvcorefError

from .output import console, say, show

if TYPE_CHECKING:
    from advcoref.data.destination import Output
    from advcoref.hub.export import Release

log = logging.getLogger("advcoref")

EXPORTS = Path("exports")
UNKNOWN_USER = "YOUR_NAME"


def command(
    run: Annotated[
        Path | None, Argument(metavar="[RUN]", help="A run's folder.  [default: the last to finish in runs/]")
    ] = None,
    repo: Annotated[
        str | None, Option(metavar="ID", help="NAME or OWNER/NAME.  [default: advcoref-CORPUS-ADVERSARY]")
    ] = None,
    public: Annotated[bool, Option("--public", help="Let anyone see it. Otherwise it is private.")] = False,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace whatever else the repo holds, or the files in --out.")
    ] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Write the files to a folder, and send none.")] = False,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="That folder.  [default: a new one under exports/]")
    ] = None,
    ablation: Annotated[Path | None, Option(metavar="DIR", help="Add this ablation's tables.")] = None,
    licence: Annotated[
        str | None,
        Option("--license", metavar="ID", help="Such as mit.  [default: the corpus's, or unknown]"),
    ] = None,
    dataset_name: Annotated[
        str | None, Option(metavar="NAME", help="What to call your own data.  [default: its file's name]")
    ] = None,
) -> None:
    """Publish a model, its results and its card on the Hugging Face Hub.

    \b
    Example:
      advcoref push-to-hub --dry-run
      advcoref push-to-hub runs/base-fgsm-span --repo my-lab/coref --public
    """
    from advcoref.core.runs import Run, find_folder, latest_run

    chosen = Run(find_folder(run)) if run else latest_run()
    chosen.read_record()  # a mistyped folder is refused before the slow imports
    if not run:
        say(f"Taking {chosen.path}, the last run to finish.")

    output = _reserve(out, overwrite, [chosen.path, *filter(None, [ablation])]) if out else None

    from advcoref.hub.export import prepare_release
    from advcoref.model.locating import is_repo_id

    if repo is not None and not is_repo_id(repo):
        raise AdvcorefError(
            f"--repo {repo!r} is not NAME or OWNER/NAME in letters, digits, '-', '_' and '.'."
        )
    release = prepare_release(chosen, licence=licence, dataset_name=dataset_name, ablation=ablation)
    if dry_run:
        folder, sizes = _export(release, repo or release.name, output)
        say(f"Sent nothing. These files would go up, and are in {folder}:")
        for name, size in sizes.items():
            say(f"{size:>15,}  {name}")
    else:
        _push(release, repo or release.name, output, public, overwrite)


def _reserve(folder: Path, overwrite: bool, inputs: list[Path]) -> "Output":
    from advcoref.core.runs import Run
    from advcoref.data.destination import reserve

    if Run(folder).exists:
        raise AdvcorefError(f"{folder} exists already, and a run is never replaced. Choose another --out.")
    return reserve("push-to-hub", [folder], overwrite=overwrite, inputs=inputs, folder=True)


def _push(release: "Release", repo: str, output: "Output | None", public: bool, overwrite: bool) -> None:
    from huggingface_hub.utils.tqdm import disable_progress_bars

    from advcoref.hub.upload import Unavailable, upload, user_name

    try:
        repo = _with_owner(repo, user_name())
        show([f"Sending it to {repo}."], stderr=True)
        with TemporaryDirectory() as scratch:
            release.write(Path(scratch, "release"), repo)
            if not console(stderr=True).is_terminal:
                disable_progress_bars()
            address = upload(Path(scratch, "release"), repo, public=public, overwrite=overwrite)
    except Unavailable as error:
        folder, _ = _export(release, repo, output)
        raise AdvcorefError(f"{error} The files to upload are in {folder}.") from error
    say(f"Pushed to {address} ({'public' if public else 'private'}).")


def _export(release: "Release", repo: str, output: "Output | None") -> tuple[Path, dict[Path, int]]:
    """Write the files that would go up. Returns their folder, and the size of each."""
    from advcoref.core.runs import new_run

    output = output or _reserve(new_run(repo.rpartition("/")[2], EXPORTS).path, False, [])
    (folder,), repo = output.paths, _with_owner(repo, UNKNOWN_USER)
    if output.overwrite and output.would_lose(folder):
        names = release.write_over(folder, repo)
        files = (path for path in folder.rglob("*") if path.is_file())
        others = [path for path in files if path.relative_to(folder) not in names]
        if others:  # a receipt would let the next call clear them
            log.warning("%s also holds %d other file(s), such as %s.", folder, len(others), others[0].name)
        else:
            output.leave_receipts()
    else:
        with output.writing():
            names = release.write(folder, repo)
    return folder, {name: (folder / name).stat().st_size for name in names}


def _with_owner(repo: str, user: str) -> str:
    return repo if "/" in repo else f"{user}/{repo}"
