"""Any resolver's score against the rate of a perturbation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ..core.errors import AdvcorefError
from ..evaluation.benchmark import Resolver, prepare
from ..evaluation.drops import perturb_test
from ..evaluation.store import ATTACK
from ..evaluation.task import Request
from ..perturbations.sets import PerturbationSet, parse_perturbation

RATES = (0.05, 0.1, 0.2, 0.5, 1.0)


@dataclass(frozen=True)
class TextAttack:
    name: str
    steps: dict[float, PerturbationSet]  # by rising rate


def make_text_attack(spec: str, rates: Sequence[float] = ()) -> TextAttack:
    steps = {rate: parse_perturbation(spec, rate=rate) for rate in sorted({0.0, *(rates or RATES)})}
    name = parse_perturbation(spec).name
    if len({step.spec for step in steps.values()}) < len(steps):
        raise AdvcorefError(
            f"{name} has no rate to vary. Give rates with --rate alone, or use `advcoref stress`."
        )
    return TextAttack(name, {rate: step for rate, step in steps.items() if rate})


def run_text_attack(
    resolver: Resolver,
    request: Request,
    attack: TextAttack,
    *,
    seed: int = 0,
    on_progress: Callable[[int, int], None] | None = None,
) -> dict[str, Any]:
    """The curve, as a run folder stores it. It starts from the clean text, at rate 0."""
    benchmark = prepare(request)
    clean = benchmark(resolver)
    main, unchanged = (
        clean.task.main_figure,
        dict.fromkeys(("change", "changed_words", "changed_documents"), 0.0),
    )
    score = float(clean.task.figures(clean.counts.sum(axis=0))[main])
    curve = [{"rate": 0.0, main: score, "interval": [0.0, 0.0], **unchanged}]
    for rate, step in attack.steps.items():
        test = perturb_test(request, benchmark, step, seed)
        curve.append({"rate": rate, **test.cost(clean, test.benchmark(resolver))})
        if on_progress:
            on_progress(len(curve) - 1, len(attack.steps))
    return {
        "kind": ATTACK,
        **{name: getattr(clean, name) for name in ("corpus", "split", "data_hash")},
        "adversary": attack.name,
        "site": "text",
        "figure": [main, clean.task.labels[main]],
        "seed": seed,
        "curve": curve,
        "noise": [],
    }
