from pathlib import Path
from typing import Annotated

from typer import Option

from .output import JsonFlag, Overwrite, print_json, say
from .scoring_options import DataLanguage


def command(
    perturbation: Annotated[
        list[str], Option(metavar="P", help="See `advcoref perturbations`. Several apply one after another.")
    ],
    out: Annotated[Path, Option(metavar="FILE", help="Ends in .jsonl, .conll or .conllu; for GAP, in .tsv.")],
    data: Annotated[
        str | None, Option(metavar="D", help="A corpus's name or a path.  [default: ontogum]")
    ] = None,
    language: DataLanguage = None,
    split: Annotated[str, Option(metavar="S", help="A single file is used whole.")] = "test",
    seed: Annotated[int, Option(min=0, help="The same seed gives the same file.")] = 0,
    overwrite: Overwrite = False,
    as_json: JsonFlag = False,
) -> None:
    """Write a corpus with its text changed and its labels moved along.

    \b
    Example:
      advcoref perturb --data ontogum --perturbation transcript+typos:rate=0.05 --out spoken.jsonl
    """
    from advcoref.data.corpus import open_corpus
    from advcoref.data.destination import reserve_corpus
    from advcoref.evaluation.export import write_perturbed
    from advcoref.perturbations.sets import parse_perturbation

    chosen = parse_perturbation("+".join(perturbation))
    corpus = open_corpus(data, language=language)
    with reserve_corpus("perturb", out, corpus, overwrite=overwrite).writing():
        report = write_perturbed(corpus, split, chosen, seed, out)
    if as_json:
        print_json(report)
    else:
        extent = "{changed_words:.1f}% of the words, and {changed_documents:.0f}% of the {documents:,} texts"
        say(f"Wrote {out}. Changed: {extent.format_map(report)}.")
