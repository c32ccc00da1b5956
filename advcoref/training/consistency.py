"""A loss that ties the link probabilities on changed text to those on the clean text."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import torch
from torch import Tensor

from ..model.coref import CorefModel
from ..network.batch import Batch, Spans
from ..network.losses import LinkScores, divergence


class TextPairs(NamedTuple):
    """The clean text of those windows of a training batch that were changed."""

    clean: Batch
    images: Sequence[range]  # the words of the training batch that each word of `clean` became
    weight: float


def consistency_loss(model: CorefModel, links: LinkScores, pairs: TextPairs) -> Tensor:
    """KL(clean || changed), over those spans and antecedents of `links` that the clean text has too.

    `links` are the training pass's own, so the loss adds one forward pass, and no backward one.
    """
    clean, (rows, spans) = pairs.clean, _in_clean_text(links.spans, pairs)
    if not len(rows):
        return links.scores.new_zeros(())
    own = torch.arange(len(rows), device=rows.device)
    places = torch.full_like(links.spans.starts, -1).index_put((rows,), own)[links.antecedents[rows]]
    lists = torch.where(places >= model.earliest_antecedents(spans, clean)[:, None], places, own[:, None])
    with as_at_test_time(model):
        target = model.score_links(model.encode(clean).vectors(spans), spans, clean, lists)
    scores = links.scores[rows].masked_fill(target.scores == -torch.inf, -torch.inf)
    return divergence(target, target._replace(scores=scores))


def _in_clean_text(spans: Spans, pairs: TextPairs) -> tuple[Tensor, Spans]:
    """Which spans begin and end with words of the clean text, and where they lie there."""
    images = [(word, image) for word, image in enumerate(pairs.images) if image]
    firsts = {image.start: word for word, image in reversed(images)}
    lasts = {image.stop - 1: word for word, image in images}
    starts = pairs.clean.tensor(firsts.get(word, -1) for word in spans.starts.tolist())
    ends = pairs.clean.tensor(lasts.get(word, -1) for word in spans.ends.tolist())
    rows = ((starts >= 0) & (ends >= starts)).nonzero()[:, 0]
    return rows, Spans(starts[rows], ends[rows])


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
