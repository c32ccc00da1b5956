"""A loss that ties the link probabilities on changed text to those on the clean text."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import torch
from torch import Tensor

from ..adversarial.probe import divergence
from ..model.coref import CorefModel
from ..network.batch import Batch, Spans


class TextPairs(NamedTuple):
    """The clean text of those windows of a training batch that were changed."""

    clean: Batch
    images: Sequence[range]  # the words of the training batch that each word of `clean` became
    weight: float


def consistency_loss(model: CorefModel, batch: Batch, encoded: object, pairs: TextPairs) -> Tensor:
    """KL(clean || changed), over the clean text's spans and antecedents. The clean side is a constant.

    `encoded` is of the training `batch`. Its own choice of spans would be cheaper to reuse, but would
    leave out the mentions that the change has hidden, which are those with most to learn.
    """
    network, clean = model.network, pairs.clean
    firsts = clean.tensor(image.start for image in pairs.images)
    lasts = clean.tensor(image.stop - 1 for image in pairs.images)
    with as_at_test_time(model):
        clean_encoded = network.prepare(network.read_words(model.features(clean), clean))
        kept, _ = network.find_mentions(clean_encoded, clean)
        starts, ends = firsts[kept.starts], lasts[kept.ends]
        survives = (starts <= ends) & (ends - starts < model.config.architecture.max_width)
        if not survives.any():
            return torch.zeros((), device=clean.device)
        heads = None if kept.heads is None else lasts[kept.heads].clamp(starts, ends)
        kept, moved = kept.take(survives), Spans(starts, ends, heads=heads).take(survives)
        target = network.score_links(network.vectors(clean_encoded, kept, clean), kept, clean)
    # Inserted words can put an antecedent out of reach.
    anaphors = torch.arange(len(moved.starts), device=batch.device)[:, None]
    lists = target.antecedents.where(
        target.antecedents >= batch.earliest_antecedents(moved)[:, None], anaphors
    )
    links = network.score_links(network.vectors(encoded, moved, batch), moved, batch, lists)
    return divergence(target.scores.masked_fill(links.scores == -torch.inf, -torch.inf), links.scores)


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
