"""Makes a new, untrained model for a corpus."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from ..core.document import Document
from ..network.architecture import Architecture
from ..network.catalogue import saved_name
from ..network.config import CorefConfig
from ..network.encoder.characters import collect_characters
from ..network.encoder.word_vectors import read_word_vectors
from .coref import CorefModel
from .pretrained import load_encoder


def create_model(
    architecture: Architecture, train: Sequence[Document], word_vectors: Path | None = None
) -> CorefModel:
    """New weights come from torch's random state, and the character and genre tables from `train`."""
    vectors = read_word_vectors(word_vectors) if word_vectors else None
    transformer, tokenizer = load_encoder(architecture) if architecture.has_encoder else (None, None)
    settings = asdict(architecture) | {"network": saved_name(architecture.network)}
    if Path(architecture.encoder).is_dir():  # a model may be published, and its owner's folders should not be
        settings["encoder"] = Path(architecture.encoder).resolve().name
    config = CorefConfig(
        settings=settings,
        encoder_config=transformer and transformer.config.to_dict(),  # a live one has its attention reset
        schemes=1 + max((document.scheme for document in train), default=0),
        characters=collect_characters(train),
        genres=sorted({document.genre for document in train if document.genre}),
        markable_labels=_markable_labels(train) if architecture.markables else None,
        word_vectors=vectors.shape if vectors else None,
    )
    model = CorefModel(config, transformer)
    if model.encoder:
        model.encoder.tokenizer = tokenizer
    if (static := model.network.words.static) and vectors:
        static.spellings, static.vectors = vectors
    model.train()  # a pretrained encoder arrives in eval mode
    return model


def _markable_labels(documents: Sequence[Document]) -> dict[str, list[str]] | None:
    """The markables' types and statuses. None if the documents have no markables."""
    markables = [markable for document in documents for markable in document.markables or ()]
    labels = {name: sorted({getattr(marked, name) for marked in markables}) for name in ("type", "status")}
    return labels if markables else None
