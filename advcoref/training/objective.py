"""The training loss: alpha * clean + (1 - alpha) * adversarial + mention_weight * mention + consistency."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from ..adversarial.contract import Adversary
from ..adversarial.step import adversarial_step, open_probe
from ..model.coref import CorefModel
from ..model.sites import cut_at
from ..network.batch import Batch
from .adversary_state import AdversaryStates
from .consistency import TextPairs, consistency_loss


class Losses(NamedTuple):
    total: Tensor
    clean: Tensor
    adversarial: Tensor  # zero with no adversary
    mention: Tensor  # with the markables' loss; zero if it has no weight


class Objective(nn.Module):
    """Every pass runs inside this one `forward`, so that distributed training sees them.

    Adversaries at several sites each make their own step, and the losses are averaged.
    """

    def __init__(
        self, model: CorefModel, adversaries: Sequence[Adversary], alpha: float, mention_weight: float
    ):
        super().__init__()
        self.model, self.adversaries = model, adversaries
        self.alpha, self.mention_weight = alpha, mention_weight
        self.memory = AdversaryStates(adversaries)

    def forward(
        self, batch: Batch, seed: int = 0, pairs: TextPairs | None = None, **progress: float
    ) -> Losses:
        """`progress` has the probe's `step`, `total_steps` and `loss_scale`."""
        train_mentions, steps = self.mention_weight > 0, []
        for number, (adversary, state) in enumerate(
            zip(self.adversaries, self.memory.states, strict=True), 1
        ):
            assert adversary.site
            torch.manual_seed(seed)
            cut = cut_at(self.model, adversary.site, batch, train_mentions)
            generator = torch.Generator(batch.device).manual_seed(seed + number)
            probe = open_probe(cut, adversary, generator, state=state, **progress)
            steps.append(adversarial_step(cut, adversary, self.alpha, probe))
            output = cut.clean
        if steps:
            total, clean, adversarial = (torch.stack(losses).mean() for losses in zip(*steps, strict=True))
        else:
            torch.manual_seed(seed)
            output = self.model(batch, train_mentions)
            total, clean, adversarial = output.loss, output.loss, torch.zeros_like(output.loss)
        total = total + self.mention_weight * output.mention_loss
        if pairs:
            total = total + pairs.weight * consistency_loss(self.model, batch, output.encoded, pairs)
        return Losses(total, clean.detach(), adversarial.detach(), output.mention_loss.detach())
