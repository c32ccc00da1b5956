"""The sites before the span vectors: what their rows are, and how the model goes on from them."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from ...adversarial.contract import Site
from ...core.errors import AdvcorefError
from ...network.batch import NO_WORD, Batch
from ...network.encoder.words import WordEncoder, WordStates


class WordSite(NamedTuple):
    values: Tensor  # [rows, dim]
    words: Tensor  # [rows], the word of the batch that each stands for
    resume: Callable[[Tensor], WordStates]  # runs what follows the site, and nothing before it
    mask: Tensor | None = None  # [rows, dim], where rows are of unequal length


def check_site(encoder: WordEncoder, site: Site | None) -> None:
    if site == "chars" and not encoder.characters:
        raise AdvcorefError(
            "This adversary perturbs characters, and the model has no character CNN. "
            "Train it with --set 'model.char_widths=[3,4,5]'."
        )


def cut_at(site: Site, encoder: WordEncoder, batch: Batch) -> WordSite:
    check_site(encoder, site)
    if site == "chars":
        return _characters(encoder, batch)
    if encoder.transformer and encoder.transformer.tuning:
        return _subwords(encoder, batch)
    every_word = torch.arange(len(batch.words), device=batch.device)
    return WordSite(encoder.inputs(batch), every_word, lambda inputs: encoder.contextualise(inputs, batch))


def _characters(encoder: WordEncoder, batch: Batch) -> WordSite:
    cnn = encoder.characters
    assert cnn
    embedded, real = cnn.embed(batch.words)
    context = encoder.transformer(batch) if encoder.transformer else None

    def resume(rows: Tensor) -> WordStates:
        return encoder.contextualise(encoder.inputs(batch, cnn(rows.view_as(embedded), real), context), batch)

    every_word = torch.arange(len(batch.words), device=batch.device)
    return WordSite(embedded.flatten(1), every_word, resume, real[..., None].expand_as(embedded).flatten(1))


def _subwords(encoder: WordEncoder, batch: Batch) -> WordSite:
    transformer, cnn = encoder.transformer, encoder.characters
    assert transformer
    segments = transformer.embed(batch.documents)
    embedded = segments.states[:, 0]
    places = batch.tensor(place for place, word in enumerate(segments.words) if word != NO_WORD)
    by_characters = cnn.read(batch.words) if cnn else None

    def resume(rows: Tensor) -> WordStates:
        context = transformer.finish(segments._replace(states=embedded.index_copy(0, places, rows)[:, None]))
        return encoder.contextualise(encoder.inputs(batch, by_characters, context), batch)

    words = batch.tensor(word for word in segments.words if word != NO_WORD)
    return WordSite(embedded.index_select(0, places), words, resume)
