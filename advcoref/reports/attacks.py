"""The plots of attacks."""

from collections.abc import Iterable, Mapping
from typing import Any

from .charts import Chart, Line, line_chart


def attack_charts(attacks: Iterable[tuple[str, Mapping[str, Any]]]) -> list[Chart]:
    """From each curve's colour and stored form, a chart for each adversary and test set."""
    lines: dict[tuple[str, str, str], list[Line]] = {}
    for colour, attack in attacks:
        x, y, label = "eps", "conll_f1", "CoNLL F1"
        if attack["site"] == "text":
            x, y, label = "rate", "change", f"Change in {attack['figure'][1]}"
        own = lines.setdefault(("{adversary} on {corpus}, {split}".format_map(attack), x, label), [])
        for key in (key for key in ("curve", "noise") if attack[key]):
            xs, ys = ([point[name] for point in attack[key]] for name in (x, y))
            own.append(Line(xs, ys, colour, dashed=key == "noise"))
    return [
        Chart(caption, line_chart(own, x, label, from_zero_by_ratios=x == "eps"))
        for (caption, x, label), own in lines.items()
    ]
