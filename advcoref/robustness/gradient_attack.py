"""A trained model's F1 against the size of a perturbation, beside noise of the same size."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import cycle
from typing import Any

import torch

from ..adversarial.contract import Adversary
from ..adversarial.sets import parse_adversary
from ..adversarial.step import open_probe
from ..core.document import Clusters, Document
from ..core.errors import AdvcorefError
from ..core.files import json_hash
from ..core.plugins import short_spec
from ..data.corpus import Corpus
from ..evaluation import Result, prepare_corpus
from ..evaluation.changes import estimate_change
from ..model.coref import CorefModel
from ..model.decoding import best_links
from ..model.sites import cut_at
from ..network.packing import pack
from ..scoring.ratios import Floats
from .results import Curve, Point

SIZES = (0.03, 0.1, 0.3, 1.0, 3.0)
BATCH_WORDS = 1024


@dataclass(frozen=True)
class Attack:
    name: str
    adversaries: Sequence[Adversary]  # one for each size
    controls: Sequence[Adversary]  # noise of the same sizes; none if the adversary is noise itself
    sizes: Sequence[float]  # rising from 0


def make_attack(spec: str, sizes: Sequence[float] = (), norm: str | None = None) -> Attack:
    adversaries = parse_adversary(spec, norm=norm)
    adversary = adversaries.members[0][1]
    if not adversary.site or len(adversaries.members) > 1:
        raise AdvcorefError(
            "An attack needs one adversary that perturbs vectors, such as fgsm-span, "
            f"not {adversaries.name}. For changed text give --perturbation, and for new names "
            "use `advcoref evaluate --no-leakage`."
        )
    if type(adversary).perturb is Adversary.perturb:
        raise AdvcorefError(f"{adversaries.name} has a loss to train on, and no perturb() to attack with.")
    if not hasattr(adversary, "eps"):
        raise AdvcorefError(
            f"{adversaries.name} has no eps to vary. Derive it from advcoref.BoundedAdversary."
        )
    sizes = sorted({0.0, *(sizes or SIZES)})
    sized: list[Any] = [parse_adversary(spec, eps=size, norm=norm).perturbers[0] for size in sizes]
    if [step.eps for step in sized] != sizes:
        raise AdvcorefError(f"Give the sizes with --eps, and leave eps out of {spec}.")
    shape: dict[str, Any] = {name: getattr(adversary, name, None) for name in ("site", "norm", "relative")}
    noise = [parse_adversary("noise", eps=step.eps, **shape).members[0][1] for step in sized]
    return Attack(short_spec(adversaries.members), sized, [] if noise == sized else noise, sizes)


def run_attack(
    model: CorefModel,
    corpus: Corpus,
    split: str,
    attack: Attack,
    *,
    seed: int = 0,
    on_progress: Callable[[int, int], None] | None = None,
) -> Curve:
    """The curve starts at eps 0, which is what `evaluate` measures."""
    documents, benchmark = corpus.documents(split), prepare_corpus(corpus, split)
    everyone = [*attack.adversaries, *attack.controls]
    predictions, row_length = resolve_under(model, documents, everyone, seed=seed, on_progress=on_progress)

    results = list(map(benchmark.score, predictions))
    clean, count = results[0], len(attack.sizes)
    points = [_point(size, clean, result) for size, result in zip(cycle(attack.sizes), results)]
    return Curve(
        format_version=Curve.FORMAT_VERSION,
        kind=Curve.KIND,
        **{name: getattr(clean, name) for name in ("corpus", "split", "data_hash")},
        adversary=attack.name,
        site=everyone[0].site,
        norm=getattr(everyone[0], "norm", None),
        relative=getattr(everyone[0], "relative", None),
        seed=seed,
        mean_row_length=row_length,
        curve=points[:count],
        noise=points[count:],
    )


def resolve_under(
    model: CorefModel,
    documents: Sequence[Document],
    adversaries: Sequence[Adversary],
    *,
    seed: int = 0,
    on_progress: Callable[[int, int], None] | None = None,
) -> tuple[list[list[Clusters]], float]:
    """Each adversary's predictions, and the mean length of a row at the site that they share."""
    predictions: list[list[Clusters]] = [[()] * len(documents) for _ in adversaries]
    worded = [number for number, document in enumerate(documents) if document.words]
    lengths = []
    with _fixed(model):
        for group in pack(worded, lambda number: len(documents[number].words), BATCH_WORDS):
            batch = model.make_batch([(documents[n], 0, len(documents[n].words)) for n in group])
            cut = cut_at(model, str(adversaries[0].site), batch)  # one clean pass serves them all
            lengths.append(cut.values.detach().norm(dim=1))
            for adversary, answers in zip(adversaries, predictions, strict=True):
                group_seed = int(json_hash([seed, group[0]])[:15], 16)  # alike at every eps
                probe = open_probe(cut, adversary, torch.Generator(batch.device).manual_seed(group_seed))
                if not (delta := probe.checked(adversary.perturb(probe))).isfinite().all():
                    raise AdvcorefError(f"{type(adversary).__name__} gave a perturbation that is not finite.")
                with torch.no_grad():
                    links = best_links(cut.run(delta, "nothing").links, batch)
                for number, best in zip(group, links, strict=True):
                    answers[number] = model.decode(best)
            if on_progress:
                on_progress(group[-1] + 1, len(documents))
    return predictions, float(torch.cat(lengths).mean())


def _point(eps: float, clean: Result, attacked: Result) -> Point:
    def conll_f1(totals: Floats) -> Floats:
        return clean.task.figures(totals)["conll_f1"]

    estimate = estimate_change(clean.counts, attacked.counts, conll_f1, len(clean.counts))
    scores = {"conll_f1": attacked.scores["conll_f1"]}
    return Point(eps=eps, **scores, change=estimate.change, interval=estimate.interval)


@contextmanager
def _fixed(model: CorefModel) -> Iterator[None]:
    """No dropout, and no gradient for any weight."""
    training, weights = model.training, [weight for weight in model.parameters() if weight.requires_grad]
    model.train(False).requires_grad_(False)
    try:
        with torch.enable_grad():
            yield
    finally:
        model.train(training)
        for weight in weights:
            weight.requires_grad_()
