"""One self-contained HTML page for a run or an ablation."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..core.errors import AdvcorefError, DataError
from ..core.runs import Run
from ..core.tables import Table, figure
from ..data.corpus import fingerprint
from ..evaluation import Result
from ..evaluation.seen_documents import count_seen
from ..evaluation.store import read_results
from ..evaluation.training_data import training_corpus
from ..leakage import Renamer
from ..robustness.results import Curve
from ..studies.analysis.summarise import genre_scores
from ..studies.analysis.summary import FILE, GenreScore, Summary, read_summary
from .ablation import ablation_tables, as_range, verdict_chart
from .attacks import attack_charts, attack_table
from .charts import Chart, Line, Range, colour, interval_chart, line_chart
from .html import render_page
from .links import Linker, Outcomes, count_outcomes, find_breakage
from .results import stored_results
from .verdicts import notes, verdicts

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Series:
    """One run, or one arm's runs."""

    name: str
    colour: str
    runs: Sequence[Run]


def render_report(folder: Path, load_linker: Callable[[Path], Linker], *, passages: int = 3) -> str:
    """The HTML page of a run or an ablation.

    Args:
        load_linker: given a run's folder, returns the function that finds its model's links.
        passages: how many broken links to quote for each model. With 0 the page holds no text of the corpus.
    """
    if not (folder / FILE).is_file() and not Run(folder).exists:
        raise AdvcorefError(
            f"{folder} is neither a run nor a finished ablation: it has no run.json or {FILE}."
        )
    try:
        page = _ablation_page(folder) if (folder / FILE).is_file() else _run_page(Run(folder))
        page["curves"] = _learning_curves(page["systems"])
        page["attacks"], page["attack_tables"] = _attack_curves(page["systems"])
    except (LookupError, TypeError, ValueError) as error:
        raise DataError(f"holds a damaged result ({error!r}). Measure it again.", folder) from error
    try:
        page |= _errors(page["systems"], load_linker, passages)
    except AdvcorefError as error:
        log.warning("Errors by kind and passages are left out. %s", error)
        page |= {"outcomes": None, "breakages": []}
    return render_page("page", page)


def _ablation_page(folder: Path) -> dict[str, Any]:
    summary = read_summary(folder)
    systems = [
        Series(arm.name, colour(number), [run for name in arm.runs if (run := Run(folder / name)).exists])
        for number, arm in enumerate(summary.arms)
    ]
    return {
        "kind": "ablation",
        "title": f"Do the adversaries help on {summary.corpus}?",
        "facts": {
            "Preset": summary.settings["preset"],
            "Encoder": summary.settings["model"]["encoder"],
            "Arms": len(systems),
            "Seeds": len(summary.seeds),
            **({"Folds": summary.folds} if summary.folds else {}),
        },
        "caveats": summary.caveats,
        "findings": verdicts(summary),
        "notes": [note for note in notes(summary) if note not in summary.caveats],
        "systems": systems,
        "tables": ablation_tables(summary),
        "differences": _arm_differences(summary, systems),
        "genres": _genre_table({arm.name: arm.genres for arm in summary.arms}),
    }


def _run_page(run: Run) -> dict[str, Any]:
    record, results = run.read_record(), read_results(run, Result)
    system = Series(record.adversary["name"], colour(1), [run])
    test_hash = record.data["splits"].get("test", {}).get("hash")
    standard = [
        result for result in results.values() if result.data_hash == test_hash and not result.settings
    ][:1]
    blocks = list(stored_results(results))
    facts = {"Preset": record.config["preset"], "Adversary": system.name, "Seed": record.config["seed"]}
    if record.finished:
        facts["Best step"] = f"{record.summary['best_step']:,} of {record.summary['steps']:,}"
    return {
        "kind": "run",
        "title": f"{run.path.resolve().name}, trained on {record.data['name']}",
        "facts": facts,
        "caveats": [*record.caveats, *["This run has not finished."] * (not record.finished)],
        "findings": [],
        "notes": [block for block in blocks if isinstance(block, str)],
        "systems": [system],
        "tables": [block for block in blocks if isinstance(block, Table)],
        "differences": _renaming_differences(results, system.colour),
        "genres": _genre_table({"CoNLL F1": genre_scores([standard[0].scores])} if standard else {}),
    }


def _errors(
    systems: Sequence[Series], load_linker: Callable[[Path], Linker], passages: int
) -> dict[str, Any]:
    """The errors of each system's first model, on the test set and on No Leakage's first set of names."""
    if not (systems := [system for system in systems if system.runs]):
        raise AdvcorefError("The ablation's runs are not in its folder.")
    data = systems[0].runs[0].read_record().data
    corpus = training_corpus(systems[0].runs[0], None, flag="`advcoref errors` other data")
    documents = corpus.documents("test")
    if fingerprint(documents) != data["splits"].get("test", {}).get("hash"):
        raise AdvcorefError(f"The test documents of {corpus.name} have changed since training.")
    if count_seen(systems[0].runs[0], None, corpus.first, "test"):
        raise AdvcorefError(f"The model has trained on test documents of {corpus.name}.")
    renamed = Renamer(documents, corpus.documents("train")).rename() if corpus.language == "en" else None
    outcomes, breakages = {}, []
    for system in systems:
        log.info("Looking for the errors of %s.", system.name)
        link = load_linker(system.runs[0].path)
        links = link(documents)
        outcomes[system.name] = count_outcomes(documents, links, corpus.language)
        if renamed:
            after = link(renamed.documents)
            breakages.append((system, find_breakage(documents, renamed, links, after, passages)))
    return {"outcomes": _outcome_table(outcomes), "breakages": breakages}


def _outcome_table(outcomes: dict[str, dict[str, Outcomes]]) -> Table:
    rows = []
    for kind in next(iter(outcomes.values())):
        for name, by_kind in outcomes.items():
            *gold, spurious = by_kind[kind]
            shares = [figure(count / sum(gold) if any(gold) else None, ".1%") for count in gold]
            rows.append([kind, name, sum(gold), *shares, spurious])
    header = ["Kind", "Trained with", "Anaphors", "Right", "Wrong", "Missed", "Spurious"]
    return Table("What became of each anaphor", header, rows, labels=2)


def _learning_curves(systems: Sequence[Series]) -> list[Chart]:
    histories = [(system.colour, run.read_history()) for system in systems for run in system.runs]

    def lines(key: str) -> list[Line]:
        curves = ((colour, [row for row in history if key in row]) for colour, history in histories)
        return [
            Line([r["step"] for r in rows], [r[key] for r in rows], colour) for colour, rows in curves if rows
        ]

    plots = (("dev_f1", "Score on dev", "CoNLL F1"), ("clean_loss", "Clean training loss", "Loss per word"))
    return [
        Chart(title, line_chart(lines(key), "Step", unit, _legend(systems)))
        for key, title, unit in plots
        if lines(key)
    ]


def _legend(systems: Sequence[Series]) -> dict[str, str]:
    return {system.name: system.colour for system in systems}


def _attack_curves(systems: Sequence[Series]) -> tuple[list[Chart], list[Table]]:
    """A chart for each adversary and test set, and a table for each curve."""
    curves = [
        (system, run, curve)
        for system in systems
        for run in system.runs
        for curve in read_results(run, Curve).values()
    ]
    tables = [
        attack_table(attack, model=f"{system.name}, seed {run.read_record().config['seed']}")
        for system, run, attack in curves
    ]
    return attack_charts([(system.colour, attack) for system, _, attack in curves], _legend(systems)), tables


def _arm_differences(summary: Summary, systems: Sequence[Series]) -> list[Chart]:
    colours = _legend(systems)
    ranges: dict[str, list[Range]] = {}
    for title, arm, versus in summary.comparisons():
        ranges.setdefault(title, []).append(as_range(arm, versus)._replace(colour=colours[arm]))
    label = f"Difference in F1 from {summary.baseline}"
    charts = [Chart(title, interval_chart(arms, label)) for title, arms in ranges.items()]
    if summary.measured_contrasts and (contrasts := verdict_chart(summary)):
        charts.insert(0, Chart("The planned contrasts", contrasts))
    return charts


def _genre_table(genres: Mapping[str, Mapping[str, GenreScore]]) -> Table:
    """`genres` is by system, and then by genre."""
    first = next(iter(genres.values()), {})
    rows = (
        (name, first[name].documents, *(system[name].conll_f1 for system in genres.values()))
        for name in first
    )
    return Table("CoNLL F1 by genre", ["Genre", "Documents", *genres], rows)


def _renaming_differences(results: Mapping[str, Result], colour: str) -> list[Chart]:
    figures = {
        name: result.details["figures"][result.task.main_figure]
        for name, result in results.items()
        if result.variant
    }
    ranges = [Range(name, figure["change"], figure["interval"], colour) for name, figure in figures.items()]
    return [Chart("What new names cost", interval_chart(ranges, "Change in F1"))] if ranges else []
