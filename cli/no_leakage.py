from typing import Annotated

from typer import Option

from .options import CorpusFile, Data, GenderMargin, Geonames, Pool, Scope, TrainData
from .output import JsonFlag, Overwrite, print_result


def command(
    out: CorpusFile,
    data: Data = None,
    split: Annotated[
        str | None,
        Option(metavar="S", help="The split to rename. train gets names kept for training.  [default: test]"),
    ] = None,
    seed: Annotated[int, Option(help="The same seed gives the same file.")] = 0,
    train_data: TrainData = None,
    pool: Pool = "unseen",
    scope: Scope = "mentions",
    geonames: Geonames = None,
    gender_margin: GenderMargin = 0.0,
    overwrite: Overwrite = False,
    as_json: JsonFlag = False,
) -> None:
    """Rename a split's people and places, so that none was seen in training.

    Every replacement is logged in FILE.log, as JSON. The training text is the corpus's own train
    split, unless --train-data names another.

    \b
    Examples:
      advcoref no-leakage --data ontogum --out renamed.conll
      advcoref no-leakage --data gap --train-data litbank --out renamed-gap.tsv
    """
    from advcoref.data.corpus import open_corpus
    from advcoref.data.destination import reserve_corpus
    from advcoref.perturbations.no_leakage import log_path, write_no_leakage
    from advcoref.reports.results import leakage

    corpus = open_corpus(data)
    training = corpus.training_corpus() if train_data is None else open_corpus(train_data)
    side_files = [log_path(out)] if out.name else []
    output = reserve_corpus(
        "no-leakage", out, corpus, overwrite=overwrite, inputs=[training, geonames], side_files=side_files
    )
    options = {"pool": pool, "scope": scope, "geonames": geonames, "gender_margin": gender_margin}
    with output.writing():
        report = write_no_leakage(corpus, split, training, seed, out, **options)
    print_result(as_json, report, [*leakage(report), f"Wrote {out} and {log_path(out)}."])
