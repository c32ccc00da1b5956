from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from .checks import refuse
from .output import JsonFlag, Overwrite, print_json, say, show
from .scoring_options import KeySplit, ResponseFields, Singletons


def command(
    context: Context,
    folder: Annotated[
        Path,
        Argument(metavar="DIR|KEY", help="A run's folder, an ablation's or a ready model. Or gold data."),
    ],
    response: Annotated[
        Path | None, Argument(metavar="[RESPONSE]", help="Any system's clusters for KEY.")
    ] = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="The page.  [default: DIR/report.html]")] = None,
    overwrite: Overwrite = False,
    passages: Annotated[
        int, Option(min=0, help="Broken links to quote for each model. With 0 the page holds no corpus text.")
    ] = 3,
    tables: Annotated[
        bool, Option("--tables", help="Only redraw an ablation's tables and plot, from its ablation.json.")
    ] = False,
    split: KeySplit = None,
    singletons: Singletons = True,
    fields: ResponseFields = None,
    as_json: JsonFlag = False,
) -> None:
    """Write one self-contained HTML page for a run or an ablation, or sort a response's errors by cause.

    A folder's page shows whatever `train`, `evaluate`, `ablate` and `attack` have stored there, and runs the
    model on its test set to sort the errors. A response's errors are printed, and with --out put on a page.

    \b
    Examples:
      advcoref report runs/base-fgsm-span
      advcoref report test.conll predictions.jsonl --out errors.html
    """
    from advcoref.core.files import write_text
    from advcoref.core.runs import find_folder
    from advcoref.data.destination import has_receipt, reserve
    from advcoref.reports.html import check_page_name, render_blocks

    if tables:
        others = ("response", "out", "passages", "split", "singletons", "fields", "as_json")
        refuse(context, others, "does not go with --tables")
        from advcoref.reports.ablation import redraw

        names = ("tables.md", "tables.csv", "tables.tex", "differences.svg", "differences.pdf")
        paths = [folder / name for name in names]
        # Tables from another machine or release have no receipt. `redraw` keeps a copy of those.
        output = reserve("ablate", paths if overwrite else filter(has_receipt, paths), overwrite=overwrite)
        output.leave_receipts()
        say(f"Wrote {', '.join(redraw(folder))} in {folder}.")
        return
    found = find_folder(folder)
    if not (out or response):  # a ready model's folder is in the package
        out = found / "report.html" if found == folder.expanduser() else Path(f"{folder}-report.html")
    if out:
        check_page_name(out)
        output = reserve("report", [out], overwrite=overwrite, inputs=[str(folder), response])
    if response:
        refuse(context, ["passages"], "is for a run or an ablation")
        from advcoref.evaluation.responses import sort_errors
        from advcoref.reports.causes import error_blocks

        task, scores, errors = sort_errors(str(folder), split, response, singletons, fields or ())
        title = f"{response.name} against {folder.name}"
        blocks = [*task.show(scores, title), *error_blocks({"Errors by cause": errors})]
        if out:
            with output.writing():
                write_text(out, render_blocks("errors", title, blocks))
        if as_json:
            print_json({"scores": scores, "errors": errors})
            return
        show(blocks)
    else:
        refuse(context, ("split", "singletons", "fields", "as_json"), "needs a KEY and a RESPONSE")
        from advcoref.model.placement import load_linker
        from advcoref.reports.page import render_report

        page = render_report(found, load_linker, passages=passages)
        assert out
        with output.writing():
            write_text(out, page)
    if out:
        say(f"Wrote {out}.")
