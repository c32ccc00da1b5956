"""Cuts anyone's model at one of its modules, by a forward hook that lasts for one pass."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from ..core.errors import AdvcorefError
from .backward import Gradients, gradients_of, with_one_backward
from .probe import Cut, Keep
from .randomness import SameDropout
from .swapping import buffers_kept, with_weights

# float16's gradients underflow unless they are scaled up. The first of these that does not overflow is used.
_SCALES = (4096.0, 64.0, 1.0)


class Answer(NamedTuple):
    loss: Tensor
    logits: Tensor | None


class _Site:
    """Adds a perturbation to each output of a module. The rows of all its calls lie end to end."""

    def __init__(self, module: nn.Module, mask: Tensor | None):
        self.module, self.mask = module, mask
        self.outputs: list[Tensor] = []  # of the clean pass's calls, in their order
        self.zeros: list[Tensor] = []  # added to those, to find the gradient there

    @contextmanager
    def recording(self) -> Iterator[None]:
        def record(output: Tensor) -> Tensor:
            self.outputs.append(output.detach())
            self.zeros.append(torch.zeros_like(self.rows(output.detach()), requires_grad=True))
            return self._add(output, self.zeros[-1])

        with self._hooked(record):
            yield
        if not self.outputs:
            raise AdvcorefError(f"The site, a {type(self.module).__name__}, was never called by the model.")
        if self.mask is not None and all(self._mask_of(output) is None for output in self.outputs):
            raise AdvcorefError(
                f"The mask is {list(self.mask.shape)}, and the site's output {list(self.outputs[0].shape)}. "
                "The mask needs an entry for each vector along the output's last axis."
            )

    @contextmanager
    def adding(self, deltas: list[Tensor], *, in_backward: bool = False) -> Iterator[None]:
        calls = iter(zip(self.outputs, deltas, strict=True))

        def add(output: Tensor) -> Tensor:
            if in_backward and len(deltas) > 1:
                raise AdvcorefError("The site is called more than once inside a checkpointed block.")
            clean, delta = (self.outputs[0], deltas[0]) if in_backward else next(calls, (None, None))
            if clean is None or delta is None or clean.shape != output.shape:
                raise AdvcorefError(
                    "The site's calls or shapes differ from pass to pass. Take an earlier site."
                )
            return self._add(output, delta)

        with self._hooked(add):
            yield

    def rows(self, output: Tensor) -> Tensor:
        """[rows, dim], in float32 at least: norms are too coarse in half precision."""
        mask = self._mask_of(output)
        rows = output.reshape(-1, output.shape[-1]) if mask is None else output[mask]
        return rows.to(torch.promote_types(rows.dtype, torch.float32))

    def positions(self, output: Tensor) -> Tensor:
        """[rows, axes]: where each row lies in the output."""
        mask = self._mask_of(output)
        return torch.nonzero(torch.atleast_1d(torch.ones_like(output[..., 0]) if mask is None else mask))

    def _mask_of(self, output: Tensor) -> Tensor | None:
        return self.mask if self.mask is not None and self.mask.shape == output.shape[:-1] else None

    def _add(self, output: Tensor, delta: Tensor) -> Tensor:
        if (mask := self._mask_of(output)) is not None:
            delta = delta.new_zeros(output.shape).index_put((mask,), delta)
        return output + delta.view(output.shape).to(output.dtype)

    def _hooked(self, change: Callable[[Tensor], Tensor]) -> Any:
        def hook(_: nn.Module, __: Any, output: Any) -> Any:
            first, *rest = output if type(output) in (tuple, list) else [output]
            if not (isinstance(first, Tensor) and first.is_floating_point() and first.ndim):
                raise AdvcorefError(
                    f"The site gave {getattr(first, 'dtype', type(first).__name__)}, and not vectors. "
                    "Take a module that returns a tensor of floats, or a tuple that starts with one."
                )
            return change(first) if first is output else type(output)([change(first), *rest])

        return self.module.register_forward_hook(hook)


def cut_module(
    forward: Callable[[], Any], module: nn.Module, mask: Tensor | None, weights: nn.Module | None
) -> Cut[Answer]:
    """Run `forward`, and cut it at the output of `module`. `weights` holds those that may be moved."""
    if not isinstance(module, nn.Module):
        raise AdvcorefError(f"The site must be a module of the model, not a {type(module).__name__}.")
    site, same_dropout = _Site(module, None if mask is None else mask.bool()), SameDropout(forward)
    with site.recording():
        clean = read_answer(same_dropout(), site.mask)
    if len({output.shape[-1] for output in site.outputs}) > 1:
        raise AdvcorefError("The site is called more than once, and its vectors differ in size.")
    values = torch.cat(list(map(site.rows, site.outputs))).requires_grad_()

    def run(delta: Tensor, keep: Keep) -> Answer:
        deltas = list(delta.split(list(map(len, site.zeros))))
        with buffers_kept(), site.adding(deltas):
            answer = read_answer(same_dropout() if keep == "choices and dropout" else forward(), site.mask)
        moved = dict(weights.named_parameters()) if weights is not None else {}

        def differentiate(output: Tensor, inputs: list[Tensor], incoming: Tensor) -> tuple[Gradients, float]:
            # Gradient checkpointing runs blocks again, which must then meet what the forward pass did.
            with buffers_kept(), site.adding(deltas, in_backward=True):
                work = partial(_finite_gradients, output, inputs, incoming)
                return work() if weights is None else with_weights(weights, moved, work)

        def deferred(output: Tensor) -> Tensor:
            inputs = [delta] if delta.requires_grad else _leaves(output)
            return with_one_backward(output, inputs, partial(differentiate, output, inputs))

        return Answer(deferred(answer.loss), None if answer.logits is None else deferred(answer.logits))

    named = weights.named_parameters() if weights is not None else ()
    positions = torch.cat(list(map(site.positions, site.outputs)))
    return Cut(
        values,
        Answer(
            _as_function_of(values, clean.loss, site), None if clean.logits is None else clean.logits.detach()
        ),
        run,
        owners=positions[:, 0],
        origins=lambda: list(map(tuple, positions.tolist())),
        module=weights,
        weights={name: weight for name, weight in named if weight.requires_grad},
        is_mean=True,
    )


def _as_function_of(values: Tensor, loss: Tensor, site: _Site) -> Tensor:
    """The clean loss, with a gradient for the site's `values` as well as for the weights."""
    zeros = site.zeros
    weights = [leaf for leaf in _leaves(loss) if all(leaf is not zero for zero in zeros)]

    def differentiate(incoming: Tensor) -> tuple[Gradients, float]:
        with site.adding(zeros, in_backward=True):
            gradients, scale = _finite_gradients(loss, [*zeros, *weights], incoming)
        rows = [torch.zeros_like(zero) if g is None else g for zero, g in zip(zeros, gradients, strict=False)]
        return [torch.cat(rows), *gradients[len(zeros) :]], scale

    return with_one_backward(loss, [values, *weights], differentiate)


def _finite_gradients(output: Tensor, inputs: list[Tensor], incoming: Tensor) -> tuple[Gradients, float]:
    if output.ndim:
        return gradients_of(output, inputs, incoming), 1.0
    for scale in _SCALES:
        gradients = gradients_of(output, inputs, scale)
        if all(
            g is None or (g.coalesce().values() if g.is_sparse else g).isfinite().all() for g in gradients
        ):
            break
    return gradients, scale


def _leaves(output: Tensor) -> list[Tensor]:
    """The tensors, such as weights, that `output.backward()` would give a gradient."""
    nodes: list[Any] = [output.grad_fn] if output.grad_fn else []
    seen = set(nodes)
    for node in nodes:
        if node.name() == "CheckpointFunctionBackward":
            raise AdvcorefError("An adversary needs gradient checkpointing with use_reentrant=False.")
        for parent, _ in node.next_functions:
            if parent is not None and parent not in seen:
                seen.add(parent)
                nodes.append(parent)
    return [node.variable for node in nodes if hasattr(node, "variable")]


def read_answer(returned: Any, mask: Tensor | None) -> Answer:
    loss: object
    logits: object
    if isinstance(returned, Tensor):
        loss, logits = returned, None
    elif hasattr(returned, "loss"):
        loss, logits = returned.loss, getattr(returned, "logits", None)
    else:
        loss, logits, *_ = [*returned, None, None] if isinstance(returned, tuple | list) else [None, None]
    if not (isinstance(loss, Tensor) and loss.numel() == 1):
        raise AdvcorefError("The function must return the loss as one number in a tensor, or (loss, logits).")
    if not isinstance(logits, Tensor):
        return Answer(loss.reshape(()), None)
    if mask is not None and logits.shape[:-1] == mask.shape:
        logits = logits[mask]
    return Answer(loss.reshape(()), logits.to(torch.promote_types(logits.dtype, torch.float32)))
