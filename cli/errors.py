from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from advcoref.core.errors import AdvcorefError

from .checks import keywords
from .model_options import Device, Timeout
from .options import DataLanguage, Repeated, ResponseFields, Singletons, Split, TestData
from .output import JsonFlag, Overwrite, print_result


def command(
    context: Context,
    resolver: Annotated[str, Argument(metavar="RESOLVER", help="Any resolver, or a file of its answers.")],
    other: Annotated[str | None, Argument(metavar="[RESOLVER]", help="Another, to show beside it.")] = None,
    data: TestData = None,
    split: Split = "test",
    perturbation: Annotated[
        Repeated,
        Option(
            metavar="P",
            help="Show clean beside changed text, or two resolvers on the changed text. Several add up.",
        ),
    ] = None,
    seed: Annotated[int, Option(min=0, help="The perturbation's.")] = 0,
    out: Annotated[Path | None, Option(metavar="DIR", help="Write errors.html and errors.csv there.")] = None,
    overwrite: Overwrite = False,
    singletons: Singletons = True,
    language: DataLanguage = None,
    response_field: ResponseFields = None,
    timeout: Timeout = None,
    device: Device = None,
    as_json: JsonFlag = False,
) -> None:
    """See what a resolver gets wrong, and what mending each cause would gain.

    The page shows each document's gold chains beside the answer, or one system beside the other, or clean
    beside changed text. The CSV has a row for each error, with its context.

    \b
    Examples:
      advcoref errors en-base --data ontogum --out errors
      advcoref errors en-base rules --data ontogum --out errors
      advcoref errors en-base --data ontogum --perturbation typos --out errors
    """
    from advcoref.api.errors import PAGE, SHEET, errors

    analysis = errors(response_field=response_field or (), **keywords(context, "response_field"))
    figures = {"scores": analysis.scores, "errors": analysis.counts, "gains": analysis.gains}
    note = (
        f"Wrote {out / PAGE} and {out / SHEET}." if out else "Give --out DIR to see each error in its text."
    )
    print_result(as_json, figures, [*analysis.blocks(), note])
    if analysis.failures:
        raise AdvcorefError(f"{len(analysis.failures):,} answer(s) failed, so the analysis is incomplete.")
