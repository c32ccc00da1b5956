"""The two kinds of probe: at the span vectors, and at a site before them."""

from functools import cached_property
from typing import Any

import torch
from torch import Tensor

from ...adversarial.contract import Adversary
from ...model.coref import CorefModel
from ...network.batch import Batch, Spans
from ...network.losses import LinkScores
from .probe import SiteProbe
from .randomness import SameDropout
from .sites import cut_at


def open_probe(model: CorefModel, batch: Batch, adversary: Adversary, **options: Any) -> SiteProbe:
    kind = SpanProbe if adversary.site == "spans" else WordProbe
    return kind(model, batch, adversary, **options)


class SpanProbe(SiteProbe):
    """The rows are the spans that the clean pass keeps: the loss has no gradient on any other."""

    def _run_clean(self) -> None:
        self.parts = self.model.encode(self.batch)
        self.rows, self.mention_loss = self.model.select_for_training(
            self.parts, self.batch, self.train_mentions
        )
        self._clean_vectors = self.parts.vectors(self.rows)
        if not self._clean_vectors.requires_grad:  # a model under attack may be frozen
            self._clean_vectors.requires_grad_()
        self._link(self._clean_vectors, self.rows)
        self.values = self._clean_vectors.detach()
        self.mask = torch.ones_like(self.values, dtype=torch.bool)

    @cached_property
    def _known_gradients(self) -> list[Tensor]:
        # Training needs this same backward pass through the scorers, so keep its gradients.
        inputs = [self._clean_vectors, *self.model.link_weights().values()]
        gradients = self._differentiate(self.clean_loss, inputs, keep=False)
        self.clean_loss = KnownGradients.apply(self.clean_loss.detach(), gradients, *inputs)  # type: ignore[no-untyped-call]
        return gradients

    def _clean_gradient(self) -> Tensor:
        return self._known_gradients[0]

    def _clean_weight_gradients(self, weights: list[Tensor]) -> list[Tensor]:
        return self._known_gradients[1:]

    def _vectors(self, delta: Tensor) -> Tensor:
        return self._clean_vectors + delta

    def perturbed(self, delta: Tensor) -> LinkScores:
        model, cells = self.model, (self.rows.starts, self.rows.ends - self.rows.starts)
        with torch.no_grad():
            scores = model.mention_scorer.score_all(self.parts, self.batch)
            scores[cells] = model.mention_scorer(self._vectors(delta))
        spans = model.prune(scores, self.batch)
        # A span that only this pass keeps has no row, and is not perturbed.
        row_of = torch.full_like(scores, len(delta), dtype=torch.long)
        row_of[cells] = torch.arange(len(delta), device=delta.device)
        shifts = torch.nn.functional.pad(delta, (0, 0, 0, 1))[row_of[spans.starts, spans.ends - spans.starts]]
        return model.score_links(self.parts.vectors(spans) + shifts, spans, self.batch)


class WordProbe(SiteProbe):
    """Every pass runs the word encoder again from the site, under the same dropout masks."""

    def _run_clean(self) -> None:
        assert self.adversary.site
        site = cut_at(self.adversary.site, self.model.words, self.batch)
        self.values, self.rows = site.values.detach(), Spans(site.words, site.words)
        self.mask = torch.ones_like(self.values, dtype=torch.bool) if site.mask is None else site.mask
        span_encoder = self.model.span_encoder
        self._encode = SameDropout(
            lambda delta: span_encoder(site.resume(site.values + delta)), self.batch.device
        )
        self._zero = torch.zeros_like(self.values, requires_grad=True)
        self.parts = self._encode(self._zero)
        spans, self.mention_loss = self.model.select_for_training(self.parts, self.batch, self.train_mentions)
        self._link(self.parts.vectors(spans), spans)

    def _clean_gradient(self) -> Tensor:
        return self._differentiate(self.clean_loss, [self._zero])[0]

    def _vectors(self, delta: Tensor) -> Tensor:
        vectors: Tensor = self._encode(delta).vectors(self.clean.spans)
        return vectors

    def perturbed(self, delta: Tensor) -> LinkScores:
        parts = self._encode(delta)
        spans, _ = self.model.select(parts, self.batch)
        return self.model.score_links(parts.vectors(spans), spans, self.batch)


class KnownGradients(torch.autograd.Function):
    """A loss whose gradients with respect to `inputs` have been computed already."""

    @staticmethod
    def forward(ctx: Any, loss: Tensor, gradients: list[Tensor], *inputs: Tensor) -> Tensor:
        ctx.save_for_backward(*gradients)
        return loss.clone()

    @staticmethod
    def backward(ctx: Any, *incoming: Tensor) -> tuple[Tensor | None, ...]:
        return None, None, *(incoming[0] * gradient for gradient in ctx.saved_tensors)
