"""What comes before the first step: the data, the model and its encoder's features."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import cast

import torch
from accelerate import Accelerator
from torch import Tensor

from ..adversarial.sets import AdversarySet
from ..core.document import Document
from ..core.edits import excerpt
from ..core.errors import AdvcorefError
from ..data.corpora.entry import Entry
from ..data.corpus import Corpus
from ..model.coref import CorefModel
from ..model.creation import create_model
from ..model.sites import check_site
from ..network.encoder.words import WordEncoder
from .config import TrainConfig
from .observer import Observer

Splits = dict[str, list[Document]]

_SAMPLE_DOCUMENTS, _SAMPLE_WORDS = 200, 100  # what the layer mix's statistics are taken from


def read_splits(corpus: Corpus) -> Splits:
    if corpus.kind != Entry.kind:
        raise AdvcorefError(f"{corpus.name} is a test set. Train on a corpus of whole documents with chains.")
    splits = {name: corpus.documents(name) for name in (corpus.splits if corpus.is_split else ["train"])}
    for name in ("train", "dev"):
        if not any(document.clusters for document in splits.get(name, [])):
            raise AdvcorefError(
                f"{corpus.name} has no {name} documents with chains. Give a folder with train and dev "
                "files, or one file to be split. `advcoref data check` shows what was read."
            )
    return splits


def prepare_model(
    config: TrainConfig, corpus: Corpus, train: Sequence[Document], adversaries: AdversarySet | None = None
) -> CorefModel:
    torch.manual_seed(config.seed)
    model: CorefModel
    if config.init_from:
        inherited = CorefModel.read_config(config.init_from)
        inherited.settings = asdict(config.model)
        model = CorefModel.from_pretrained(config.init_from, config=inherited)
        if corpus.members:
            model.config.schemes = len(corpus.members)
            for tables in model.config.members:
                tables["schemes"] = len(corpus.members)
            for words in _word_encoders(model):
                words.restart_schemes(len(corpus.members))
    else:
        model = create_model(config.model, train, Path(config.word_vectors) if config.word_vectors else None)
    model.config.corpus, model.config.language = corpus.name, corpus.language
    # Only the mention loss teaches a score to mean "this is a mention".
    model.config.singletons = corpus.singletons and config.schedule.mention_weight > 0
    if model.encoder:
        model.encoder.start_tuning()
    model.cache_features()
    for adversary in adversaries.perturbers if adversaries else ():
        check_site(model, adversary.site)
    return model


def cache_features(
    model: CorefModel, documents: Sequence[Document], accelerator: Accelerator, observer: Observer
) -> None:
    if model.feature_cache:
        share = documents[accelerator.process_index :: accelerator.num_processes]
        model.feature_cache.fill(share, observer.encoding)
        accelerator.wait_for_everyone()


def standardise_features(model: CorefModel, train: Sequence[Document]) -> None:
    """Fit the layer mix's means and deviations to the openings of the training documents."""
    if not ((encoder := model.encoder) and (mix := model.network.words.mix)):
        return
    sample = [document for document in train if document.words]
    sample = sample[:: -(-len(sample) // _SAMPLE_DOCUMENTS)]
    openings = [
        (encoder.recased(document), 0, min(_SAMPLE_WORDS, len(document.words))) for document in sample
    ]
    if model.feature_cache and not encoder.tuning:
        mix.fit(cast(Tensor, model.feature_cache.read(openings)))
    else:
        mix.fit(encoder.features([excerpt(*opening) for opening in openings]))


def _word_encoders(model: CorefModel) -> list[WordEncoder]:
    return [module for module in model.network.modules() if isinstance(module, WordEncoder)]
