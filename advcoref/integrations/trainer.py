"""transformers' `Trainer`, with an adversary."""

from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from transformers import Trainer

from ..adversarial.contract import Adversary
from ..adversarial.step import adversarial_loss, read_adversary
from ..core.errors import AdvcorefError
from ..core.files import check_version

FORMAT_VERSION = 1  # of the adversary's state in a checkpoint


class AdversarialMixin:
    """Adds an adversary to any subclass of `Trainer`: `class Mine(AdversarialMixin, Seq2SeqTrainer)`.

    The logs gain `clean_loss` and `adversarial_loss`, and checkpoints the adversary's state.

    Args:
        adversary: a spec such as "fgsm:eps=0.5", or an instance.
        alpha: the clean loss's share, from 0 to 1.
        site: a module of the model, or its name. By default the input embeddings.
        weights: the module whose weights `awp` moves, or its name.
        mask: the name of the input that is 0 for padding. None for a site without a row for each token.
    """

    model: Any
    args: Any
    state: Any

    def __init__(
        self,
        *arguments: Any,
        adversary: str | Adversary = "fgsm",
        alpha: float = 0.6,
        site: nn.Module | str | None = None,
        weights: nn.Module | str | None = None,
        mask: str | None = "attention_mask",
        **options: Any,
    ):
        super().__init__(*arguments, **options)
        self.adversary, self.alpha = read_adversary(adversary), alpha
        self.site, self.weights, self.mask = site, weights, mask
        self.adversary_state: dict[str, Tensor] = {}
        self._losses: defaultdict[str, list[Tensor]] = defaultdict(list)  # since the last log

    def compute_loss(
        self,
        model: nn.Module,
        inputs: dict[str, Any],
        return_outputs: bool = False,
        num_items_in_batch: Tensor | int | None = None,
    ) -> Any:
        compute = partial(super().compute_loss, num_items_in_batch=num_items_in_batch)  # type: ignore[misc]
        if return_outputs or not model.training:
            return compute(model, inputs, return_outputs)

        def forward() -> tuple[Tensor, Tensor | None]:
            loss, outputs = compute(model, dict(inputs), True)  # it may take the labels out
            return loss.mean(), outputs.get("logits") if isinstance(outputs, dict) else None

        losses: dict[str, Tensor] = {}
        total = adversarial_loss(
            forward,
            site=self._input_embeddings() if self.site is None else self._module(self.site),
            adversary=self.adversary,
            alpha=self.alpha,
            mask=inputs.get(self.mask) if self.mask else None,
            weights=None if self.weights is None else self._module(self.weights),
            step=self.state.global_step,
            total_steps=self.state.max_steps,
            state=self.adversary_state,
            log=losses,
        )
        for name, loss in {**losses, "loss": total.detach()}.items():
            self._losses[name].append(loss)
        return total

    def log(self, logs: dict[str, float], *arguments: Any, **options: Any) -> None:
        if "loss" in logs:
            sums = {name: float(torch.stack(losses).sum()) for name, losses in self._losses.items()}
            total = sums.pop("loss", 0)
            # Trainer scales its loss for accumulation and for processes, and these two follow it.
            logs = logs | {name: logs["loss"] * value / total for name, value in sums.items() if total}
            self._losses.clear()
        super().log(logs, *arguments, **options)  # type: ignore[misc]

    def _input_embeddings(self) -> nn.Module:
        """An encoder-decoder's own table may only lend its weights to the two that are called."""
        has_two = getattr(getattr(self.model, "config", None), "is_encoder_decoder", False)
        return (self.model.get_encoder() if has_two else self.model).get_input_embeddings()  # type: ignore[no-any-return]

    def _module(self, module: nn.Module | str) -> nn.Module:
        try:
            return self.model.get_submodule(module) if isinstance(module, str) else module
        except AttributeError as error:
            raise AdvcorefError(f"The model has no module {module!r}: {error}.") from None

    # Trainer saves its random state once for each process, which is what an adversary's state needs.
    def _save_rng_state(self, output_dir: str) -> None:
        super()._save_rng_state(output_dir)  # type: ignore[misc]
        if state := {name: value.detach().cpu().clone() for name, value in self.adversary_state.items()}:
            save_file({**state, "format_version": torch.tensor(FORMAT_VERSION)}, self._state_file(output_dir))

    def _load_rng_state(self, checkpoint: str | None) -> None:
        super()._load_rng_state(checkpoint)  # type: ignore[misc]
        if checkpoint and (file := self._state_file(checkpoint)).is_file():
            self.adversary_state = load_file(file, str(self.args.device))
            check_version(int(self.adversary_state.pop("format_version")), FORMAT_VERSION, file)

    def _state_file(self, checkpoint: str) -> Path:
        return Path(checkpoint, f"adversary_state_{self.args.process_index}.safetensors")


class AdversarialTrainer(AdversarialMixin, Trainer):
    """`Trainer`, with the keyword arguments of `AdversarialMixin`."""
