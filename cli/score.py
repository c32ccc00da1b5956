from pathlib import Path
from typing import Annotated

import typer

from .output import JsonFlag, print_json
from .scores import KeySplit, Singletons, print_scores


def command(
    key: Annotated[str, typer.Argument(metavar="KEY", help="The gold file or folder, or a corpus's name.")],
    response: Annotated[Path, typer.Argument(metavar="RESPONSE", help="A system's clusters or GAP answers.")],
    split: KeySplit = None,
    singletons: Singletons = True,
    as_json: JsonFlag = False,
) -> None:
    """Score any system's output, as the official scorers do.

    Clusters may be CoNLL-2012, CoNLL-U or JSON Lines, and get MUC, B3, CEAF, BLANC, LEA and CoNLL F1.
    GAP answers are rows of ID, A and B.

    \b
    Example:
      advcoref score test.v4_gold_conll predictions.jsonl
      advcoref score gap answers.tsv --split validation
    """
    from advcoref.scoring.headline import kind_of, scores_of
    from advcoref.scoring.keys import open_key

    tally = open_key(key, split, singletons=singletons)(response)
    if as_json:
        print_json(scores_of(tally))
    else:
        print_scores(kind_of(tally), scores_of(tally), f"{response} against {key}")
