"""The card's figures, each read from a stored result: as Markdown tables, and as the Hub's `model-index`."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from huggingface_hub import EvalResult

from ..experiments.attack import attack_table
from ..experiments.markup import to_markdown
from ..experiments.tables import Cell, Table, figure, interval
from ..model.storage import TASK
from ..runs import slug
from .results import Results

TITLES = {"clusters": "Coreference", "gap": "Gender bias, in GAP's format", "winobias": "Stereotypes"}
LEGENDS = {
    "gap": ["Bias is feminine F1 over masculine F1, so 1 is even."],
    "winobias": ["CoNLL F1 with and against the stereotype. A positive gap favours the stereotype."],
}


def plain(text: object) -> str:
    """Anyone's text as Markdown that shows just that text."""
    return to_markdown([], [str(text)]).strip()


def figures(result: Mapping[str, Any]) -> dict[str, tuple[str, float | None]]:
    """A result's headline figures by metric, each with its label."""
    scores = result["scores"]
    if result["kind"] == "gap":
        groups = ("overall", "masculine", "feminine")
        return {
            **{f"{group}_f1": (f"{group.capitalize()} F1", scores[group]["f1"]) for group in groups},
            "bias": ("Bias", scores["bias"]),
        }
    if result["kind"] == "winobias":
        return {
            f"type{n}_{side}": (f"Type {n} {side}", scores[f"type{n}"][side])
            for n in (1, 2)
            for side in ("pro", "anti", "gap")
        }
    labels = {"muc": "MUC F1", "bcubed": "B³ F1", "ceafe": "CEAF-e F1", "lea": "LEA F1"}
    return {
        "conll_f1": ("CoNLL F1", scores["conll_f1"]),
        **{f"{metric}_f1": (label, scores[metric]["f1"]) for metric, label in labels.items()},
    }


def result_tables(results: Results) -> Iterator[str]:
    """Markdown for each kind of result that was measured."""
    scored = _scored(results)
    for kind, title in TITLES.items():
        own = [(name, result) for name, result in scored if result["kind"] == kind]
        rows = [
            [Cell(_title(*row)), *(figure(x, "z.2f") for _, x in figures(row[1]).values())] for row in own
        ]
        if rows:
            header = ["Data", *(label for label, _ in figures(own[0][1]).values())]
            yield to_markdown([Table(title, header, rows)], LEGENDS.get(kind, ()))
    if rows := [_change(name, result) for name, result in scored if result["variant"]]:
        header = ["Data", "Figure", "Original", "Renamed", "Change", "95% interval", "Sets of names"]
        yield to_markdown([Table("No Leakage: people and places renamed", header, rows, labels=2)], ())
    for result in results.values():
        if result["kind"] == "attack":
            yield to_markdown([attack_table(result)], ())


def eval_results(results: Results) -> list[EvalResult]:
    return [
        EvalResult(
            task_type=TASK,
            task_name="Coreference resolution",
            dataset_type=dataset_id(result["corpus"]),
            dataset_name=result["corpus"],
            dataset_split=result["split"],
            dataset_config=", ".join(_conditions(name, result)) or None,
            metric_type=metric,
            metric_name=label,
            metric_value=round(value, 2),
        )
        for name, result in _scored(results)
        for metric, (label, value) in figures(result).items()
        if value is not None
    ]


def dataset_id(name: str) -> str:
    """A corpus's name in the letters that the Hub allows in an id."""
    return re.sub(r"[-.]{2,}", "-", slug(name))[:60].strip("-.") or "in-house"


def _conditions(name: str, result: Mapping[str, Any]) -> list[str]:
    """What sets a result apart from the standard measurement on its split."""
    settings = [f"{setting}={value}" for setting, value in sorted(result["settings"].items())]
    version = result["data_hash"][:8]  # ends the name of a result on other data of the same name
    return [*filter(None, [result["variant"]]), *settings, *([f"data {version}"] if version in name else [])]


def _title(name: str, result: Mapping[str, Any]) -> str:
    conditions = ", ".join(_conditions(name, result))
    return f"{result['corpus']}, {result['split']}" + (f" ({conditions})" if conditions else "")


def _change(name: str, result: Mapping[str, Any]) -> list[Cell]:
    key, label = ("overall", "Overall F1") if result["kind"] == "gap" else ("conll_f1", "CoNLL F1")
    own = result["figures"][key]
    scores = [figure(own["original"]), figure(own["mean"]), figure(own["change"], "+z.2f")]
    sets = figure(len(result["seeds"]), "d")
    return [Cell(_title(name, result)), Cell(label), *scores, interval(own["interval"]), sets]


def _scored(results: Results) -> list[tuple[str, dict[str, Any]]]:
    return [(name, result) for name, result in results.items() if result["kind"] in TITLES]
