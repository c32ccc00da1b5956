from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from advcoref.core.errors import AdvcorefError

from .checks import refuse
from .output import JsonFlag, Overwrite, print_json, say, show
from .scoring_options import DataLanguage, ResponseFields, Singletons


def command(
    context: Context,
    resolver: Annotated[str, Argument(metavar="RESOLVER", help="Any resolver, or a file of its answers.")],
    other: Annotated[str | None, Argument(metavar="[RESOLVER]", help="Another, to show beside it.")] = None,
    data: Annotated[
        str | None, Option(metavar="D", help="A corpus with gold chains.  [default: the model's own]")
    ] = None,
    split: Annotated[str, Option(metavar="S", help="A single file is used whole.")] = "test",
    perturbation: Annotated[
        list[str] | None,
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
    timeout: Annotated[float | None, Option(metavar="SECONDS", help="For one call of a resolver.")] = None,
    device: Annotated[str | None, Option(help="For advcoref's own models, such as cpu or cuda:1.")] = None,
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

    if not out:
        refuse(context, ["overwrite"], "needs --out")
    analysis = errors(
        resolver,
        other,
        data=data,
        split=split,
        perturbation=perturbation,
        seed=seed,
        singletons=singletons,
        language=language,
        response_field=response_field or (),
        timeout=timeout,
        device=device,
        out=out,
        overwrite=overwrite,
    )
    if as_json:
        print_json({"scores": analysis.scores, "errors": analysis.counts, "gains": analysis.gains})
    else:
        show(analysis.blocks())
        say(
            f"Wrote {out / PAGE} and {out / SHEET}."
            if out
            else "Give --out DIR to see each error in its text."
        )
    if analysis.failures:
        raise AdvcorefError(f"{len(analysis.failures):,} answer(s) failed, so the analysis is incomplete.")
