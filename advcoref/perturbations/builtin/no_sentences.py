from collections.abc import Sequence
from dataclasses import dataclass

from ...core.document import Document
from ...core.edits import join_sentences
from ...core.settings import Share
from ..contract import Changed, Perturbation


@dataclass(frozen=True)
class NoSentences(Perturbation):
    """The words as one long sentence. `rate` is the share of the breaks that go."""

    family = "speech"
    rate: Share = 1.0

    def apply(self, documents: Sequence[Document], seed: int) -> list[Changed]:
        changed = []
        for number, document in enumerate(documents):
            random = self.random(document, seed)
            lost = {span.start for span in document.sentence_spans if random.random() < self.rate}
            changed.append(Changed.edited(number, join_sentences(document, lost)))
        return changed
