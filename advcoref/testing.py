"""The contract test for an adversary. It runs offline in seconds, on a tiny model with no encoder.

def test_my_adversary():
    advcoref.testing.check_adversary("my_file.py:MyAdversary")
"""

import random
from collections.abc import Sequence

import torch
from torch import Tensor

from .adversary import Adversary, BoundedAdversary
from .data.corpus import open_corpus
from .document import Document
from .model.coref import CorefModel
from .model.creation import create_model
from .network.architecture import Architecture
from .registry import AdversarySet, parse_adversary
from .training.objective import Objective
from .training.site_probes import open_probe

__all__ = ["check_adversary"]

_TINY = Architecture(char_filters=4, lstm_layers=1, lstm_size=8, max_width=4, antecedents=8, ffnn_size=16)
_DOCUMENTS = 2
_ROUNDING = 1e-4


def check_adversary(adversary: str | Adversary) -> None:
    """Raise AssertionError, saying what to mend, unless the adversary keeps the contract.

    Give an instance, or anything that `--adversary` takes. A name that cannot be loaded raises AdvcorefError.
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
        if adversaries.perturber:
            _check_perturb(adversaries.perturber, model, documents)
        batch = model.make_batch([(document, 0, len(document.words)) for document in documents])
        Objective(model, adversaries.perturber, alpha=0.5, mention_weight=1.0)(batch).total.backward()
    gradients = [weight.grad for weight in model.parameters()]
    _require(
        all(gradient is not None and gradient.isfinite().all() for gradient in gradients),
        "A training step with it must give every weight a finite gradient.",
    )


def _check_rewrite(adversaries: AdversarySet, train: list[Document]) -> list[Document]:
    given = list(train)
    rewritten = adversaries.rewrite(given, seed=0, epoch=0)
    _require(given == train, "rewrite() must return a new list, and leave the one it is given alone.")
    _require(
        isinstance(rewritten, Sequence) and all(isinstance(one, Document) for one in rewritten),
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


def _require(condition: object, rule: str) -> None:
    if not condition:  # not `assert`, which -O would remove
        raise AssertionError(rule)
