"""The adversarial step of Subramanian and Roth (2019), at any site of any model.

    total = α · L(v) + (1 − α) · L(v + δ)

v is the values at the site, L the model's loss as a function of them, and δ the adversary's perturbation.
For FGSM, δ = eps · ∇L(v) / ‖∇L(v)‖.
"""

from collections.abc import Callable, MutableMapping
from typing import Any, NamedTuple
from zlib import crc32

import torch
from torch import Tensor, nn

from ..core.errors import AdvcorefError
from ..core.plugins import configure, split_spec
from .catalogue import ADVERSARIES
from .contract import Adversary
from .hooks import cut_module, read_answer
from .probe import Cut, Pass, Probe
from .randomness import random_states


class Step(NamedTuple):
    total: Tensor
    clean: Tensor
    adversarial: Tensor


def adversarial_step(cut: Cut[Pass], adversary: Adversary, alpha: float, probe: Probe) -> Step:
    clean = cut.clean.loss  # L(v)
    adversarial = adversary.adversarial_loss(
        probe
    )  # L(v + δ), by default probe.loss(adversary.perturb(probe))
    if not isinstance(adversarial, Tensor) or adversarial.ndim:
        raise AdvcorefError(f"{type(adversary).__name__} must make its adversarial loss from probe.loss().")
    return Step(alpha * clean + (1 - alpha) * adversarial, clean, adversarial)


def open_probe(cut: Cut[Pass], adversary: Adversary, generator: torch.Generator, **progress: Any) -> Probe:
    """The cut as `adversary` sees it. `progress` has the keyword arguments of `Probe`."""
    return Probe(cut, adversary.loss, generator, name=type(adversary).__name__, **progress)


def adversarial_loss(
    forward: Callable[[], Any],
    *,
    site: nn.Module,
    adversary: str | Adversary = "fgsm",
    alpha: float = 0.6,
    mask: Tensor | None = None,
    weights: nn.Module | None = None,
    step: int = 0,
    total_steps: int = 0,
    state: MutableMapping[str, Tensor] | None = None,
    generator: torch.Generator | None = None,
    log: MutableMapping[str, Tensor] | None = None,
) -> Tensor:
    """The loss of one batch of any PyTorch model, with an adversary at one of its modules.

    Args:
        forward: runs the model on the batch. It returns the loss, or (loss, logits), or an object with those
            two attributes. `vat` needs the logits, as [..., classes].
        site: a module that `forward` calls. Its output is perturbed, with a row for each vector along the
            last axis. Of a tuple, the first item is.
        adversary: a spec such as "fgsm:eps=0.5", or an instance. Its own site is ignored.
        alpha: the clean loss's share, from 0 to 1.
        mask: shaped like the output less its last axis, and 0 for padding, which is then left alone. If the
            site is called more than once, it applies to the calls that have its shape.
        weights: the module whose weights `awp` moves.
        step, total_steps, state: what the adversary finds under those names in its probe.
        generator: the adversary's source of randomness. By default it follows torch's seed.
        log: receives the detached `clean_loss` and `adversarial_loss`.

    Returns:
        A scalar to call `backward` on. With gradients turned off, as in evaluation, it is the clean loss.
    """
    if not 0 <= alpha <= 1:
        raise AdvcorefError(f"alpha must be from 0 to 1, not {alpha}.")
    adversary = read_adversary(adversary)
    if not (adversary.site and torch.is_grad_enabled()):
        return read_answer(forward(), None).loss
    cut = cut_module(forward, site, mask, weights)
    generator = generator or _following_seed(cut.values.device)
    probe = open_probe(cut, adversary, generator, step=step, total_steps=total_steps, state=state)
    losses = adversarial_step(cut, adversary, alpha, probe)
    if log is not None:
        log.update(clean_loss=losses.clean.detach(), adversarial_loss=losses.adversarial.detach())
    return losses.total


def read_adversary(spec: str | Adversary) -> Adversary:
    """The one adversary of a spec, which must perturb vectors or be `none`."""
    adversary = spec
    if isinstance(spec, str):
        (name, settings), *others = split_spec(spec)
        adversary = spec if others else configure(ADVERSARIES.find(name), name, settings, {})
    if not (isinstance(adversary, Adversary) and (adversary.site or type(adversary) is Adversary)):
        raise AdvcorefError(
            f"Give one adversary that perturbs vectors, such as fgsm, not {spec!r}. "
            "For changed text, call advcoref.perturb."
        )
    return adversary


def _following_seed(device: torch.device) -> torch.Generator:
    """Seeded from torch's random state without moving it, so that paired runs keep their dropout."""
    states = torch.cat(random_states())
    return torch.Generator(device).manual_seed(crc32(bytes(states.tolist())))
