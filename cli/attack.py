import logging
from pathlib import Path
from typing import Annotated

from typer import Option

from advcoref.errors import AdvcorefError

from .model_options import Model
from .output import JsonFlag, print_json, progress, say, show
from .training_options import Norm

log = logging.getLogger("advcoref")


def command(
    model: Model,
    data: Annotated[
        str | None, Option(metavar="D", help="A corpus with gold chains.  [default: the model's own]")
    ] = None,
    split: Annotated[str, Option(metavar="S", help="A single file is used whole.")] = "test",
    adversary: Annotated[
        list[str] | None, Option(metavar="A", help="May be repeated.  [default: fgsm-span]")
    ] = None,
    eps: Annotated[
        list[str] | None, Option(metavar="X,Y,...", help="The sizes, besides 0.  [default: 0.03,0.1,0.3,1,3]")
    ] = None,
    norm: Norm = None,
    seed: Annotated[int, Option(help="For noise, and any adversary that draws at random.")] = 0,
    as_json: JsonFlag = False,
) -> None:
    """Score a model under perturbations of growing size.

    Each adversary is shown beside noise of the same size at the same site. A run folder keeps the curves,
    for `report`.

    \b
    Example:
      advcoref attack runs/base-none --adversary pgd-span --eps 0.1,0.3,1
    """
    from advcoref.data.corpus import open_corpus
    from advcoref.evaluation.training_data import training_corpus, warn_of_training_documents
    from advcoref.experiments.arms import read_numbers
    from advcoref.experiments.attack import make_attack, result_name, run_attack
    from advcoref.model.placement import load_model
    from advcoref.reports.results import attack_table
    from advcoref.runs import Run
    from advcoref.training.sites import check_site

    sizes = read_numbers(eps or [], "--eps")
    attacks = [make_attack(spec, sizes, norm) for spec in adversary or ["fgsm-span"]]
    corpus = None if data is None else open_corpus(data)
    loaded, run = load_model(model), Run(Path(model))
    corpus = corpus or training_corpus(run, loaded.config.corpus, flag="--data")
    warn_of_training_documents(run, corpus)
    for attack in attacks:
        check_site(loaded.words, attack.adversaries[0].site)

    results = []
    for attack in attacks:
        with progress(f"Attacking with {attack.name}") as advance:
            results.append(
                result := run_attack(loaded, corpus, split, attack, seed=seed, on_progress=advance)
            )
        if not as_json:
            show([attack_table(result)])
        if run.exists:
            try:
                run.write_result(result_name(result), result)
            except AdvcorefError as error:
                log.warning("The curve is not stored. %s", error)
    if as_json:
        print_json({"attacks": results})
    else:
        say("Intervals are for the change from eps 0, over documents.")
