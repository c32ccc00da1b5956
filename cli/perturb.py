from typing import Annotated

from typer import Context, Option

from .checks import keywords
from .options import CorpusFile, Data, DataLanguage, Repeated
from .output import JsonFlag, Overwrite, print_json, say


def command(
    context: Context,
    out: CorpusFile,
    perturbation: Annotated[
        Repeated, Option(metavar="P", help="See `advcoref perturbations`. Several apply one after another.")
    ] = None,
    adversary: Annotated[
        str | None, Option(metavar="A", help="Instead, write what a text adversary trains on in one epoch.")
    ] = None,
    epoch: Annotated[int, Option(min=0, help="That epoch.")] = 0,
    data: Data = None,
    language: DataLanguage = None,
    split: Annotated[
        str | None,
        Option(
            metavar="S",
            help="train draws on the words kept for training. A single file is used whole.  [default: test]",
        ),
    ] = None,
    seed: Annotated[int, Option(min=0, help="The same seed gives the same file.")] = 0,
    overwrite: Overwrite = False,
    as_json: JsonFlag = False,
) -> None:
    """Write a corpus with its text changed and its labels moved along.

    \b
    Examples:
      advcoref perturb --data ontogum --perturbation transcript+typos:rate=0.05 --out spoken.jsonl
      advcoref perturb --data ontogum --adversary robust --epoch 1 --out epoch-1.jsonl
    """
    from advcoref.api.perturbation import perturb

    summary = perturb(**keywords(context)).summary
    if as_json:
        print_json(summary)
        return
    extent = "{changed_words:.1f}% of the words, and {changed_documents:.0f}% of the {documents:,} texts"
    say(f"Wrote {out}. Changed: {extent.format_map(summary)}.")
    if summary["split"] == "all" and "part=evaluation" in summary.get("perturbation", ""):
        say("The new words are those kept for tests. For text to train on, give --split train.")
