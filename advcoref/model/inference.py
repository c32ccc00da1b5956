"""Runs the model over documents of any number and length, in bounded memory."""

from collections.abc import Callable, Collection, Sequence

import torch

from ..core.document import Document, Span
from ..core.errors import AdvcorefError
from ..core.heartbeat import Heartbeat
from ..network.batch import Batch, Spans
from ..network.batching import batching_for
from ..network.encoder.words import WordStates
from ..network.packing import pack, piece_ranges
from ..prediction.links import Link
from .decoding import best_links
from .parts import NetworkModel

Mentions = Sequence[Collection[tuple[int, int]] | None]  # None where the model is to find them
BatchMaker = Callable[[Sequence[tuple[Document, int, int]]], Batch]


def link_documents(
    model: NetworkModel,
    make_batch: BatchMaker,
    documents: Sequence[Document],
    mentions: Mentions | None = None,
) -> list[list[Link]]:
    given = [None] * len(documents) if mentions is None else _checked(mentions, documents)
    sizes = [len(document.words) for document in documents]
    # Similar lengths together, so that the encoder pads little.
    order = sorted((n for n, size in enumerate(sizes) if size and given[n] != []), key=sizes.__getitem__)
    linked: list[list[Link]] = [[] for _ in documents]
    heartbeat, done, total = Heartbeat("Resolving"), 0, sum(sizes[n] for n in order)

    def counted_batch(ranges: Sequence[tuple[Document, int, int]]) -> Batch:
        nonlocal done
        heartbeat(done, total)
        done += sum(stop - start for _, start, stop in ranges)
        return make_batch(ranges)

    for numbers in ([n for n in order if not given[n]], [n for n in order if given[n]]):
        for group in pack(numbers, sizes.__getitem__, batching_for(model.device).words):
            batch = Batch([documents[n] for n in group], model.device, reach=model.config.antecedent_reach)
            spans = [
                (offset, span)
                for offset, n in zip(batch.offsets, group, strict=False)
                for span in given[n] or ()
            ]
            for n, links in zip(group, _link_batch(model, counted_batch, batch, spans), strict=True):
                linked[n] = links
    return linked


def _link_batch(
    model: NetworkModel, make_batch: BatchMaker, batch: Batch, given: list[tuple[int, Span]]
) -> list[list[Link]]:
    # Words are encoded and scored piece by piece. Selecting and linking see the whole document.
    pieces = [(document, *bounds) for document in batch.documents for bounds in piece_ranges(document)]
    network, states, scores = model.network, [], []
    for run in pack(pieces, lambda piece: piece[2] - piece[1], batch.batching.words):
        excerpts = make_batch(run)
        states.append(network.read_words(model.features(excerpts), excerpts))
        if not given:
            scores.append(network.score_mentions(network.prepare(states[-1]), excerpts))
    encoded = network.prepare(WordStates(*map(torch.cat, zip(*states, strict=True))))
    if given:
        starts, ends = (batch.tensor(offset + span[side] for offset, span in given) for side in (0, 1))
        spans = network.complete(Spans(starts, ends), encoded, batch)
    else:
        spans = network.select(torch.cat(scores), batch)
    return best_links(network.score_links(network.vectors(encoded, spans, batch), spans, batch), batch)


def _checked(mentions: Mentions, documents: Sequence[Document]) -> list[list[Span] | None]:
    if len(mentions) != len(documents):
        raise AdvcorefError(f"Got mentions for {len(mentions)} documents, and {len(documents)} documents.")
    for document, spans in zip(documents, mentions, strict=True):
        for start, end in spans or ():
            if not 0 <= start <= end < len(document.words):
                raise AdvcorefError(
                    f"Mention [{start}, {end}] is outside {document.doc_key}, "
                    f"which has {len(document.words)} words. Both ends count from 0 and are included."
                )
    return [None if spans is None else sorted({Span(*span) for span in spans}) for spans in mentions]
