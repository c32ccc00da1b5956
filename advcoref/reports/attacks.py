"""The tables and plots of attacks."""

from collections.abc import Iterable, Mapping, Sequence

from ..core.tables import Table, change, figure, interval
from ..robustness.results import Curve
from .charts import Chart, Line, line_chart


def attack_table(attack: Curve, model: str | None = None) -> Table:
    curve, (key, label) = attack.curve, attack.figure
    title = f"{attack.adversary} on {attack.corpus}, {attack.split}"
    columns: dict[str, Sequence[object]] = {}
    if attack.site == "text":
        columns["Rate"] = [figure(point.rate, "g") for point in curve]
        columns["Words changed"] = [figure(point.changed_words / 100, ".1%") for point in curve]
    else:
        title += f" (a row at {attack.site} has mean length {attack.mean_row_length:.3g})"
        columns["eps"] = [figure(point.eps, "g") for point in curve]
    # Under the other norms, eps is not the length of a row's step.
    if scale := attack.norm == "row" and (1.0 if attack.relative else attack.mean_row_length):
        columns["Share of a row"] = [figure(point.eps / scale, ".1%") for point in curve]
    columns[label] = [point.score(key) for point in curve]
    columns["Change"] = [change(point.change) for point in curve]
    columns["95% interval"] = [interval(point.interval) for point in curve]
    if attack.noise:
        columns["Under noise"] = [point.score(key) for point in attack.noise]
    rows = zip(*columns.values(), strict=True)
    return Table(f"{model}, under {title}" if model else title, columns, rows, labels=0)


def attack_charts(
    attacks: Iterable[tuple[str, Curve]], legend: Mapping[str, str] | None = None
) -> list[Chart]:
    """A chart for each adversary and test set. Each curve comes with its colour, which `legend` names."""
    charts: dict[tuple[str, str, str], list[Line]] = {}
    for colour, attack in attacks:
        x, y, label = "eps", *attack.figure
        if attack.site == "text":
            x, y, label = "rate", "change", f"Change in {label}"
        lines = charts.setdefault((f"{attack.adversary} on {attack.corpus}, {attack.split}", x, label), [])
        for points in filter(None, (attack.curve, attack.noise)):
            xs, ys = ([getattr(point, name) for point in points] for name in (x, y))
            lines.append(Line(xs, ys, colour, is_noise=points is attack.noise))
    return [
        Chart(caption, line_chart(lines, x, label, legend, from_zero_by_ratios=x == "eps"))
        for (caption, x, label), lines in charts.items()
    ]
