"""What `predict` returns: clusters of mentions, located by character in the text that was given."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ..document import Document, Span
from .rewriting import replace_pronouns


@dataclass(frozen=True)
class Mention:
    """`text` is `prediction.text[start:end]`."""

    start: int
    end: int
    text: str
    words: Span  # in `prediction.document`, both ends included
    antecedent: int | None = None  # the position in its cluster of the mention that it links to
    probability: float | None = None  # of that link, against every other antecedent and none

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "words": list(self.words)}


@dataclass(frozen=True)
class Prediction:
    text: str  # the input untouched, or pre-split words with a space between them
    clusters: tuple[tuple[Mention, ...], ...]
    document: Document = field(repr=False)  # the words that the model read, and the clusters by word
    offsets: Sequence[tuple[int, int]] = field(repr=False)  # each word's characters
    language: str = field(default="en", repr=False)

    @property
    def strings(self) -> list[list[str]]:
        return [[mention.text for mention in cluster] for cluster in self.clusters]

    def resolved_text(self) -> str:
        """The text with each linked third-person pronoun replaced by what it refers to. English only."""
        return replace_pronouns(self.text, self.document, self.offsets, self.language)

    def to_json(self) -> dict[str, Any]:
        clusters = [[mention.to_json() for mention in cluster] for cluster in self.clusters]
        return {"text": self.text, "clusters": clusters}
