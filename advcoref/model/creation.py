"""Makes a new, untrained model for a corpus."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from ..core.document import Document
from ..network.architecture import Architecture
from ..network.config import CorefConfig
from ..network.encoder.characters import collect_characters
from ..network.encoder.word_vectors import read_word_vectors
from ..network.scorers.markables import collect_labels
from .coref import CorefModel
from .pretrained import load_encoder


def create_model(
    architecture: Architecture, train: Sequence[Document], word_vectors: Path | None = None
) -> CorefModel:
    """New weights come from torch's random state, and the character and genre tables from `train`."""
    vectors = read_word_vectors(word_vectors) if word_vectors else None
    network, tokenizer = load_encoder(architecture) if architecture.has_encoder else (None, None)
    settings = asdict(architecture)
    if Path(architecture.encoder).is_dir():  # a model may be published, and its owner's folders should not be
        settings["encoder"] = Path(architecture.encoder).resolve().name
    config = CorefConfig(
        settings=settings,
        encoder_config=network and network.config.to_dict(),  # a live config would have its attention reset
        schemes=1 + max((document.scheme for document in train), default=0),
        characters=collect_characters(train),
        genres=sorted({document.genre for document in train if document.genre}),
        markable_labels=collect_labels(train) if architecture.markables else None,
        word_vectors=vectors.shape if vectors else None,
    )
    model = CorefModel(config, network)
    if model.words.transformer:
        model.words.transformer.tokenizer = tokenizer
    if model.words.static and vectors:
        model.words.static.spellings, model.words.static.vectors = vectors
    model.train()  # a pretrained encoder arrives in eval mode
    return model
