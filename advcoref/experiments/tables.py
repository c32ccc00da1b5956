"""An ablation's tables, free of any markup. The terminal, Markdown, LaTeX and HTML all show these."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from .summary import Summary

MAIN_FIGURES = {"clusters": "conll_f1", "winobias": "conll_f1", "gap": "overall"}
GAP_COLUMNS = {"masculine": "M", "feminine": "F", "overall": "O"}


class Cell(NamedTuple):
    text: str
    best: bool = False
    significant: bool = False


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    labels: int = 1  # the leading columns, which hold words and not figures


def figure(value: float | None, form: str = ".2f") -> Cell:
    return Cell("-" if value is None else format(value, form))


def interval(bounds: Sequence[float]) -> Cell:
    return Cell(" to ".join(format(bound, "+z.2f") for bound in bounds))


def p_value(p: float) -> str:
    return f"{p:.3f}" if p >= 0.001 else "<0.001"


def ablation_tables(summary: Summary) -> list[Table]:
    tables = [_corpus_table(summary)]
    tables += [_gap_table(summary, key) for key in ("gap", "gap_renamed") if key in summary["test_sets"]]
    return [table for table in (*tables, _differences(summary), _sweep(summary)) if table.rows]


def comparisons(summary: Summary) -> Iterator[tuple[str, str, Mapping[str, Any]]]:
    """A test set's title, an arm's name, and how its main figure there compares with the baseline's."""
    for key, test_set in summary["test_sets"].items():
        for arm in summary["arms"]:
            if versus := arm["figures"][key][MAIN_FIGURES[test_set["kind"]]].get("versus_baseline"):
                yield test_set["title"], arm["name"], versus


def figure_rows(summary: Summary) -> list[dict[str, Any]]:
    """Every figure, unrounded, a row each."""
    rows = []
    for arm in summary["arms"]:
        for key, figures in arm["figures"].items():
            for name, own in figures.items():
                versus = own.get("versus_baseline", {})
                low, high = versus.get("interval", (None, None))
                rows.append(
                    {
                        "arm": arm["name"],
                        "corpus": summary["test_sets"][key]["corpus"],
                        "test_set": key,
                        "figure": name,
                        "seeds": len(own["by_seed"]),
                        "mean": own["mean"],
                        "std": own["std"],
                        "difference": versus.get("difference"),
                        "low": low,
                        "high": high,
                        **{column: versus.get(column) for column in ("p", "p_holm", "needed", "verdict")},
                    }
                )
    return rows


def _corpus_table(summary: Summary) -> Table:
    """The paper's Table 3."""
    keys = [key for key in ("original", "no_leakage") if key in summary["test_sets"]]
    header = ["Arm", *(summary["test_sets"][key]["title"] for key in keys)]
    columns = [_names(summary), *(_column(summary, key, "conll_f1") for key in keys)]
    if len(keys) == 2:
        header.append("Change")
        before, after = (_means(summary, key, "conll_f1") for key in keys)
        columns.append([figure(new - old, "+z.2f") for old, new in zip(before, after, strict=True)])
    size = summary["test_sets"]["original"]["size"]
    title = f"CoNLL F1 on the {summary['corpus']} test set ({size:,} documents)"
    return Table(title, header, list(zip(*columns, strict=True)))


def _gap_table(summary: Summary, key: str) -> Table:
    """The paper's Table 4."""
    test_set = summary["test_sets"][key]
    genders = zip(_means(summary, key, "masculine"), _means(summary, key, "feminine"), strict=True)
    bias = [
        figure(feminine / masculine if masculine and feminine else None) for masculine, feminine in genders
    ]
    columns = [_names(summary), *(_column(summary, key, name) for name in GAP_COLUMNS), bias]
    floor = [Cell("always TRUE"), *(figure(test_set["always_true"][name]["f1"]) for name in GAP_COLUMNS)]
    rows = "examples" if test_set["corpus"] == "gap" else "model-labelled rows in GAP's format, not GAP"
    return Table(
        f"F1 on {test_set['title']} ({test_set['size']:,} {rows})",
        ["Arm", *GAP_COLUMNS.values(), "Bias"],
        [*zip(*columns, strict=True), [*floor, figure(None)]],
    )


def _differences(summary: Summary) -> Table:
    rows = [
        [
            Cell(title),
            Cell(name),
            figure(versus["difference"], "+z.2f")._replace(significant=_is_significant(versus)),
            *(
                (
                    interval(versus["interval"]),
                    Cell(p_value(versus["p_holm"])),
                    Cell(f"±{versus['needed']:.2f}"),
                )
                if versus["covers"]
                else [figure(None)] * 3
            ),
        ]
        for title, name, versus in comparisons(summary)
    ]
    header = ["Test set", "Arm", "Diff.", "95% interval", "p", "Needed"]
    return Table(f"Differences from {summary['baseline']}", header, rows, labels=2)


def _sweep(summary: Summary) -> Table:
    rows = [
        [
            Cell(tried["name"]),
            Cell(_mean_and_spread(tried["dev_f1"]), tried["chosen"]),
            Cell("yes" * tried["chosen"]),
        ]
        for tried in summary["sweep"]
    ]
    return Table("The sweep, on dev only", ["Setting", "Dev CoNLL F1", "Chosen"], rows)


def _names(summary: Summary) -> list[Cell]:
    return [Cell(arm["name"]) for arm in summary["arms"]]


def _means(summary: Summary, key: str, name: str) -> list[float]:
    return [arm["figures"][key][name]["mean"] for arm in summary["arms"]]


def _column(summary: Summary, key: str, name: str) -> list[Cell]:
    means = _means(summary, key, name)
    return [
        Cell(
            _mean_and_spread(own),
            best=own["mean"] == max(means) > min(means),
            significant=name in MAIN_FIGURES.values() and _is_significant(own.get("versus_baseline", {})),
        )
        for own in (arm["figures"][key][name] for arm in summary["arms"])
    ]


def _is_significant(versus: Mapping[str, Any]) -> bool:
    return versus.get("verdict") in ("better", "worse")


def _mean_and_spread(own: Mapping[str, Any]) -> str:
    return f"{own['mean']:.2f}" + ("" if own["std"] is None else f" ± {own['std']:.2f}")
