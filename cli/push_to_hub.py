from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from advcoref.errors import AdvcorefError

from .output import console, say

if TYPE_CHECKING:
    from advcoref.hub.export import Release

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
    overwrite: Annotated[bool, Option("--overwrite", help="Replace whatever else the repo holds.")] = False,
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
    from advcoref.runs import Run, find_folder, latest_run

    chosen = Run(find_folder(run)) if run else latest_run()
    chosen.read_record()  # a mistyped folder is refused before the slow imports
    if not run:
        say(f"Taking {chosen.path}, the last run to finish.")

    from advcoref.hub.export import check_empty, prepare_release
    from advcoref.model.locating import is_repo_id

    if repo is not None and not is_repo_id(repo):
        raise AdvcorefError(
            f"--repo {repo!r} is not NAME or OWNER/NAME in letters, digits, '-', '_' and '.'."
        )
    if out:
        check_empty(out)
    release = prepare_release(chosen, licence=licence, dataset_name=dataset_name, ablation=ablation)
    if dry_run:
        folder = _export(release, repo or release.name, out)
        say(f"Sent nothing. These files would go up, and are in {folder}:")
        for path in sorted(filter(Path.is_file, folder.rglob("*"))):
            say(f"{path.stat().st_size:>15,}  {path.relative_to(folder)}")
    else:
        _push(release, repo or release.name, out, public, overwrite)


def _push(release: "Release", repo: str, out: Path | None, public: bool, overwrite: bool) -> None:
    from huggingface_hub.utils.tqdm import disable_progress_bars

    from advcoref.hub.upload import Unavailable, upload, user_name

    try:
        repo = _with_owner(repo, user_name())
        console(stderr=True).print(f"Sending it to {repo}.", soft_wrap=True)
        with TemporaryDirectory() as scratch:
            release.write(Path(scratch, "release"), repo)
            if not console(stderr=True).is_terminal:
                disable_progress_bars()
            address = upload(Path(scratch, "release"), repo, public=public, overwrite=overwrite)
    except Unavailable as error:
        raise AdvcorefError(f"{error} The files to upload are in {_export(release, repo, out)}.") from error
    say(f"Pushed to {address} ({'public' if public else 'private'}).")


def _export(release: "Release", repo: str, out: Path | None) -> Path:
    from advcoref.runs import new_run

    folder = out or new_run(repo.rpartition("/")[2], EXPORTS).path
    release.write(folder, _with_owner(repo, UNKNOWN_USER))
    return folder


def _with_owner(repo: str, user: str) -> str:
    return repo if "/" in repo else f"{user}/{repo}"
