"""A loss that ties the link probabilities on changed text to those on the clean text."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import torch
from torch import Tensor

from ..model.coref import CorefModel
from ..network.batch import Batch, Spans
from ..network.losses import divergence
from ..network.scorers.spans import SpanParts


class TextPairs(NamedTuple):
    """The clean text of those windows of a training batch that were changed."""

    clean: Batch
    images: Sequence[range]  # the words of the training batch that each word of `clean` became
    weight: float


def consistency_loss(model: CorefModel, batch: Batch, parts: SpanParts, pairs: TextPairs) -> Tensor:
    """KL(clean || changed), over the clean text's spans and antecedents. The clean side is a constant.

    `parts` are those of the training `batch`. Its own choice of spans would be cheaper to reuse, but would
    leave out the mentions that the change has hidden, which are those with most to learn.
    """
    clean = pairs.clean
    with as_at_test_time(model):
        clean_parts = model.encode(clean)
        kept, _ = model.select(clean_parts, clean)
        starts = clean.tensor(image.start for image in pairs.images)[kept.starts]
        ends = clean.tensor(image.stop - 1 for image in pairs.images)[kept.ends]
        survives = (starts <= ends) & (ends - starts < model.config.architecture.max_width)
        if not survives.any():
            return torch.zeros((), device=clean.device)
        kept = Spans(kept.starts[survives], kept.ends[survives])
        moved = Spans(starts[survives], ends[survives])
        target = model.score_links(clean_parts.vectors(kept), kept, clean)
    # Inserted words can put an antecedent out of reach.
    anaphors = torch.arange(len(moved.starts), device=batch.device)[:, None]
    lists = target.antecedents.where(
        target.antecedents >= model.earliest_antecedents(moved, batch)[:, None], anaphors
    )
    links = model.score_links(parts.vectors(moved), moved, batch, lists)
    scores = target.scores.masked_fill(links.scores == -torch.inf, -torch.inf)
    return divergence(target._replace(scores=scores), links)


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
