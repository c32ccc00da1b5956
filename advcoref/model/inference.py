"""Runs the model over documents of any number and length, in bounded memory."""

from collections.abc import Callable, Sequence

import torch

from ..core.document import Document, Span
from ..core.errors import AdvcorefError
from ..core.heartbeat import Heartbeat
from ..network.batch import Batch, Spans
from ..network.batching import batching_for
from ..network.packing import pack, piece_ranges
from ..network.ranker import SpanRanker
from ..network.scorers.pruning import prune_on_host
from ..network.scorers.spans import SpanParts
from ..prediction.links import Link
from .decoding import best_links

Mentions = Sequence[Sequence[tuple[int, int]]]
BatchMaker = Callable[[Sequence[tuple[Document, int, int]]], Batch]


def link_documents(
    model: SpanRanker, make_batch: BatchMaker, documents: Sequence[Document], mentions: Mentions | None = None
) -> list[list[Link]]:
    given = None if mentions is None else _checked(mentions, documents)
    # Similar lengths together, so that the encoder pads little.
    order = sorted(
        (n for n, document in enumerate(documents) if (document.words if given is None else given[n])),
        key=lambda n: len(documents[n].words),
    )
    found: list[list[Link]] = [[] for _ in documents]
    heartbeat, done, total = Heartbeat("Resolving"), 0, sum(len(documents[n].words) for n in order)

    def counted_batch(ranges: Sequence[tuple[Document, int, int]]) -> Batch:
        nonlocal done
        heartbeat(done, total)
        done += sum(stop - start for _, start, stop in ranges)
        return make_batch(ranges)

    for group in pack(order, lambda n: len(documents[n].words), batching_for(model.device).words):
        batch = Batch([documents[n] for n in group], model.device)
        links = _link_batch(model, counted_batch, batch, None if given is None else [given[n] for n in group])
        for n, document_links in zip(group, links, strict=True):
            found[n] = document_links
    return found


def _link_batch(
    model: SpanRanker, make_batch: BatchMaker, batch: Batch, given: list[list[Span]] | None
) -> list[list[Link]]:
    # Words are encoded and candidates scored piece by piece. Pruning and linking see the whole document.
    pieces = [(document, *bounds) for document in batch.documents for bounds in piece_ranges(document)]
    encoded, scores = [], []
    for run in pack(pieces, lambda piece: piece[2] - piece[1], batch.batching.words):
        excerpts = make_batch(run)
        encoded.append(model.encode(excerpts))
        if given is None:
            scores.append(model.mention_scorer.score_all(encoded[-1], excerpts))
    if given is None:
        spans = prune_on_host(torch.cat(scores), batch, model.config.architecture)
    else:
        placed = [(offset, span) for offset, own in zip(batch.offsets, given, strict=False) for span in own]
        starts, ends = (batch.tensor(offset + span[side] for offset, span in placed) for side in (0, 1))
        spans = Spans(starts, ends)
    return best_links(model.score_links(SpanParts.join(encoded).vectors(spans), spans, batch), batch)


def _checked(mentions: Mentions, documents: Sequence[Document]) -> list[list[Span]]:
    if len(mentions) != len(documents):
        raise AdvcorefError(f"Got mentions for {len(mentions)} documents, and {len(documents)} documents.")
    for document, spans in zip(documents, mentions, strict=True):
        for start, end in spans:
            if not 0 <= start <= end < len(document.words):
                raise AdvcorefError(
                    f"Mention [{start}, {end}] is outside {document.doc_key}, "
                    f"which has {len(document.words)} words. Both ends count from 0 and are included."
                )
    return [sorted({Span(*span) for span in spans}) for spans in mentions]
