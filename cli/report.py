from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from advcoref.errors import DataError

from .output import say


def command(
    folder: Annotated[Path, Argument(metavar="DIR", help="A run's folder, an ablation's, or a ready model.")],
    out: Annotated[Path | None, Option(metavar="FILE", help="The page.  [default: DIR/report.html]")] = None,
    passages: Annotated[
        int, Option(min=0, help="Broken links to quote for each model. With 0 the page holds no corpus text.")
    ] = 3,
) -> None:
    """Write one self-contained HTML page for a run or an ablation.

    It shows whatever `train`, `evaluate`, `ablate` and `attack` have stored there, and runs the model on its
    test set to sort the errors.

    \b
    Example:
      advcoref report runs/base-fgsm-span
    """
    from advcoref.runs import find_folder

    found = find_folder(folder)
    out = out or (folder / "report.html" if found == folder.expanduser() else Path(f"{folder}-report.html"))
    if out.is_dir() or out.suffix.lower() not in (".html", ".htm"):
        raise DataError("is no name for a page. Give --out a file that ends in .html.", out)

    from advcoref.files import write_text
    from advcoref.reports.page import render_report

    write_text(out, render_report(found, passages=passages))
    say(f"Wrote {out}.")
