"""A loss that ties the link probabilities on changed text to those on the clean text."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import torch
from torch import Tensor

from ..model.coref import CorefModel
from ..network.batch import Batch, Spans
from ..network.losses import divergence


class TextPairs(NamedTuple):
    """The same windows, clean and changed."""

    clean: Batch
    changed: Batch
    images: Sequence[range]  # the words of `changed` that each word of `clean` became
    weight: float


def consistency_loss(model: CorefModel, pairs: TextPairs) -> Tensor:
    """KL(clean || changed), over the clean text's spans and antecedents. The clean side is a constant."""
    clean, changed = pairs.clean, pairs.changed
    with as_at_test_time(model):
        parts = model.encode(clean)
        kept, _ = model.select(parts, clean)
        starts = clean.tensor(image.start for image in pairs.images)[kept.starts]
        ends = clean.tensor(image.stop - 1 for image in pairs.images)[kept.ends]
        survives = (starts <= ends) & (ends - starts < model.config.architecture.max_width)
        if not survives.any():
            return torch.zeros((), device=clean.device)
        kept, moved = (
            Spans(kept.starts[survives], kept.ends[survives]),
            Spans(starts[survives], ends[survives]),
        )
        target = model.score_links(parts.vectors(kept), kept, clean)
    links = model.score_links(model.encode(changed).vectors(moved), moved, changed, target.antecedents)
    return divergence(target, links)


@contextmanager
def as_at_test_time(model: CorefModel) -> Iterator[None]:
    """No dropout and no gradients."""
    training = model.training
    try:
        with torch.no_grad():
            model.train(False)
            yield
    finally:
        model.train(training)
