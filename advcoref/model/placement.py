"""Loads a model the way the commands want it: on the best device, with the feature cache on."""

from collections.abc import Callable, Sequence
from os import PathLike

import torch

from ..core.document import Document, Span
from ..core.errors import AdvcorefError
from .coref import CorefModel
from .devices import choose_device
from .quantisation import quantise


def load_model(
    source: str | PathLike[str], *, int8: bool = False, cache_features: bool = True, device: str | None = None
) -> CorefModel:
    """Load a ready name, folder or Hub id onto `device`. `int8` is faster, slightly lossy and CPU only."""
    if int8 and device not in (None, "cpu"):
        raise AdvcorefError("--int8 runs on the CPU only. Leave out one of --int8 and --device.")
    target = choose_device(device)
    model: CorefModel = CorefModel.from_pretrained(source)
    if int8:
        quantise(model)
        return model
    if cache_features:
        model.cache_features()
    torch.nn.Module.to(model, target)
    return model


def load_linker(source: str | PathLike[str]) -> Callable[[Sequence[Document]], list[dict[Span, Span]]]:
    """Load a model, as a function from documents to each one's antecedents by anaphor."""
    model = load_model(source)
    threshold = model.config.link_threshold
    return lambda documents: [
        {link.mention: link.antecedent for link in links if link.antecedent and link.score > threshold}
        for links in model.link(documents)
    ]
