from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option

from advcoref.core.errors import AdvcorefError

from .checks import read_numbers, refuse
from .options import Repeated, Split, TestData
from .output import JsonFlag, Overwrite, print_result, progress, show
from .training_options import Norm

if TYPE_CHECKING:
    from advcoref.data.corpus import Corpus
    from advcoref.resolvers import NamedResolver
    from advcoref.robustness.gradient_attack import Attack
    from advcoref.robustness.results import Curve


def command(
    context: Context,
    model: Annotated[str, Argument(metavar="MODEL", help="A model. For perturbations, any resolver.")],
    data: TestData = None,
    split: Split = "test",
    adversary: Annotated[Repeated, Option(metavar="A", help="May be repeated.  [default: fgsm-span]")] = None,
    eps: Annotated[
        Repeated, Option(metavar="X,Y,...", help="The sizes, besides 0.  [default: 0.03,0.1,0.3,1,3]")
    ] = None,
    norm: Norm = None,
    perturbation: Annotated[
        Repeated, Option(metavar="P", help="A change to the text, such as typos. May be repeated.")
    ] = None,
    rate: Annotated[
        Repeated, Option(metavar="X,Y,...", help="Its rates, besides 0.  [default: 0.05,0.1,0.2,0.5,1]")
    ] = None,
    seed: Annotated[int, Option(help="For noise, and anything else that draws at random.")] = 0,
    out: Annotated[Path | None, Option(metavar="FILE", help="Plot the curves on an HTML page.")] = None,
    overwrite: Overwrite = False,
    as_json: JsonFlag = False,
) -> None:
    """Score a model under perturbations of growing size, of its vectors or of the text.

    An adversary is shown beside noise of the same size at the same site. A run folder keeps the curves, for
    `report`.

    \b
    Examples:
      advcoref attack runs/base-none --adversary pgd-span --eps 0.1,0.3,1
      advcoref attack en-base --perturbation typos --rate 0.1,0.3,1 --out typos.html
    """
    from advcoref.core.runs import Run
    from advcoref.data.destination import reserve
    from advcoref.evaluation.store import store_result
    from advcoref.perturbations.sets import is_perturbation
    from advcoref.reports.attacks import attack_table
    from advcoref.reports.html import check_page_name
    from advcoref.resolvers import open_resolver
    from advcoref.resolvers.data_choice import choose_data, open_data
    from advcoref.robustness.battery import at_rates
    from advcoref.robustness.rate_curves import RATES

    of_text = [*(perturbation or ()), *filter(is_perturbation, adversary or ())]
    of_vectors = [spec for spec in adversary or ["fgsm-span"] * (not of_text) if spec not in of_text]
    if not of_text:
        refuse(context, ["rate"], "needs --perturbation")
    if not of_vectors:
        refuse(context, ("eps", "norm"), "is for vectors. For text, give --rate")
    if out:
        check_page_name(out)
        output = reserve("attack", [out], overwrite=overwrite, inputs=[model, data, adversary, perturbation])
    rates = read_numbers(rate, "--rate") or RATES
    for spec in (spec for spec in of_text if not at_rates(spec, rates)):
        raise AdvcorefError(
            f"{spec} has no rate to vary. Give rates with --rate alone, or use `advcoref stress`."
        )
    attacks = _vector_attacks(model, of_vectors, read_numbers(eps, "--eps"), norm) if of_vectors else []
    if data is not None:  # loading a model is slow, so a mistyped corpus is refused first
        open_data(data)

    curves = []
    with open_resolver(model) as resolver:
        corpus = choose_data(data, split, [resolver])
        for curve in chain(
            _on_vectors(resolver, corpus, split, attacks, seed) if attacks else (),
            _on_text(resolver, corpus, split, of_text, rates, seed),
        ):
            curves.append(curve)
            if not as_json:
                show([attack_table(curve)])
            store_result(Run(Path(model)), curve)
    if out:
        with output.writing():
            _write_page(out, model, curves)
    note = "Intervals are for the change from no attack, over documents." + f" Wrote {out}." * bool(out)
    print_result(as_json, {"attacks": [curve.to_json() for curve in curves]}, [note])


def _vector_attacks(model: str, specs: list[str], sizes: list[float], norm: str | None) -> "list[Attack]":
    from advcoref.resolvers.naming import installed_plugin, split_label
    from advcoref.robustness.gradient_attack import make_attack

    if ".py:" in model or installed_plugin(split_label(model)[1]):
        raise AdvcorefError(
            f"{model} is a resolver, and only an advcoref model has vectors to attack. Give --perturbation "
            "to change its text, or call advcoref.adversarial_loss on your own model."
        )
    return [make_attack(spec, sizes, norm) for spec in specs]


def _on_vectors(
    resolver: "NamedResolver", corpus: "Corpus", split: str, attacks: "list[Attack]", seed: int
) -> "Iterator[Curve]":
    from advcoref.model.sites import check_site
    from advcoref.robustness.gradient_attack import run_attack

    assert resolver.model
    for attack in attacks:
        check_site(resolver.model, attack.adversaries[0].site)
    for attack in attacks:
        with progress(f"Attacking with {attack.name}") as advance:
            curve = run_attack(resolver.model, corpus, split, attack, seed=seed, on_progress=advance)
        yield curve


def _on_text(
    resolver: "NamedResolver",
    corpus: "Corpus",
    split: str,
    specs: list[str],
    rates: Sequence[float],
    seed: int,
) -> "Iterator[Curve]":
    """Each curve is a small stress test, of one perturbation at several rates."""
    from advcoref.resolvers.memory import RememberingResolver
    from advcoref.robustness.battery import prepare_battery
    from advcoref.robustness.rate_curves import rate_curves
    from advcoref.robustness.scorecard import make_scorecard

    name, remembering = resolver.name, RememberingResolver(resolver)
    for spec in specs:
        battery = prepare_battery(corpus, split, perturbations=[spec], challenges=[], rates=rates, seed=seed)
        with progress(f"Attacking with {spec}") as advance:
            scorecard = make_scorecard(battery, {name: remembering}, on_progress=advance)
        for why in scorecard.resolvers[name].failures.values():
            raise AdvcorefError(why)
        resolver.raise_failures()  # a curve would show them as the perturbation's cost
        yield from rate_curves(scorecard, name)


def _write_page(out: Path, model: str, curves: "list[Curve]") -> None:
    from advcoref.core.files import write_text
    from advcoref.reports.attacks import attack_charts, attack_table
    from advcoref.reports.charts import colour
    from advcoref.reports.html import render_blocks

    charts = attack_charts((colour(1), curve) for curve in curves)
    write_text(out, render_blocks("attack", f"{model} under attack", map(attack_table, curves), charts))
