"""A batch's clean pass, held open at one site so that an adversary can search it and then perturb it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cached_property

import torch
from torch import Tensor

from ...adversarial.contract import Adversary
from ...core.document import Document, Span
from ...core.errors import AdvcorefError
from ...model.coref import CorefModel
from ...network.batch import Batch, Spans
from ...network.losses import LinkScores, coreference_loss, divergence
from ...network.scorers.spans import SpanParts
from .randomness import SameDropout
from .shifted_weights import with_shifted_weights


class SiteProbe(ABC):
    """Implements `Probe`. Making one runs the clean pass, with the random draws of `CorefModel.forward`."""

    values: Tensor
    mask: Tensor
    rows: Spans  # the words that each row stands for
    parts: SpanParts  # of the clean pass
    clean: LinkScores
    clean_loss: Tensor
    mention_loss: Tensor

    def __init__(
        self,
        model: CorefModel,
        batch: Batch,
        adversary: Adversary,
        *,
        generator: torch.Generator,
        step: int = 0,
        train_mentions: bool = False,
        loss_scale: float = 1.0,
    ):
        self.model, self.batch, self.adversary = model, batch, adversary
        self.generator, self.step, self.loss_scale = generator, step, loss_scale
        self._score_links = SameDropout(model.score_links, batch.device)
        self.train_mentions = train_mentions
        self._run_clean()
        self.owners = batch.document_index[self.rows.starts]

    @cached_property
    def origins(self) -> list[tuple[Document, Span]]:
        return [(self.batch.documents[owner], span) for owner, span in self.batch.locate(self.rows)]

    def gradient(self, delta: Tensor | None = None) -> Tensor:
        with torch.enable_grad():
            if delta is None and self.adversary.loss == "gold":
                gradient = self._clean_gradient()
            else:
                delta = (torch.zeros_like(self.values) if delta is None else self._checked(delta)).clone()
                (gradient,) = self._differentiate(self._frozen_loss(delta.requires_grad_()), [delta])
        # Under a gradient scaler an overflow only skips the step, so it must not make the loss NaN.
        return gradient.nan_to_num(0, 0, 0) * self.mask

    def search(self) -> Tensor:
        """The adversary's perturbation. No gradient flows through it."""
        return self._checked(self.adversary.perturb(self))

    @property
    def weights(self) -> dict[str, Tensor]:
        return {name: weight.detach() for name, weight in self.model.link_weights().items()}

    def weight_gradients(self) -> dict[str, Tensor]:
        scorer_weights = self.model.link_weights()
        gradients = self._clean_weight_gradients(list(scorer_weights.values()))
        return {
            name: gradient.nan_to_num(0, 0, 0)
            for name, gradient in zip(scorer_weights, gradients, strict=True)
        }

    def loss(
        self,
        delta: Tensor | None = None,
        weights: Mapping[str, Tensor] | None = None,
        *,
        frozen: bool = False,
    ) -> Tensor:
        shift = torch.zeros_like(self.values) if delta is None else self._checked(delta)

        def run() -> Tensor:
            return self._loss_of(self.frozen(shift)) if frozen else self.adversarial_loss(shift)

        return with_shifted_weights(self.model, self._checked_weights(weights), run) if weights else run()

    def _loss_of(self, links: LinkScores) -> Tensor:
        if self.adversary.loss == "kl":
            return divergence(self.clean, links)
        return coreference_loss(links, self.batch)

    def frozen(self, delta: Tensor) -> LinkScores:
        """With the clean pass's spans, antecedent lists and dropout masks."""
        return self._score_links(self._vectors(delta), self.clean.spans, self.batch, self.clean.antecedents)

    def adversarial_loss(self, delta: Tensor) -> Tensor:
        if self.adversary.loss == "kl":  # two distributions must be over the same antecedents
            spans, _, antecedents, _ = self.clean
            return self._loss_of(self.model.score_links(self._vectors(delta), spans, self.batch, antecedents))
        return self._loss_of(self.perturbed(delta))

    @abstractmethod
    def perturbed(self, delta: Tensor) -> LinkScores:
        """With the scorers' dropout drawn afresh, and spans and antecedents chosen again."""

    @abstractmethod
    def _run_clean(self) -> None: ...

    @abstractmethod
    def _clean_gradient(self) -> Tensor: ...

    @abstractmethod
    def _vectors(self, delta: Tensor) -> Tensor:
        """The vectors of the clean pass's spans, under `delta`."""

    def _clean_weight_gradients(self, weights: list[Tensor]) -> list[Tensor]:
        return self._differentiate(self.clean_loss, weights)

    def _frozen_loss(self, delta: Tensor) -> Tensor:
        device = self.batch.device.type
        if self.adversary.loss == "gold" or not torch.is_autocast_enabled(device):
            return self._loss_of(self.frozen(delta))
        # The divergence near the clean point is a small difference, which half precision would drown.
        with torch.autocast(device, enabled=False):
            with torch.no_grad():
                clean = self.frozen(torch.zeros_like(delta))
            return divergence(clean, self.frozen(delta))

    def _link(self, vectors: Tensor, spans: Spans) -> None:
        self.clean = self._score_links(vectors, spans, self.batch)
        self.clean_loss = coreference_loss(self.clean, self.batch)

    def _differentiate(self, loss: Tensor, inputs: list[Tensor], *, keep: bool = True) -> list[Tensor]:
        with torch.autocast(self.batch.device.type, enabled=False):
            gradients = torch.autograd.grad(loss * self.loss_scale, inputs, retain_graph=keep)
        return [gradient / self.loss_scale for gradient in gradients]

    def _checked_weights(self, shifts: Mapping[str, Tensor]) -> Mapping[str, Tensor]:
        known = self.weights
        for name, shift in shifts.items():
            if name not in known or not isinstance(shift, Tensor) or shift.shape != known[name].shape:
                raise AdvcorefError(
                    f"{type(self.adversary).__name__} gave a change to {name!r}, which must be a tensor "
                    "named and shaped as in probe.weights."
                )
        return shifts

    def _checked(self, delta: object) -> Tensor:
        if not isinstance(delta, Tensor) or delta.shape != self.values.shape:
            found = list(delta.shape) if isinstance(delta, Tensor) else type(delta).__name__
            raise AdvcorefError(
                f"{type(self.adversary).__name__} gave {found} as a perturbation. "
                f"It must be a tensor shaped like probe.values: {list(self.values.shape)}."
            )
        # On a GPU this check would stall the step, and the trainer catches the non-finite loss anyway.
        if not self.batch.batching.is_dense and not delta.isfinite().all() and self.values.isfinite().all():
            raise AdvcorefError(
                f"{type(self.adversary).__name__} gave a perturbation that is not finite, at step "
                f"{self.step + 1}. Mind rows with no gradient: BoundedAdversary.resize leaves them at zero."
            )
        return delta.detach().to(self.values) * self.mask
