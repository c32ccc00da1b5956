"""The contract tests for plugins. They run offline in seconds, on the starter corpus.

def test_my_plugins():
    advcoref.testing.check_adversary("my_file.py:MyAdversary")
    advcoref.testing.check_perturbation("my_file.py:MyPerturbation")
    advcoref.testing.check_resolver("my_file.py:MyResolver:MODEL")
"""

import random
from collections.abc import Sequence

import torch
from torch import Tensor

from .adversarial.contract import Adversary, BoundedAdversary
from .adversarial.sets import AdversarySet, parse_adversary
from .core.document import Document, sort_clusters
from .core.errors import AdvcorefError
from .data.corpus import open_corpus
from .model.coref import CorefModel
from .model.creation import create_model
from .network.architecture import Architecture
from .perturbations.contract import Perturbation
from .perturbations.sets import PerturbationSet, measure_change, parse_perturbation
from .resolvers.contract import ResolverPlugin
from .resolvers.naming import open_plugin, open_resolver
from .training.objective import Objective
from .training.probes.site_probes import open_probe

__all__ = ["check_adversary", "check_perturbation", "check_resolver"]

_TINY = Architecture(char_filters=4, lstm_layers=1, lstm_size=8, max_width=4, antecedents=8, ffnn_size=16)
_DOCUMENTS = 2
_ROUNDING = 1e-4


def check_adversary(adversary: str | Adversary) -> None:
    """Raise AssertionError, saying what to mend, unless the adversary keeps the contract.

    Args:
        adversary: an instance, or anything that `--adversary` takes. An unknown name raises AdvcorefError.
    """
    if isinstance(adversary, str):
        adversaries = parse_adversary(adversary)
        _require(
            parse_adversary(adversaries.spec).spec == adversaries.spec,
            "Its settings must survive being written out as text, since that is how a run stores them.",
        )
    else:
        adversaries = AdversarySet(((type(adversary).__name__, adversary),))
    train = open_corpus("starter").documents("train")
    with torch.random.fork_rng(devices=[]):
        documents = _check_rewrite(adversaries, train)[:_DOCUMENTS]
        torch.manual_seed(0)
        model = create_model(_TINY, train)
        if perturber := adversaries.perturber:
            if type(perturber).perturb is not Adversary.perturb:
                _check_perturb(perturber, model, documents)
            _check_loss(perturber, model, documents)
        batch = model.make_batch([(document, 0, len(document.words)) for document in documents])
        Objective(model, adversaries.perturber, alpha=0.5, mention_weight=1.0)(batch).total.backward()
    gradients = [weight.grad for weight in model.parameters()]
    _require(
        all(gradient is not None and gradient.isfinite().all() for gradient in gradients),
        "A training step with it must give every weight a finite gradient.",
    )


def check_perturbation(perturbation: str | Perturbation, documents: Sequence[Document] | None = None) -> None:
    """Raise AssertionError, saying what to mend, unless the perturbation keeps the contract.

    It cannot tell whether the labels are still true of the changed text. Judge that from its output.

    Args:
        perturbation: an instance, or anything that `--perturbation` takes.
        documents: texts that it changes. The default is the starter corpus, which is English.
    """
    if isinstance(perturbation, str):
        chosen = parse_perturbation(perturbation)
        _require(
            parse_perturbation(chosen.spec).spec == chosen.spec,
            "Its settings must survive being written out.",
        )
    else:
        chosen = PerturbationSet(((type(perturbation).__name__, perturbation),))
    originals = list(documents or open_corpus("starter").documents("train"))
    given, state = list(originals), random.getstate()
    try:
        changed = chosen.apply(given, 0)
        chosen.apply([*given, Document("empty", ()), Document("short", (("Hm",),))], 1)
        again = chosen.apply(given, 0)
    except AdvcorefError as error:
        raise AssertionError(str(error)) from error
    _require(given == originals, "apply() must return a new list, and leave the one it is given alone.")
    _require(
        again == changed and random.getstate() == state,
        "It must draw from its `random` alone, or two resolvers would meet different texts.",
    )
    _require(
        measure_change(originals, changed)["changed_documents"],
        "It changed nothing, so nothing was tested. Give `documents` that it does change.",
    )


def check_resolver(resolver: str | ResolverPlugin, documents: Sequence[Document] | None = None) -> None:
    """Raise AssertionError, saying what to mend, unless the resolver keeps the contract.

    It does not judge how good the answers are.

    Args:
        resolver: a plugin instance, or any spec that `stress` takes. An unknown name raises AdvcorefError.
        documents: texts in which it finds chains. The default is three English ones from the starter corpus.
    """
    texts = list(documents or open_corpus("starter").documents("dev")[:3])
    edge_cases = [Document("empty", ()), Document("short", (("Hm",),))]
    loaded = (
        open_resolver(resolver)
        if isinstance(resolver, str)
        else open_plugin(type(resolver).__name__, resolver)
    )
    with loaded:
        try:
            together = list(map(sort_clusters, loaded(texts)))
            loaded([*edge_cases, texts[0]])
            alone = [sort_clusters(loaded([text])[0]) for text in reversed(texts)]
        except AdvcorefError as error:
            raise AssertionError(str(error)) from error
    for failure in loaded.failures:
        raise AssertionError(f"It must answer every document, even one of no words. {failure}")
    _require(
        any(len(cluster) > 1 for clusters in together for cluster in clusters),
        "It linked nothing, so nothing was tested. Give `documents` in which it finds chains.",
    )
    _require(
        alone[::-1] == together,
        "An answer must depend on its document alone, or a change in score would not be the perturbation's.",
    )


def _check_rewrite(adversaries: AdversarySet, train: list[Document]) -> list[Document]:
    given = list(train)
    rewritten = adversaries.rewrite(given, seed=0, epoch=0)
    _require(given == train, "rewrite() must return a new list, and leave the one it is given alone.")
    _require(
        isinstance(rewritten, Sequence) and all(isinstance(document, Document) for document in rewritten),
        "rewrite() must return a sequence of Documents.",
    )
    for document in rewritten:
        size = len(document.words)
        _require(
            all(0 <= start <= end < size for start, end in document.mentions)
            and len(document.speakers or document.words) == size,
            f"rewrite() must keep mentions and speakers in step with the words: see {document.doc_key}.",
        )
    adversaries.rewrite(given, seed=1, epoch=1)
    _require(
        list(adversaries.rewrite(given, seed=0, epoch=0)) == list(rewritten),
        "rewrite() must depend on its seed and epoch alone, or a resumed run would see other text.",
    )
    _require(any(document.words for document in rewritten), "rewrite() must leave some words to train on.")
    return [document for document in rewritten if document.words]


def _check_perturb(adversary: Adversary, model: CorefModel, documents: Sequence[Document]) -> None:
    batch = model.make_batch([(document, 0, len(document.words)) for document in documents])

    def search() -> Tensor:
        torch.manual_seed(0)
        probe = open_probe(model, batch, adversary, generator=torch.Generator().manual_seed(0))
        values, states = probe.values.clone(), (torch.get_rng_state().tolist(), random.getstate())
        delta = adversary.perturb(probe)
        _require(
            isinstance(delta, Tensor) and delta.shape == values.shape and delta.isfinite().all(),
            "perturb() must return a finite tensor shaped like probe.values. A row's gradient can be zero.",
        )
        _require(torch.equal(values, probe.values), "perturb() must not change probe.values in place.")
        _require(
            states == (torch.get_rng_state().tolist(), random.getstate()),
            "perturb() must draw from probe.generator alone, or it would shift the dropout of paired runs.",
        )
        delta = delta.detach() * probe.mask
        if isinstance(adversary, BoundedAdversary):
            _require(
                torch.allclose(adversary.project(delta, probe), delta, rtol=_ROUNDING, atol=1e-8),
                "The perturbation must be no larger than eps. End with self.resize() or self.project().",
            )
        return delta

    _require(
        torch.allclose(search(), search(), rtol=_ROUNDING, atol=1e-8),
        "perturb() must give the same answer for the same probe, or a resumed run would differ.",
    )


def _check_loss(adversary: Adversary, model: CorefModel, documents: Sequence[Document]) -> None:
    batch = model.make_batch([(document, 0, len(document.words)) for document in documents])
    weights = [weight.detach().clone() for weight in model.parameters()]
    losses = []
    for _ in range(2):
        torch.manual_seed(0)
        probe = open_probe(model, batch, adversary, generator=torch.Generator().manual_seed(0))
        losses.append(loss := adversary.adversarial_loss(probe))
        _require(
            isinstance(loss, Tensor) and not loss.ndim and loss.requires_grad and loss.isfinite(),
            "adversarial_loss() must return one finite number that has a gradient, made from probe.loss().",
        )
    _require(
        all(map(torch.equal, weights, model.parameters())),
        "adversarial_loss() must leave the weights alone. Give changes to probe.loss(weights=...).",
    )
    _require(
        torch.allclose(losses[0], losses[1], rtol=_ROUNDING),
        "adversarial_loss() must give the same answer for the same probe, or a resumed run would differ.",
    )


def _require(condition: object, rule: str) -> None:
    if not condition:  # not `assert`, which -O would remove
        raise AssertionError(rule)
