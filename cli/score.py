from pathlib import Path
from typing import Annotated

from typer import Argument

from .options import KeySplit, Match, ResponseFields, Singletons
from .output import JsonFlag, print_result


def command(
    key: Annotated[str, Argument(metavar="KEY", help="The gold file or folder, or a corpus's name.")],
    response: Annotated[Path, Argument(metavar="RESPONSE", help="A system's clusters or GAP answers.")],
    split: KeySplit = None,
    singletons: Singletons = True,
    match: Match = None,
    fields: ResponseFields = None,
    as_json: JsonFlag = False,
) -> None:
    """Score any system's output, as the official scorers do.

    Clusters may be in any format that advcoref reads, and get MUC, B3, CEAF, BLANC, LEA and CoNLL F1.
    GAP answers are rows of ID, A and B.

    \b
    Example:
      advcoref score test.v4_gold_conll predictions.jsonl
      advcoref score gold.conllu system.conllu --match head --no-singletons
      advcoref score gap answers.tsv --split validation
    """
    from advcoref.evaluation.responses import score_responses

    task, (tally,) = score_responses(
        key, split, [response], singletons=singletons, fields=fields or (), match=match
    )
    scores = task.scores(tally)
    print_result(as_json, scores, task.show(scores, f"{response} against {key}"))
