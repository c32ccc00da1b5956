from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from advcoref.core.errors import AdvcorefError

from .checks import refuse
from .options import KeySplit, ResponseFields, Singletons
from .output import JsonFlag, Overwrite, print_result, say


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
    model on its test set to sort the errors. A response's errors are printed, and with --out put on the page
    of `advcoref errors`.

    \b
    Examples:
      advcoref report runs/base-fgsm-span
      advcoref report test.conll predictions.jsonl --out errors.html
    """
    from advcoref.core.files import write_text
    from advcoref.core.runs import find_folder
    from advcoref.data.destination import reserve
    from advcoref.reports.html import check_page_name, render_blocks

    if tables:
        others = ("response", "out", "passages", "split", "singletons", "fields", "as_json")
        refuse(context, others, "does not go with --tables")
        _redraw(folder, overwrite)
        return
    run = find_folder(folder)
    if not response:
        refuse(context, ("split", "singletons", "fields", "as_json"), "needs a KEY and a RESPONSE")
        is_ready_model = run != folder.expanduser()  # its folder is in the package
        out = out or (Path(f"{folder}-report.html") if is_ready_model else run / "report.html")
    elif passages:
        refuse(context, ["passages"], "can only be 0 for a RESPONSE")
    if len(fields or ()) > 1:
        raise AdvcorefError("Give --response-field once.")
    if out:
        check_page_name(out)
        output = reserve("report", [out], overwrite=overwrite, inputs=[str(folder), response])
    if response:
        from advcoref.api.errors import response_errors
        from advcoref.reports.causes import error_blocks

        analysis = response_errors(str(folder), split, response, singletons, next(iter(fields or ()), None))
        title = analysis.comparison.title
        scores, errors = analysis.scores[response.name], analysis.counts[response.name]
        blocks = [*analysis.task.show(scores, title), *error_blocks({"Errors by cause": errors})]
        print_result(as_json, {"scores": scores, "errors": errors}, blocks)
        if not out:
            return
        page = analysis.to_html() if passages else render_blocks("errors", title, blocks)
    else:
        from advcoref.model.placement import load_linker
        from advcoref.reports.page import render_report

        page = render_report(run, load_linker, passages=passages)
    assert out
    with output.writing():
        write_text(out, page)
    if not as_json:
        say(f"Wrote {out}.")


def _redraw(folder: Path, overwrite: bool) -> None:
    from advcoref.data.destination import has_receipt, reserve
    from advcoref.reports.ablation import PLOT_FILES, TABLE_FILES, redraw

    paths = [folder / name for name in (*TABLE_FILES, *PLOT_FILES)]
    # Tables from another machine or release have no receipt, and `redraw` keeps a copy of those.
    guarded = paths if overwrite else filter(has_receipt, paths)
    reserve("ablate", guarded, overwrite=overwrite).leave_receipts()
    say(f"Wrote {', '.join(redraw(folder))} in {folder}.")
