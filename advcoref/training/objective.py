"""The training loss: alpha * clean + (1 - alpha) * adversarial + mention_weight * mention + consistency."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from ..adversarial.contract import Adversary
from ..core.errors import AdvcorefError
from ..model.coref import CorefModel
from ..network.batch import Batch
from ..network.losses import coreference_loss
from .consistency import TextPairs, consistency_loss
from .probes.site_probes import open_probe


class Losses(NamedTuple):
    total: Tensor
    clean: Tensor
    adversarial: Tensor  # zero with no adversary
    mention: Tensor  # with the markables' loss; zero if it has no weight


class Objective(nn.Module):
    """Both passes run inside this one `forward`, so that distributed training sees them."""

    def __init__(self, model: CorefModel, adversary: Adversary | None, alpha: float, mention_weight: float):
        super().__init__()
        self.model, self.adversary = model, adversary
        self.alpha, self.mention_weight = alpha, mention_weight

    def forward(
        self,
        batch: Batch,
        seed: int = 0,
        step: int = 0,
        loss_scale: float = 1.0,
        pairs: TextPairs | None = None,
    ) -> Losses:
        torch.manual_seed(seed)
        train_mentions = self.mention_weight > 0
        if self.adversary is None:
            parts = self.model.encode(batch)
            spans, mention = self.model.select_for_training(parts, batch, train_mentions)
            clean = coreference_loss(self.model.score_links(parts.vectors(spans), spans, batch), batch)
            total, adversarial = clean, torch.zeros_like(clean)
        else:
            probe = open_probe(
                self.model,
                batch,
                self.adversary,
                generator=torch.Generator(batch.device).manual_seed(seed + 1),
                step=step,
                train_mentions=train_mentions,
                loss_scale=loss_scale,
            )
            adversarial = self.adversary.adversarial_loss(probe)
            _check_loss(adversarial, self.adversary)
            clean, mention = probe.clean_loss, probe.mention_loss
            total = self.alpha * clean + (1 - self.alpha) * adversarial
            parts = probe.parts
        total = total + self.mention_weight * mention
        if pairs:
            total = total + pairs.weight * consistency_loss(self.model, batch, parts, pairs)
        return Losses(total, clean.detach(), adversarial.detach(), mention.detach())


def _check_loss(loss: object, adversary: Adversary) -> None:
    if not isinstance(loss, Tensor) or loss.ndim:
        raise AdvcorefError(f"{type(adversary).__name__} must make its adversarial loss from probe.loss().")
