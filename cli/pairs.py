from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from advcoref.core.errors import AdvcorefError

from .options import Data
from .output import JsonFlag, Overwrite, print_result, progress, say

if TYPE_CHECKING:
    from advcoref.pairs.splits import Detector

FOLDS = 5


def command(
    data: Data = None,
    learner: Annotated[
        Literal["bayes", "svm", "tree", "boosting"] | None, Option(help="[default: boosting]")
    ] = None,
    size: Annotated[
        Literal["small", "medium", "big", "window"] | None,
        Option(help="The slides' training sets, or a sample of the candidates.  [default: window]"),
    ] = None,
    features: Annotated[
        str | None,
        Option(metavar="F", help="all, relational, not-oral, or names with commas.  [default: all]"),
    ] = None,
    new: Annotated[bool, Option(help="Use ANCOR's NEW label, which nearly gives the answer.")] = True,
    linking: Annotated[
        Literal["best", "closest"] | None, Option(help="Which candidate wins.  [default: chosen on dev]")
    ] = None,
    window: Annotated[
        int | None,
        Option(min=1, max=300, help="How many earlier mentions are candidates.  [default: chosen on dev]"),
    ] = None,
    mentions: Annotated[
        str, Option(metavar="M", help="gold; or, end to end, spacy or a trained model's folder or id.")
    ] = "gold",
    link_types: Annotated[bool, Option("--link-types", help="Also predict each link's type.")] = False,
    explain: Annotated[bool, Option("--explain", help="Show a tree's top rules and importances.")] = False,
    grid: Annotated[
        bool, Option("--grid", help="Run every learner, size and feature set that is not given.")
    ] = False,
    select: Annotated[
        int | None, Option(min=1, metavar="N", help="Choose up to N features on dev, one at a time.")
    ] = None,
    cross_validate: Annotated[
        str | None, Option(metavar="GENRE", help="Cross-validate within a sub-corpus, or within all.")
    ] = None,
    folds: Annotated[int | None, Option(min=3, help=f"For --cross-validate.  [default: {FOLDS}]")] = None,
    seed: Annotated[int, Option(min=0, max=2**32 - 1, metavar="N", help="For samples and splits.")] = 0,
    out: Annotated[Path | None, Option(metavar="FILE", help="Write the test predictions.")] = None,
    overwrite: Overwrite = False,
    as_json: JsonFlag = False,
) -> None:
    """Classify pairs of mentions, rebuild the chains and score them.

    The classical baseline of Tellier's slides. It learns on train, chooses its window, threshold and way of
    linking on dev, and reports test.

    \b
    Example:
      advcoref pairs --data ancor --no-new --explain
      advcoref pairs --data ancor --grid
      advcoref pairs --data ontogum --mentions spacy --out pairs.jsonl
    """
    if grid + (select is not None) + (cross_validate is not None) > 1:
        raise AdvcorefError("Give only one of --grid, --select and --cross-validate.")
    if cross_validate is None and folds is not None:
        raise AdvcorefError("--folds needs --cross-validate.")
    if cross_validate is not None and explain:
        raise AdvcorefError("--explain does not apply to --cross-validate.")

    from advcoref.data.corpus import open_corpus
    from advcoref.data.destination import reserve_corpus
    from advcoref.data.formats import write_documents
    from advcoref.pairs.experiment import Experiment
    from advcoref.pairs.features import choose_features
    from advcoref.pairs.learners import LEARNERS
    from advcoref.pairs.sampling import SIZES
    from advcoref.pairs.system import Setting
    from advcoref.reports.pairs import pair_tables

    chosen = choose_features("all" if features is None else features, new=new)
    setting = Setting(learner or Setting.learner, size or Setting.size, chosen, linking, link_types, seed)
    corpus = open_corpus(data, split_seed=seed)
    if out:
        output = reserve_corpus("pairs", out, corpus, overwrite=overwrite, inputs=[mentions])
    detector = _detector(mentions, corpus.language)
    with progress("Experiments") as advance:
        experiment = Experiment(corpus, setting, window, detector, advance)
        if grid:
            sizes, learners = [size] if size else SIZES, [learner] if learner else list(LEARNERS)
            report = experiment.grid(features, sizes, learners, new=new)
        elif cross_validate is not None:
            report = experiment.cross_validate(cross_validate, folds or FOLDS)
        else:
            report = experiment.single(select=select, explained=explain)
    # The figures come first, so that a full disk cannot lose them.
    print_result(as_json, report.figures, pair_tables(report.figures))
    if out:
        with output.writing():
            write_documents(report.predictions, out)
        if not as_json:
            say(f"Wrote the predictions to {out}.")


def _detector(mentions: str, language: str) -> "Detector | None":
    from advcoref.pairs.splits import resolver_detector, spacy_detector

    if mentions in ("gold", "spacy"):
        return spacy_detector(language) if mentions == "spacy" else None
    from advcoref.model.placement import load_model

    return resolver_detector(load_model(mentions).resolve)
