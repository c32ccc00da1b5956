"""The contract tests for an adversary."""

import random
import re
from collections.abc import Callable, Sequence
from functools import partial

import torch
from torch import Tensor

from ..adversarial.contract import Adversary, BoundedAdversary
from ..adversarial.probe import Probe
from ..adversarial.sets import AdversarySet, parse_adversary
from ..adversarial.step import open_probe
from ..core.document import Document
from ..core.errors import AdvcorefError
from ..data.corpus import open_corpus
from ..model.coref import CorefModel
from ..model.creation import create_model
from ..model.sites import check_site, cut_at
from ..network.architecture import Architecture
from ..network.batch import Batch
from ..training.adversary_state import AdversaryStates
from .rules import require

TINY = Architecture(char_filters=4, lstm_layers=1, lstm_size=8, max_width=4, antecedents=8, ffnn_size=16)
_DOCUMENTS, _STEPS = 2, 4
_ROUNDING = 1e-4


def check_adversary(adversary: str | Adversary) -> None:
    """Raise AssertionError, saying what to mend, unless the adversary keeps the contract.

    - `rewrite` leaves its input alone, keeps the labels in step with the words, and depends only on its seed
      and epoch.
    - `perturb` returns a finite tensor of the right shape, within eps, and the same for the same probe. It
      changes nothing in place, and uses no global random state, which would unpair the arms' dropout.
    - `adversarial_loss` returns one finite number with a gradient, and leaves the weights alone.
    - It remembers nothing outside `probe.state`, and a training step gives every weight a finite gradient.

    Args:
        adversary: an instance, or anything that `--adversary` takes. An unknown name raises AdvcorefError.
    """
    if isinstance(adversary, str):
        adversaries = parse_adversary(adversary)
        require(
            parse_adversary(adversaries.spec).spec == adversaries.spec,
            "Its settings must survive being written out as text, since that is how a run stores them.",
        )
    else:
        adversaries = AdversarySet(((type(adversary).__name__, adversary),))
    train = open_corpus("starter").documents("train")
    memory = AdversaryStates(adversaries.perturbers)
    with torch.random.fork_rng(devices=[]):
        documents = _check_rewrite(adversaries, train)[:_DOCUMENTS]
        torch.manual_seed(0)
        model = create_model(TINY, train)
        batch = model.make_batch([(document, 0, len(document.words)) for document in documents])
        for perturber in adversaries.perturbers:
            # This model has no encoder, so its word inputs stand in for the encoder's layers.
            site = "inputs" if re.fullmatch(r"layer\d+", str(perturber.site)) else str(perturber.site)
            check_site(model, site)
            probe = partial(_probe, model, site, batch, perturber)
            if type(perturber).perturb is not Adversary.perturb:
                _check_perturb(perturber, probe)
            _check_loss(perturber, model, probe).backward()
        model(batch, train_mentions=True).loss.backward()
    try:
        memory.check()
    except AdvcorefError as error:
        raise AssertionError(str(error)) from error
    gradients = [weight.grad for weight in model.parameters()]
    require(
        all(gradient is not None and gradient.isfinite().all() for gradient in gradients),
        "A training step with it must give every weight a finite gradient.",
    )


def _check_rewrite(adversaries: AdversarySet, train: list[Document]) -> list[Document]:
    passed = list(train)
    rewritten = adversaries.rewrite(passed, seed=0, epoch=0)
    require(passed == train, "rewrite() must return a new list, and leave the one it is given alone.")
    require(
        isinstance(rewritten, Sequence) and all(isinstance(document, Document) for document in rewritten),
        "rewrite() must return a sequence of Documents.",
    )
    for document in rewritten:
        size = len(document.words)
        require(
            all(0 <= start <= end < size for start, end in document.mentions)
            and len(document.speakers or document.words) == size,
            f"rewrite() must keep mentions and speakers in step with the words: see {document.doc_key}.",
        )
    adversaries.rewrite(passed, seed=1, epoch=1)
    require(
        list(adversaries.rewrite(passed, seed=0, epoch=0)) == list(rewritten),
        "rewrite() must depend on its seed and epoch alone, or a resumed run would see other text.",
    )
    require(any(document.words for document in rewritten), "rewrite() must leave some words to train on.")
    return [document for document in rewritten if document.words]


def _probe(
    model: CorefModel,
    site: str,
    batch: Batch,
    adversary: Adversary,
    step: int = 0,
    state: dict[str, Tensor] | None = None,
) -> Probe:
    torch.manual_seed(step)
    cut, generator = cut_at(model, site, batch), torch.Generator().manual_seed(step)
    return open_probe(cut, adversary, generator, step=step, total_steps=_STEPS, state=state)


def _check_perturb(adversary: Adversary, make_probe: Callable[[], Probe]) -> None:
    def search() -> Tensor:
        probe = make_probe()
        values, states = probe.values.clone(), (torch.get_rng_state().tolist(), random.getstate())
        delta = adversary.perturb(probe)
        require(
            isinstance(delta, Tensor) and delta.shape == values.shape and delta.isfinite().all(),
            "perturb() must return a finite tensor shaped like probe.values. A row's gradient can be zero.",
        )
        require(torch.equal(values, probe.values), "perturb() must not change probe.values in place.")
        require(
            states == (torch.get_rng_state().tolist(), random.getstate()),
            "perturb() must draw from probe.generator alone, or it would shift the dropout of paired runs.",
        )
        delta = delta.detach() * probe.mask
        if isinstance(adversary, BoundedAdversary):
            require(
                torch.allclose(adversary.project(delta, probe), delta, rtol=_ROUNDING, atol=1e-8),
                "The perturbation must be no larger than eps. End with self.resize() or self.project().",
            )
        return delta

    require(
        torch.allclose(search(), search(), rtol=_ROUNDING, atol=1e-8),
        "perturb() must give the same answer for the same probe, or a resumed run would differ.",
    )


def _check_loss(adversary: Adversary, model: CorefModel, make_probe: Callable[..., Probe]) -> Tensor:
    weights, state = [weight.detach().clone() for weight in model.parameters()], dict[str, Tensor]()
    losses = []
    # A few steps, and then the first again: whatever it has remembered outside `state` then shows.
    for step, memory in (*((step, state) for step in range(_STEPS)), (0, {})):
        losses.append(loss := adversary.adversarial_loss(make_probe(step, memory)))
        require(
            isinstance(loss, Tensor) and not loss.ndim and loss.requires_grad and loss.isfinite(),
            "adversarial_loss() must return one finite number that has a gradient, made from probe.loss().",
        )
        require(
            all(map(torch.equal, weights, model.parameters())),
            "adversarial_loss() must leave the weights alone. Give changes to probe.loss(weights=...).",
        )
    require(all(isinstance(kept, Tensor) for kept in state.values()), "probe.state must hold tensors alone.")
    require(
        torch.allclose(losses[0], losses[-1], rtol=1e-6),
        "adversarial_loss() must give the same answer for the same probe, or a resumed run would differ. "
        "Keep what it remembers in probe.state.",
    )
    return losses[-1]
