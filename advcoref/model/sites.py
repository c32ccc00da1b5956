"""Cuts a model at a named site, so that a perturbed pass runs only what follows it."""

import re
from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor

from ..adversarial.backward import gradients_of, with_one_backward
from ..adversarial.probe import Cut, Keep
from ..adversarial.randomness import SameDropout
from ..core.errors import AdvcorefError, unknown
from ..network.batch import NO_WORD, Batch, Spans
from ..network.contract import Network, Output
from ..network.encoder.words import WordSite, WordStates
from .parts import NetworkModel


def site_names(model: NetworkModel) -> list[str]:
    """The network's sites, and one after each of the encoder's layers. `layer0` is its embeddings."""
    layers = range(model.encoder.depth + 1) if model.encoder else ()
    return [*model.network.sites, *(f"layer{number}" for number in layers)]


def check_site(model: NetworkModel, site: str | None) -> None:
    """Raise unless the model can be cut at `site`."""
    if site not in (names := site_names(model)):
        raise unknown("site", str(site), names)
    if site == "chars" and not model.config.architecture.char_widths:
        raise AdvcorefError(
            "This adversary perturbs characters, and the model has no character CNN. "
            "Train it with --set 'model.char_widths=[3,4,5]'."
        )
    if model.encoder and (depth := _depth(model, site)) and not model.encoder.can_cut(depth):
        raise AdvcorefError("This encoder's family cannot be cut between layers. Take layer0 or inputs.")


def cut_at(model: NetworkModel, site: str, batch: Batch, train_mentions: bool = False) -> Cut[Output]:
    """Run the clean pass, with the random draws of `model(batch)`, and hold it open at `site`."""
    network = model.network
    if site == "spans":
        return _cut_spans(network, network.read_words(model.features(batch), batch), batch, train_mentions)
    depth = _depth(model, site)
    words = (
        network.word_site(site, model.features(batch), batch)
        if depth is None
        else _subwords(model, depth, batch)
    )
    return _cut_words(network, words, batch, train_mentions)


def _depth(model: NetworkModel, site: str) -> int | None:
    """How many of the encoder's layers come before the site. None if it is not in the encoder."""
    if site == "inputs" and model.encoder and model.encoder.tuning:
        return 0
    return int(layer[1]) if (layer := re.fullmatch(r"layer(\d+)", site)) else None


def _cut_spans(network: Network, words: WordStates, batch: Batch, train_mentions: bool) -> Cut[Output]:
    """The rows are the spans that the clean pass keeps: the loss has no gradient on any other."""
    encoded = network.prepare(words)
    spans, mention_loss = network.find_mentions(encoded, batch, train_mentions)
    vectors = network.vectors(encoded, spans, batch)
    if not vectors.requires_grad:  # a model under attack is frozen
        vectors.requires_grad_()
    link = partial(_link, network, encoded, batch)
    link_as_clean = SameDropout(link)

    # The backward pass that gives the adversary its direction also trains the link scorers, so it runs once.
    inputs = [vectors.detach().requires_grad_(), *network.link_weights().values()]
    clean = link_as_clean(inputs[0], spans)
    loss = with_one_backward(
        clean.loss, [vectors, *inputs[1:]], lambda scale: (gradients_of(clean.loss, inputs, scale), scale)
    )

    def run(delta: Tensor, keep: Keep) -> Output:
        if keep == "nothing":
            return link(*network.move_spans(encoded, spans, vectors, delta, batch))
        return (link if keep == "choices" else link_as_clean)(vectors + delta, spans, clean.links.antecedents)

    return _as_cut(network, batch, vectors, clean._replace(loss=loss, mention_loss=mention_loss), run, spans)


def _cut_words(network: Network, site: WordSite, batch: Batch, train_mentions: bool) -> Cut[Output]:
    """Every pass reads the words again from the site, under the same dropout masks."""
    values = site.values if site.values.requires_grad else site.values.requires_grad_()
    encode = SameDropout(lambda rows: network.prepare(site.resume(rows)))

    def link(encoded: object, spans: Spans, antecedents: Tensor | None = None) -> Output:
        return _link(network, encoded, batch, network.vectors(encoded, spans, batch), spans, antecedents)

    link_as_clean, encoded = SameDropout(link), encode(values)
    spans, mention_loss = network.find_mentions(encoded, batch, train_mentions)
    clean = link_as_clean(encoded, spans)._replace(mention_loss=mention_loss)

    def run(delta: Tensor, keep: Keep) -> Output:
        perturbed = encode(values + delta)
        if keep == "nothing":
            return link(perturbed, network.find_mentions(perturbed, batch)[0])
        return (link if keep == "choices" else link_as_clean)(perturbed, spans, clean.links.antecedents)

    return _as_cut(network, batch, values, clean, run, Spans(site.words, site.words), site.mask)


def _subwords(model: NetworkModel, depth: int, batch: Batch) -> WordSite:
    """A row for each subword's state after `depth` layers. Special tokens have none."""
    encoder = model.encoder
    assert encoder
    segments = encoder.run_lower_layers(batch.documents, depth)
    lower, top = segments.states[:, :-1], segments.states[:, -1]
    positions = batch.tensor(position for position, word in enumerate(segments.words) if word != NO_WORD)

    def resume(rows: Tensor) -> WordStates:
        states = torch.cat([lower, top.index_copy(0, positions, rows)[:, None]], 1)
        return model.network.read_words(encoder.finish(segments._replace(states=states)), batch)

    words = batch.tensor(word for word in segments.words if word != NO_WORD)
    return WordSite(top.index_select(0, positions), words, resume)


def _link(
    network: Network,
    encoded: object,
    batch: Batch,
    vectors: Tensor,
    spans: Spans,
    lists: Tensor | None = None,
) -> Output:
    links = network.score_links(vectors, spans, batch, lists)
    return Output(network.link_loss(links, batch), links, vectors.new_zeros(()), encoded)


def _as_cut(
    network: Network,
    batch: Batch,
    values: Tensor,
    clean: Output,
    run: Callable[[Tensor, Keep], Output],
    rows: Spans,
    mask: Tensor | None = None,
) -> Cut[Output]:
    return Cut(
        values,
        clean,
        run,
        owners=batch.document_index[rows.starts],
        origins=lambda: [(batch.documents[owner], span) for owner, span in batch.locate(rows)],
        mask=mask,
        module=network,
        weights=network.link_weights(),
        may_wait=not batch.batching.is_dense,
    )
